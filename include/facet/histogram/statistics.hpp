#pragma once

#include <facet/histogram/histogram.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <span>
#include <vector>

// What follows from the sums of weight `k`, leaving out flow bins. These are for output: each reads
// the sums back, so it blocks and throws as `Histogram::tallies` does, and its result is on the
// host.

namespace facet {

namespace detail {

void to_density(const State& state, std::span<double> values);
void to_cumulative(const State& state, int along, std::span<double> values);
void to_cumulative(const State& state, int along, std::span<std::int64_t> values);
std::vector<double> quantiles(const State& state, std::span<const double> values,
                              std::span<const double> fractions);

template <class Result, class Exec, class Sum, int Rank, class Memory>
auto host_values(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram, int k) {
  const auto values = histogram.template values_as<Result>(exec, k);
  auto host = allocate_planes<Cells<Result, Rank, Kokkos::HostSpace>>(
      Kokkos::DefaultHostExecutionSpace{}, histogram.impl_state(), 1, false);
  Kokkos::deep_copy(exec, host, values);
  (void)histogram.tallies(exec);
  return host;
}

}  // namespace detail

template <class Sum>
concept RealSum = Summable<Sum> && !detail::is_complex<Sum>;

/// Each sum divided by the total and by its cell's volume, so that the integral is 1. As in NumPy,
/// an empty histogram gives NaN. Throws `TypeError` for complex edges.
template <RealSum Sum, int Rank, class Memory, Reaches<Memory> Exec>
[[nodiscard]] auto density(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram,
                           int k = 0) {
  auto values = detail::host_values<double>(exec, histogram, k);
  detail::to_density(histogram.impl_state(), {values.data(), values.size()});
  return values;
}

/// The running sums along one axis: `int64_t` for integer sums, and otherwise `double`.
template <RealSum Sum, int Rank, class Memory, Reaches<Memory> Exec>
[[nodiscard]] auto cumulative(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram,
                              int along = 0, int k = 0) {
  using Result = std::conditional_t<std::integral<Sum>, std::int64_t, double>;
  auto values = detail::host_values<Result>(exec, histogram, k);
  detail::to_cumulative(histogram.impl_state(), along, std::span(values.data(), values.size()));
  return values;
}

/// Where the cumulative sum reaches each of `fractions`, with the weight spread evenly within a
/// bin. Throws `ShapeError` for more than one axis, and `ValueError` for a fraction outside [0, 1],
/// a negative sum, or a total that is zero or not finite.
template <RealSum Sum, int Rank, class Memory, Reaches<Memory> Exec>
  requires(Rank == 1 || Rank == dynamic_rank)
[[nodiscard]] std::vector<double> quantiles(const Exec& exec,
                                            const Histogram<Sum, Rank, Memory>& histogram,
                                            const std::vector<double>& fractions, int k = 0) {
  const auto values = detail::host_values<double>(exec, histogram, k);
  return detail::quantiles(histogram.impl_state(), {values.data(), values.size()}, fractions);
}

}  // namespace facet
