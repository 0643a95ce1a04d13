#pragma once

#include <facet/device/aspect.hpp>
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

template <class Exec>
inline constexpr bool has_timed_events = is_synchronous<Exec>;

#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr bool has_timed_events<Kokkos::Cuda> = true;
#endif

/// Aspects that differ between the GPUs of one back end. Every host space has them.
inline constexpr Aspects hardware_aspects{Aspect::usm_system_allocations,
                                          Aspect::usm_atomic_host_allocations,
                                          Aspect::usm_atomic_shared_allocations};

/// The aspects that Kokkos's traits promise for every device of `Exec`.
template <ExecutionSpace Exec>
constexpr Aspects static_aspects() {
  Aspects aspects{Aspect::fp64, Aspect::atomic64, Aspect::usm_device_allocations};
  aspects.set(Aspect::fp16, sizeof(Kokkos::Experimental::half_t) == 2);
  aspects.set(Aspect::usm_host_allocations, Reaches<Exec, PinnedSpace>);
  aspects.set(Aspect::usm_shared_allocations, Reaches<Exec, SharedSpace>);
  aspects.set(Aspect::queue_profiling, has_timed_events<Exec>);
  return runs_on_host<Exec> ? aspects | hardware_aspects | Aspect::cpu | Aspect::host_debuggable
                            : aspects | Aspect::gpu;
}

}  // namespace facet::detail
