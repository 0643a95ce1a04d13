#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>

namespace facet::detail {

/// `count / size` rounded up. The size is positive.
KOKKOS_INLINE_FUNCTION constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
  return count / size + (count % size > 0 ? 1 : 0);
}

}  // namespace facet::detail
