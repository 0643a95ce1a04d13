#pragma once

#include <facet/device/aspect.hpp>
#include <facet/device/backend/gpu_runtime.hpp>
#include <facet/device/backend/spaces.hpp>

#include <Kokkos_Core.hpp>

namespace facet::detail {

// `void` where the back end has no such memory, which no space then reaches.
#ifdef KOKKOS_HAS_SHARED_SPACE
using SharedSpace = Kokkos::SharedSpace;
#else
using SharedSpace = void;
#endif

#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = void;
#endif

/// The end of work on `Exec` can be awaited without a fence.
template <class Exec>
inline constexpr bool has_events = is_synchronous<Exec>;

/// A copy from the host's pageable memory has read its source when the call returns.
template <class Exec>
inline constexpr bool stages_host_copies = runs_on_host<Exec>;

/// Aspects that differ between the GPUs of any back end. Every host space has them.
inline constexpr Aspects memory_aspects{Aspect::usm_system_allocations,
                                        Aspect::usm_atomic_host_allocations,
                                        Aspect::usm_atomic_shared_allocations};

/// The aspects that only the hardware can tell for a device of `Exec`.
template <class Exec>
inline constexpr Aspects probed_aspects = runs_on_host<Exec> ? Aspects{} : memory_aspects;

#ifdef FACET_GPU
template <>
inline constexpr bool has_events<gpu::Space> = true;
template <>
inline constexpr bool stages_host_copies<gpu::Space> = true;
#endif

#ifdef KOKKOS_ENABLE_SYCL
template <>
inline constexpr bool has_events<Kokkos::SYCL> = true;

// Unless Kokkos was built for a data centre's GPU, a device may be anything that SYCL knows.
template <>
inline constexpr Aspects probed_aspects<Kokkos::SYCL> =
#if !defined(KOKKOS_ARCH_INTEL_PVC) && !defined(KOKKOS_IMPL_ARCH_NVIDIA_GPU) && \
    !defined(KOKKOS_ARCH_AMD_GPU)
    Aspects{Aspect::fp16, Aspect::fp64, Aspect::atomic64, Aspect::emulated,
            Aspect::host_debuggable} |
#endif
    Aspects{Aspect::queue_profiling, Aspect::image, Aspect::online_compiler,
            Aspect::online_linker} |
    memory_aspects;
#endif

/// The aspects that every device of `Exec` has.
template <ExecutionSpace Exec>
constexpr Aspects static_aspects() {
  Aspects aspects{Aspect::fp64, Aspect::atomic64, Aspect::usm_device_allocations};
  aspects.set(Aspect::fp16, sizeof(Kokkos::Experimental::half_t) == 2);
  aspects.set(Aspect::usm_host_allocations, Reaches<Exec, PinnedSpace>);
  aspects.set(Aspect::usm_shared_allocations, Reaches<Exec, SharedSpace>);
  aspects.set(Aspect::queue_profiling, has_events<Exec>);
  return runs_on_host<Exec> ? aspects | memory_aspects | Aspect::cpu | Aspect::host_debuggable
                            : (aspects - probed_aspects<Exec>) | Aspect::gpu;
}

}  // namespace facet::detail
