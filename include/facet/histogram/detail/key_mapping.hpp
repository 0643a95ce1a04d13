#pragma once

#include <facet/histogram/detail/sample.hpp>

#include <cstdint>

// A key mapping turns the samples of an axis into keys, where the samples cannot be their own keys.
// It is a type that is listed in `KeyMappings` (lookup.hpp), with one function for host and device:
//
//     static double key(Exact sample, bool complex_sample, const MappedAxis& axis);

namespace facet::detail {

/// What a key mapping knows of its axis.
struct MappedAxis {
  const double* table;  ///< The numbers that the axis gives as `HostTables::edges`.
  std::uint32_t bins;
  bool include_upper;
  bool complex;
};

/// Binary search: the first number in [from, to) for which `passes` is false, or `to`.
template <class Test>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t partition_point(std::uint32_t from, std::uint32_t to,
                                                          const Test& passes) {
  while (from < to) {
    const std::uint32_t middle = from + (to - from) / 2;
    const bool passed = passes(middle);
    from = passed ? middle + 1 : from;
    to = passed ? to : middle;
  }
  return from;
}

}  // namespace facet::detail
