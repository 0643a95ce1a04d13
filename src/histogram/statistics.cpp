#include <facet/histogram/statistics.hpp>

#include <facet/core/message.hpp>

#include "axis_data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace facet::detail {
namespace {

void check_real(const Axis& axis) {
  if (axis.edge_type() != ElementType::c128) return;
  throw TypeError(message("bins between complex edges have no width: ", axis.describe()));
}

/// The number of cells from one bin of an axis to the next, without flow bins.
std::size_t stride_of(const State& state, std::size_t axis) {
  std::size_t stride = 1;
  for (std::size_t d = axis + 1; d < state.axes.size(); ++d) {
    stride *= static_cast<std::size_t>(state.axes[d].bins());
  }
  return stride;
}

template <class T>
void accumulate_along(const State& state, int along, std::span<T> values) {
  const auto bins = static_cast<std::size_t>(select_axes(state, {&along, 1})[0].bins());
  const std::size_t stride = stride_of(state, static_cast<std::size_t>(along));
  for (std::size_t start = 0; start < values.size(); start += bins * stride) {
    for (std::size_t i = start + stride; i < start + bins * stride; ++i) {
      values[i] = wrapping_sum(values[i], values[i - stride]);
    }
  }
}

}  // namespace

void to_density(const State& state, std::span<double> values) {
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (std::size_t d = 0; d < state.axes.size(); ++d) {
    check_real(state.axes[d]);
    const AxisData& axis = state.axes[d].impl_data();
    const std::size_t stride = stride_of(state, d);
    for (std::size_t row = 0; row < values.size() / stride; ++row) {
      const std::int64_t bin = static_cast<std::int64_t>(row) % axis.bins;
      const Exact lower = axis.edge(bin);
      const Exact upper = axis.edge(bin + 1);
      const double width = (upper.major - lower.major) + (upper.minor - lower.minor);
      for (double& value : values.subspan(row * stride, stride)) value /= width;
    }
  }
  for (double& value : values) value /= total;
}

void to_cumulative(const State& state, int along, std::span<double> values) {
  accumulate_along(state, along, values);
}

void to_cumulative(const State& state, int along, std::span<std::int64_t> values) {
  accumulate_along(state, along, values);
}

std::vector<double> quantiles(const State& state, std::span<const double> values,
                              std::span<const double> fractions) {
  if (state.axes.size() != 1) {
    throw ShapeError(message("quantiles need one axis, and \"", state.label, "\" has ",
                             state.axes.size(), "; project it first"));
  }
  const Axis& axis = state.axes[0];
  check_real(axis);
  std::vector<double> sums(values.size());
  std::partial_sum(values.begin(), values.end(), sums.begin());
  const double least = std::ranges::min(values);
  if (least < 0 || !(sums.back() > 0) || std::isinf(sums.back())) {
    throw ValueError(
        message("quantiles need sums that are not negative and a finite total above 0, but \"",
                state.label, "\" has a least sum of ", least, " and a total of ", sums.back()));
  }
  std::vector<double> found;
  for (const double fraction : fractions) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw ValueError(message("a quantile's fraction must be from 0 to 1, not ", fraction));
    }
    // The first bin that has any weight and reaches the target.
    const double target = fraction * sums.back();
    const auto bin = (target > 0 ? std::ranges::lower_bound(sums, target)
                                 : std::ranges::upper_bound(sums, 0.0)) -
                     sums.begin();
    const double before = bin == 0 ? 0 : sums[bin - 1];
    const double part = (target - before) / (sums[bin] - before);
    const double lower = axis.edge(bin);
    const double upper = axis.edge(bin + 1);
    if (part == 0 || part == 1) {
      found.push_back(part == 0 ? lower : upper);
    } else {
      found.push_back(std::isinf(upper - lower) ? (1 - part) * lower + part * upper
                                                : std::lerp(lower, upper, part));
    }
  }
  return found;
}

}  // namespace facet::detail
