#pragma once

#include <facet/histogram/histogram.hpp>

#include <concepts>

namespace facet::io::detail {

/// As `to_host`, but with no copy of a histogram that is on the host already.
template <class Sum, int Rank, class Memory, Reaches<Memory> Exec>
Histogram<Sum, Rank, Kokkos::HostSpace> readable(const Exec& exec,
                                                 const Histogram<Sum, Rank, Memory>& histogram) {
  if constexpr (std::same_as<Memory, Kokkos::HostSpace>) {
    (void)histogram.tallies(exec);
    return histogram;
  } else {
    return histogram.to_host(exec);
  }
}

}  // namespace facet::io::detail
