#include "histogram/inputs.hpp"

#include <cub/device/device_histogram.cuh>
#include <stdexcept>

namespace facet::bench {
namespace {

template <class T>
Job cub_job(const Kokkos::Cuda& exec, const Problem& problem) {
  const Kokkos::View<unsigned*, Kokkos::Cuda> counts("counts", problem.bins);
  std::vector<T> host_edges(problem.edges.begin(), problem.edges.end());
  const auto edges = Kokkos::create_mirror_view_and_copy(
      Kokkos::CudaSpace{},
      Kokkos::View<T*, Kokkos::HostSpace>(host_edges.data(), host_edges.size()));
  const auto call = [=](void* work, std::size_t& bytes) {
    const T* samples = problem.axes[0].as<T>();
    const auto size = static_cast<int>(problem.axes[0].size);
    const auto levels = static_cast<int>(problem.bins) + 1;
    const cudaError_t error =
        edges.size() == 0
            ? cub::DeviceHistogram::HistogramEven(work, bytes, samples, counts.data(), levels, T{0},
                                                  T{1}, size, exec.cuda_stream())
            : cub::DeviceHistogram::HistogramRange(work, bytes, samples, counts.data(), levels,
                                                   edges.data(), size, exec.cuda_stream());
    if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
  };
  std::size_t bytes = 0;
  call(nullptr, bytes);
  return [=, work = Kokkos::View<char*, Kokkos::Cuda>("work", bytes)]() mutable {
    call(work.data(), bytes);
    exec.fence();
  };
}

}  // namespace

Job cub_histogram(const Instance& exec, const Problem& problem) {
  return problem.with_type(
      [&]<class T>(T) { return cub_job<T>(std::get<Kokkos::Cuda>(exec), problem); });
}

}  // namespace facet::bench
