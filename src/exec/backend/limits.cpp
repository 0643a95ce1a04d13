#include <facet/exec/limits.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>

namespace facet::detail {
namespace {

template <class Exec>
DeviceLimits query_limits(const Exec& exec) {
  const auto scratch = static_cast<std::size_t>(Kokkos::TeamPolicy<Exec>::scratch_size_max(0));
  const int threads = exec.concurrency();
  return {runs_on_host<Exec>,   threads, threads, 1,
          std::min(threads, 2), scratch, scratch, std::size_t{2} << 20U};
}

#ifdef KOKKOS_ENABLE_CUDA
DeviceLimits query_limits(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& gpu = exec.cuda_device_prop();
  return {false,
          exec.concurrency(),
          gpu.multiProcessorCount,
          gpu.warpSize,
          gpu.maxThreadsPerBlock,
          std::clamp(gpu.sharedMemPerMultiprocessor / 2 - gpu.reservedSharedMemPerBlock,
                     gpu.sharedMemPerBlock, gpu.sharedMemPerBlockOptin),
          gpu.sharedMemPerBlockOptin,
          static_cast<std::size_t>(gpu.l2CacheSize)};
}
#endif

}  // namespace

DeviceLimits limits_of(const Instance& instance) {
  return std::visit([](const auto& exec) { return query_limits(exec); }, instance);
}

}  // namespace facet::detail
