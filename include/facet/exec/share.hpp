#pragma once

#include <facet/core/arithmetic.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace facet::detail {

/// The consecutive items of one worker.
struct Share {
  std::int64_t begin, end;
};

/// Splits `items` among `workers` at multiples of `unit`.
KOKKOS_INLINE_FUNCTION Share share_of(std::int64_t items, std::int64_t unit, int worker,
                                      int workers) {
  const std::int64_t units = divide_up(items, unit);
  const auto start = [&](std::int64_t i) {
    const std::int64_t first = units / workers * i + Kokkos::min(i, units % workers);
    return first == units ? items : first * unit;
  };
  return {start(worker), start(worker + 1)};
}

}  // namespace facet::detail
