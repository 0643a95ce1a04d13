#pragma once

#include <facet/histogram.hpp>

#include <span>

// A GPU's fills on a host space. The library has no such kernels, so the tests compile their own.

namespace facet::test {

/// A small GPU whose teams the default host space can run.
inline detail::DeviceLimits gpu_on_host() {
  const int team_size = std::min(Kokkos::DefaultHostExecutionSpace().concurrency(), 2);
  return {false, 3 * team_size, 1, 1, 2 * team_size, 32'000, 32'000, 2 << 20};
}

void fill_in_teams_on_host(detail::State& state, std::span<const detail::RawColumn> columns);

/// As `histogram.fill`, but a host space also follows the strategies that need a GPU.
template <class Exec, class Histogram, class... Columns>
void fill_by_any_strategy(const Exec& exec, const Histogram& histogram, const Columns&... columns) {
  using enum Strategy;
  const Strategy asked = histogram.options().strategy;
  if (detail::runs_on_host<Exec> &&
      (asked == team_copies || asked == team_cache || asked == partition)) {
    return fill_in_teams_on_host(histogram.impl_state(), detail::ColumnList(columns...).span());
  }
  histogram.fill(exec, columns...);
}

}  // namespace facet::test
