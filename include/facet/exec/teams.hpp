#pragma once

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>
#include <facet/exec/dispatch.hpp>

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

/// `MostThreads`, in one team or several, must fit in the registers of a multiprocessor.
template <int MostThreads, class Exec, class Kernel>
void launch_teams(const Exec& exec, const char* label, const TeamShape& shape,
                  const Kernel& kernel) {
  // Without the hint, Kokkos may pass a large functor through constant memory, and wait for it.
  const auto teams =
      Kokkos::Experimental::require(Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<MostThreads, 1>>(
                                        exec, shape.teams, shape.team_size)
                                        .set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes)),
                                    Kokkos::Experimental::WorkItemProperty::HintLightWeight);
  Kokkos::parallel_for(kernel_label(label), teams,
                       WithScratch<Kernel>{kernel, shape.scratch_bytes});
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

template <int MostThreads, class Kernel>
__global__ __launch_bounds__(MostThreads,
                             1) static void run_cuda_team(const __grid_constant__ Kernel kernel) {
  extern __shared__ double team_scratch[];
  kernel(CudaTeam{}, reinterpret_cast<char*>(team_scratch));
}

template <int MostThreads, class Kernel>
void launch_teams(const Kokkos::Cuda& exec, const char* label, const TeamShape& shape,
                  const Kernel& kernel) {
  const auto check = [&](cudaError_t status) {
    if (status == cudaSuccess) return;
    (void)cudaGetLastError();  // Kokkos's next check would take it for its own, and abort.
    throw Error(message("cannot launch ", label, ": ", cudaGetErrorString(status)));
  };
  const KernelReport report(exec, label);
  check(cudaSetDevice(exec.cuda_device()));
  desul::ensure_cuda_lock_arrays_on_device();  // as Kokkos does, for a lambda's wide atomics
  const auto* function = reinterpret_cast<const void*>(run_cuda_team<MostThreads, Kernel>);
  if (shape.scratch_bytes > exec.cuda_device_prop().sharedMemPerBlock) {
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(exec.cuda_device_prop().sharedMemPerBlockOptin)));
  }
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  check(cudaLaunchKernel(function, shape.teams, shape.team_size, arguments, shape.scratch_bytes,
                         exec.cuda_stream()));
}

#endif

}  // namespace facet::detail
