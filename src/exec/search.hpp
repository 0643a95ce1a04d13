#pragma once

#include <facet/exec/backend/intrinsics.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

// Binary searches for kernels. `is_before` must hold for all numbers below some bound, and no
// others.

namespace facet::detail {

/// Returns the first number in [first, last) for which `is_before` is false, or else `last`.
FACET_CALLS_BACK
template <class Predicate>
KOKKOS_FUNCTION std::int64_t bisect(std::int64_t first, std::int64_t last,
                                    const Predicate& is_before) {
  while (first < last) {
    const std::int64_t middle = first + (last - first) / 2;
    if (is_before(middle)) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

/// An exponential search: as `bisect`, but faster when the answer is near `first`.
template <class Predicate>
KOKKOS_FUNCTION std::int64_t gallop(std::int64_t first, std::int64_t last,
                                    const Predicate& is_before) {
  for (const std::int64_t near = Kokkos::min(first + 32, last); first < near; ++first) {
    if (!is_before(first)) return first;
  }
  std::int64_t step = 32;
  for (; step < last - first && is_before(first + step); step *= 2) first += step;
  return bisect(first, Kokkos::min(first + step, last), is_before);
}

}  // namespace facet::detail
