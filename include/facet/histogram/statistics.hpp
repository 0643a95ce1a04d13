#pragma once

#include <facet/exec/float_mode.hpp>
#include <facet/exec/memory.hpp>
#include <facet/histogram/histogram.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <span>
#include <vector>

// Statistics of the sums of weight `k`. They are meant for output: each reads the sums back, so it
// blocks and throws as `Histogram::tallies` does, and its result is on the host.

namespace facet {

namespace detail {

// Each takes the sums of one weight with their flow bins.
void to_density(const State& state, std::span<const double> sums, std::span<double> result);
void to_cumulative(const State& state, int along, std::vector<double> sums,
                   std::span<double> result);
void to_cumulative(const State& state, int along, std::vector<std::int64_t> sums,
                   std::span<std::int64_t> result);
std::vector<double> quantiles(const State& state, std::span<const double> sums,
                              std::span<const double> fractions);

template <class Result, class Exec, class Sum, int Rank, class Memory>
std::vector<Result> host_sums(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram,
                              int k) {
  (void)histogram.tallies(exec);
  if constexpr (std::same_as<Sum, Reproducible>) {
    return host_sums<Result>(exec, histogram.rounded(exec), k);
  } else {
    const auto sums = histogram.values_with_flow(k);
    std::vector<Sum> host(sums.size());
    download(exec, std::as_writable_bytes(std::span(host)), sums.data());
    if constexpr (std::same_as<Sum, Result>) {
      return host;
    } else {
      const DefaultFloatMode mode;
      return std::vector<Result>(host.begin(), host.end());
    }
  }
}

/// A host View with an element for each cell that is in no flow bin.
template <class Result, int Rank>
auto host_cells(const State& state) {
  return allocate_planes<Cells<Result, Rank, Kokkos::HostSpace>>(
      Kokkos::DefaultHostExecutionSpace{}, state, 1, false);
}

}  // namespace detail

template <class Sum>
concept RealSum = Summable<Sum> && !detail::is_complex<Sum>;

/// Each sum divided by the total in range and by its cell's volume, so that the integral over the
/// range is 1. As in NumPy, an empty histogram gives NaN. Throws `TypeError` for complex edges.
template <RealSum Sum, int Rank, class Memory, Reaches<Memory> Exec>
[[nodiscard]] auto density(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram,
                           int k = 0) {
  auto values = detail::host_cells<double, Rank>(histogram.impl_state());
  detail::to_density(histogram.impl_state(), detail::host_sums<double>(exec, histogram, k),
                     {values.data(), values.size()});
  return values;
}

/// For each cell in range, the sum of all below its upper edge along one axis, the underflow bin
/// included. The type is `int64_t` for integer sums, with `LimitError` for a sum beyond that, and
/// otherwise `double`.
template <RealSum Sum, int Rank, class Memory, Reaches<Memory> Exec>
[[nodiscard]] auto cumulative(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram,
                              int along = 0, int k = 0) {
  using Result = std::conditional_t<std::integral<Sum>, std::int64_t, double>;
  auto values = detail::host_cells<Result, Rank>(histogram.impl_state());
  detail::to_cumulative(histogram.impl_state(), along,
                        detail::host_sums<Result>(exec, histogram, k),
                        std::span(values.data(), values.size()));
  return values;
}

/// Where the cumulative sum reaches each of `fractions` of the total, with the weight spread evenly
/// within a bin. Flow bins count, and a quantile inside one is minus or plus infinity. Throws
/// `ShapeError` for more than one axis, and `ValueError` for a fraction outside [0, 1], a negative
/// sum, or a total that is zero or not finite.
template <RealSum Sum, int Rank, class Memory, Reaches<Memory> Exec>
  requires(Rank == 1 || Rank == dynamic_rank)
[[nodiscard]] std::vector<double> quantiles(const Exec& exec,
                                            const Histogram<Sum, Rank, Memory>& histogram,
                                            const std::vector<double>& fractions, int k = 0) {
  return detail::quantiles(histogram.impl_state(), detail::host_sums<double>(exec, histogram, k),
                           fractions);
}

}  // namespace facet
