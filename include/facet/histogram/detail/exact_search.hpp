#pragma once

#include <facet/histogram/detail/key_mapping.hpp>

namespace facet::detail {

/// The key mapping for edges that doubles cannot hold. The table has each edge as the two numbers
/// of an `Exact`. A binary search finds the sample's position, and the key is that plus one half.
struct ExactSearch {
  KOKKOS_FORCEINLINE_FUNCTION static double key(Exact x, bool complex_sample,
                                                const MappedAxis& axis) {
    if (Kokkos::isnan(x.major)) return x.major;
    if (Kokkos::isnan(x.minor)) return x.minor;
    // A real sample with a remainder is above every complex edge whose real part is `x.major`.
    if (axis.complex && !complex_sample && x.minor > 0)
      x.minor = Kokkos::Experimental::finite_max_v<double>;
    const double* pairs = axis.table;
    const auto edge = [&](std::uint64_t i) { return Exact{pairs[2 * i], pairs[2 * i + 1]}; };
    if (axis.include_upper && x == edge(axis.bins)) return axis.bins + 0.5;
    return partition_point(0, axis.bins + 1, [&](std::uint32_t i) { return !(x < edge(i)); }) + 0.5;
  }
};

}  // namespace facet::detail
