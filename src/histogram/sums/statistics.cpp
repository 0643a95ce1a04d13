#include <facet/histogram/statistics.hpp>

#include <facet/core/message.hpp>

#include "histogram/axis/axis_data.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace facet::detail {
namespace {

void check_real(const Axis& axis) {
  if (axis.edge_type() != ElementType::c128) return;
  throw TypeError(message("bins between complex edges have no width: ", axis.describe()));
}

/// The number of cells from one bin of an axis to the next, with or without flow bins.
std::size_t stride_of(const State& state, std::size_t axis, bool with_flow) {
  std::size_t stride = 1;
  for (std::size_t d = axis + 1; d < state.axes.size(); ++d) {
    stride *= static_cast<std::size_t>(with_flow ? state.axes[d].extent() : state.axes[d].bins());
  }
  return stride;
}

/// The index of an axis's first bin in range.
std::int64_t first_bin(const Axis& axis) { return axis.options().outside == Outside::flow ? 1 : 0; }

/// Copies the cells that are in range on axis `d` and all later ones. Returns the end of the copy.
template <class T>
T* copy_in_range(const State& state, std::size_t d, const T* from, T* to) {
  const std::int64_t first = first_bin(state.axes[d]);
  const std::int64_t bins = state.axes[d].bins();
  if (d + 1 == state.axes.size()) return std::copy_n(from + first, bins, to);
  const std::size_t stride = stride_of(state, d, true);
  for (std::int64_t i = first; i < first + bins; ++i) {
    to = copy_in_range(state, d + 1, from + i * stride, to);
  }
  return to;
}

/// Calls `add(sum, before)` for each cell in range along an axis, with the cell before it.
template <class T, class Add>
void accumulate_along(const State& state, int along, std::vector<T>& sums, const Add& add) {
  const Axis axis = projection(state, {&along, 1}).axes[0];
  const std::size_t stride = stride_of(state, static_cast<std::size_t>(along), true);
  const std::size_t end = static_cast<std::size_t>(first_bin(axis) + axis.bins()) * stride;
  for (std::size_t start = 0; start < sums.size(); start += axis.extent() * stride) {
    for (std::size_t i = start + stride; i < start + end; ++i) add(sums[i], sums[i - stride]);
  }
}

}  // namespace

void to_density(const State& state, std::span<const double> sums, std::span<double> result) {
  const DefaultFloatMode mode;
  copy_in_range(state, 0, sums.data(), result.data());
  const double total = std::accumulate(result.begin(), result.end(), 0.0);
  for (std::size_t d = 0; d < state.axes.size(); ++d) {
    check_real(state.axes[d]);
    const AxisData& axis = state.axes[d].impl_data();
    const std::size_t stride = stride_of(state, d, false);
    for (std::size_t row = 0; row < result.size() / stride; ++row) {
      const std::int64_t bin = static_cast<std::int64_t>(row) % axis.bins;
      const Exact lower = axis.edge(bin);
      const Exact upper = axis.edge(bin + 1);
      const double width = (upper.major - lower.major) + (upper.minor - lower.minor);
      for (double& value : result.subspan(row * stride, stride)) value /= width;
    }
  }
  for (double& value : result) value /= total;
}

void to_cumulative(const State& state, int along, std::vector<double> sums,
                   std::span<double> result) {
  const DefaultFloatMode mode;
  accumulate_along(state, along, sums, [](double& sum, double before) { sum += before; });
  copy_in_range(state, 0, sums.data(), result.data());
}

void to_cumulative(const State& state, int along, std::vector<std::int64_t> sums,
                   std::span<std::int64_t> result) {
  using Limits = std::numeric_limits<std::int64_t>;
  const auto refuse = [&] {
    throw LimitError(message("a running sum of \"", state.label, "\" is beyond 64-bit signed ",
                             "integers; keep its sums in double"));
  };
  // An unsigned sum from 2^63 up arrives as a negative number.
  if (state.type.element == ElementType::u64 && std::ranges::min(sums) < 0) refuse();
  accumulate_along(state, along, sums, [&](std::int64_t& sum, std::int64_t before) {
    if (before > 0 ? sum > Limits::max() - before : sum < Limits::min() - before) refuse();
    sum += before;
  });
  copy_in_range(state, 0, sums.data(), result.data());
}

std::vector<double> quantiles(const State& state, std::span<const double> sums,
                              std::span<const double> fractions) {
  const DefaultFloatMode mode;
  if (state.axes.size() != 1) {
    throw ShapeError(message("quantiles need one axis, and \"", state.label, "\" has ",
                             state.axes.size(), "; project it first"));
  }
  const Axis& axis = state.axes[0];
  check_real(axis);
  std::vector<double> running(sums.size());
  std::partial_sum(sums.begin(), sums.end(), running.begin());
  const double least = std::ranges::min(sums);
  if (least < 0 || !(running.back() > 0) || std::isinf(running.back())) {
    throw ValueError(
        message("quantiles need sums that are not negative and a finite total above 0, but \"",
                state.label, "\" has a least sum of ", least, " and a total of ", running.back()));
  }
  std::vector<double> found;
  for (const double fraction : fractions) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw ValueError(message("a quantile's fraction must be from 0 to 1, not ", fraction));
    }
    // Find the first bin that has any weight and reaches the target.
    const double target = fraction * running.back();
    const auto bin = (target > 0 ? std::ranges::lower_bound(running, target)
                                 : std::ranges::upper_bound(running, 0.0)) -
                     running.begin();
    const double before = bin == 0 ? 0 : running[bin - 1];
    const double within = (target - before) / (running[bin] - before);
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const std::int64_t edge = bin - first_bin(axis);
    const double lower = edge < 0 ? -infinity : axis.edge(edge);
    const double upper = edge == axis.bins() ? infinity : axis.edge(edge + 1);
    if (within == 0 || within == 1) {
      found.push_back(within == 0 ? lower : upper);
    } else {
      found.push_back(std::isinf(upper - lower) ? (1 - within) * lower + within * upper
                                                : std::lerp(lower, upper, within));
    }
  }
  return found;
}

}  // namespace facet::detail
