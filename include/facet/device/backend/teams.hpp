#pragma once

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

// Launches a kernel `kernel(team, scratch)`, where `team` has the ranks, sizes and barrier of
// Kokkos's team handle, and `scratch` is the team's level-0 scratch memory, aligned to 8 bytes.

namespace facet::detail {

struct TeamShape {
  int teams;
  int team_size;
  std::size_t scratch_bytes;
};

/// Shows work to Kokkos Tools as a kernel on an instance, where Kokkos does not launch it.
class KernelReport {
 public:
  template <class Exec>
  KernelReport(const Exec& exec, const std::string& label) {
    Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &kernel_);
  }
  KernelReport(const KernelReport&) = delete;
  KernelReport& operator=(const KernelReport&) = delete;
  ~KernelReport() { Kokkos::Tools::endParallelFor(kernel_); }

 private:
  std::uint64_t kernel_ = 0;
};

template <class Kernel>
struct WithScratch {
  Kernel kernel;
  std::size_t bytes;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    kernel(team, static_cast<char*>(team.team_scratch(0).get_shmem(bytes)));
    team.team_barrier();  // A back end may give this memory to the next team.
  }
};

/// The most scratch memory that a team may have.
template <class Exec>
std::size_t team_scratch_limit(const Exec& /*exec*/) {
  return static_cast<std::size_t>(Kokkos::TeamPolicy<Exec>::scratch_size_max(0));
}

/// `Resident` teams of `MostThreads` must fit in the registers of a multiprocessor.
template <int MostThreads, int Resident, class Exec, class Kernel>
void launch_teams(const Exec& exec, const std::string& label, const TeamShape& shape,
                  const Kernel& kernel) {
  // Without the hint, Kokkos may pass a large functor through constant memory, and wait for it.
  const auto teams = Kokkos::Experimental::require(
      Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<MostThreads, Resident>>(exec, shape.teams,
                                                                            shape.team_size)
          .set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes)),
      Kokkos::Experimental::WorkItemProperty::HintLightWeight);
  Kokkos::parallel_for(label, teams, WithScratch<Kernel>{kernel, shape.scratch_bytes});
}

#ifdef KOKKOS_ENABLE_CUDA

// Kokkos's own team launch stops at 40 KB of scratch memory, and calls the allocator each time for
// level-1 scratch, even when it needs none. So here the kernel goes straight onto the stream.

struct CudaTeam {
  __device__ int league_rank() const { return static_cast<int>(blockIdx.x); }
  __device__ int league_size() const { return static_cast<int>(gridDim.x); }
  __device__ int team_rank() const { return static_cast<int>(threadIdx.x); }
  __device__ int team_size() const { return static_cast<int>(blockDim.x); }
  __device__ void team_barrier() const { __syncthreads(); }
};

template <int MostThreads, int Resident, class Kernel>
__global__ __launch_bounds__(MostThreads, Resident) static void run_cuda_team(
    const __grid_constant__ Kernel kernel) {
  extern __shared__ double team_scratch[];
  kernel(CudaTeam{}, reinterpret_cast<char*>(team_scratch));
}

/// As much as leaves room for two teams on a multiprocessor.
inline std::size_t team_scratch_limit(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& gpu = exec.cuda_device_prop();
  return std::clamp(gpu.sharedMemPerMultiprocessor / 2 - gpu.reservedSharedMemPerBlock,
                    gpu.sharedMemPerBlock, gpu.sharedMemPerBlockOptin);
}

template <int MostThreads, int Resident, class Kernel>
void launch_teams(const Kokkos::Cuda& exec, const std::string& label, const TeamShape& shape,
                  const Kernel& kernel) {
  const auto check = [&](cudaError_t status) {
    if (status != cudaSuccess)
      throw Error(message("cannot launch ", label, ": ", cudaGetErrorString(status)));
  };
  const KernelReport report(exec, label);
  check(cudaSetDevice(exec.cuda_device()));
  desul::ensure_cuda_lock_arrays_on_device();  // as Kokkos does, for a lambda's wide atomics
  const auto* function =
      reinterpret_cast<const void*>(run_cuda_team<MostThreads, Resident, Kernel>);
  if (shape.scratch_bytes > exec.cuda_device_prop().sharedMemPerBlock) {
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(team_scratch_limit(exec))));
  }
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  check(cudaLaunchKernel(function, shape.teams, shape.team_size, arguments, shape.scratch_bytes,
                         exec.cuda_stream()));
}

#endif

}  // namespace facet::detail
