#pragma once

#include <facet/histogram/histogram.hpp>

#include <concepts>
#include <cstdint>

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

inline bool has_integer_sums(const facet::detail::State& state) {
  return state.sums.accumulator == facet::detail::id_of<facet::detail::IntegerSum>;
}

/// The double that is nearest to a sum of a histogram on the host.
inline double rounded_sum(const facet::detail::State& host, int channel, std::uint32_t cell) {
  double rounded = 0;
  visit_stored_accumulator(host.sums.accumulator, [&]<class A>(A) {
    const auto sum = host.sums.read<A>(channel, cell);
    rounded = host.type.element == ElementType::u64
                  ? static_cast<double>(static_cast<std::uint64_t>(sum))
                  : static_cast<double>(sum);
  });
  return rounded;
}

}  // namespace facet::io::detail
