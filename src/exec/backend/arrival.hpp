#pragma once

#include <facet/exec/backend/config.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace facet::detail {

/// Counts the arrival of one of `expected` threads, and returns whether it is the last. The last
/// resets the counter. After a `Kokkos::memory_fence`, it sees all that the others wrote earlier.
KOKKOS_FORCEINLINE_FUNCTION bool arrives_last(std::int32_t* counter, std::int32_t expected) {
  std::int32_t earlier = 0;
#if defined(FACET_CUDA_PTX) && __CUDA_ARCH__ >= 700
  // A full fence would also empty the multiprocessor's cache.
  asm volatile("atom.release.gpu.add.s32 %0, [%1], 1;" : "=r"(earlier) : "l"(counter) : "memory");
#else
  Kokkos::memory_fence();
  earlier = Kokkos::atomic_fetch_add(counter, 1);
#endif
  if (earlier + 1 < expected) return false;
  Kokkos::atomic_store(counter, 0);
  return true;
}

}  // namespace facet::detail
