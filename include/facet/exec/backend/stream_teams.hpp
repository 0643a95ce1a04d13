#pragma once

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>
#include <facet/device/backend/gpu_runtime.hpp>
#include <facet/exec/backend/config.hpp>
#include <facet/exec/dispatch.hpp>
#include <facet/exec/limits.hpp>

#include <Kokkos_Core.hpp>

// The launch of teams under CUDA and HIP. Kokkos's own keeps 8 KB or more of each team's scratch
// memory, stops at 40 KB with CUDA in Kokkos 5.0 and before, and calls the allocator each time for
// level-1 scratch even when it needs none. So here the kernel goes straight onto the stream.

namespace facet::detail {

template <class Exec>
inline constexpr bool launches_on_stream = false;

template <class Exec, class Kernel>
void launch_on_stream(const Exec& exec, const char* label, const TeamShape& shape,
                      const Kernel& kernel);

#ifdef FACET_LAUNCHES_ON_STREAMS

template <>
inline constexpr bool launches_on_stream<gpu::Space> = true;

struct ThreadBlock {
  __device__ int league_rank() const { return static_cast<int>(blockIdx.x); }
  __device__ int league_size() const { return static_cast<int>(gridDim.x); }
  __device__ int team_rank() const { return static_cast<int>(threadIdx.x); }
  __device__ int team_size() const { return static_cast<int>(blockDim.x); }
  __device__ void team_barrier() const { __syncthreads(); }
};

#ifdef KOKKOS_ENABLE_CUDA
/// Lets threads read a kernel's argument in place, where each would otherwise copy it.
#define FACET_READ_IN_PLACE __grid_constant__
#else
#define FACET_READ_IN_PLACE
#endif

template <class Kernel>
__global__ __launch_bounds__(team_size_bound, 1) static void run_thread_block(
    const FACET_READ_IN_PLACE Kernel kernel) {
  extern __shared__ double team_scratch[];
  kernel(ThreadBlock{}, reinterpret_cast<char*>(team_scratch));
}

template <class Exec, class Kernel>
void launch_on_stream(const Exec& exec, const char* label, const TeamShape& shape,
                      const Kernel& kernel) {
  const auto check = [&](gpu::Status status) {
    if (gpu::succeeded(status)) return;
    throw Error(message("cannot launch ", label, ": ", gpu::describe(status)));
  };
  const KernelReport report(exec, label);
  check(FACET_GPU(SetDevice)(gpu::ordinal_of(exec)));
  const auto* function = reinterpret_cast<const void*>(run_thread_block<Kernel>);
  // A lambda's atomic operations on wide types need the lock arrays, as in Kokkos's own kernels.
#ifdef KOKKOS_ENABLE_CUDA
  desul::ensure_cuda_lock_arrays_on_device();
  if (const gpu::Properties& device = gpu::properties_of(exec);
      shape.scratch_bytes > device.sharedMemPerBlock) {
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(device.sharedMemPerBlockOptin)));
  }
#else
  desul::ensure_hip_lock_arrays_on_device();
#endif
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  check(FACET_GPU(LaunchKernel)(function, shape.teams, shape.team_size, arguments,
                                shape.scratch_bytes, gpu::stream_of(exec)));
}

#endif

}  // namespace facet::detail
