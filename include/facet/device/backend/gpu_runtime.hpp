#pragma once

#include <Kokkos_Core.hpp>

// CUDA's and HIP's runtimes differ mostly by a prefix, so code for both is written once: with CUDA,
// `FACET_GPU(EventRecord)` is `cudaEventRecord`. The macro is defined only with one of the two.

#if defined(KOKKOS_ENABLE_CUDA)

#include <cuda_runtime_api.h>

#define FACET_GPU(name) cuda##name

namespace facet::detail::gpu {

using Space = Kokkos::Cuda;
using Properties = cudaDeviceProp;

inline cudaStream_t stream_of(const Space& exec) { return exec.cuda_stream(); }
inline int ordinal_of(const Space& exec) { return exec.cuda_device(); }
inline const Properties& properties_of(const Space& exec) { return exec.cuda_device_prop(); }

}  // namespace facet::detail::gpu

#elif defined(KOKKOS_ENABLE_HIP)

#include <hip/hip_runtime_api.h>

#define FACET_GPU(name) hip##name

namespace facet::detail::gpu {

using Space = Kokkos::HIP;
using Properties = hipDeviceProp_t;

inline hipStream_t stream_of(const Space& exec) { return exec.hip_stream(); }
inline int ordinal_of(const Space& exec) { return exec.hip_device(); }
inline const Properties& properties_of(const Space& /*exec*/) { return Space::hip_device_prop(); }

}  // namespace facet::detail::gpu

#endif

#ifdef FACET_GPU

namespace facet::detail::gpu {

using Status = FACET_GPU(Error_t);

/// Also clears a failure from the runtime, where Kokkos's next check would find it and abort.
inline bool succeeded(Status status) {
  if (status != FACET_GPU(Success)) (void)FACET_GPU(GetLastError)();
  return status == FACET_GPU(Success);
}

inline const char* describe(Status status) { return FACET_GPU(GetErrorString)(status); }

}  // namespace facet::detail::gpu

#endif
