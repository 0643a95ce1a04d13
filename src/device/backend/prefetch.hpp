#pragma once

#include <Kokkos_Core.hpp>

namespace facet::detail {

/// Starts to bring a GPU's memory at that address into its shared cache, where it has a way to.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_gpu([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
#endif
}

}  // namespace facet::detail
