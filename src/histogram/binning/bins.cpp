#include <facet/histogram/bins.hpp>

#include <facet/core/message.hpp>
#include <facet/histogram/functions.hpp>

#include "histogram/axis/axis_data.hpp"
#include "histogram/axis/range.hpp"
#include "histogram/fill/fill.hpp"
#include "summary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace facet::detail {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double greatest = std::numeric_limits<double>::max();

/// A range around constant data.
Range widened(Range data, std::int64_t bins, bool log) {
  if (log) {
    const auto [lower, upper] =
        std::minmax({data.lower / 2, std::clamp(data.upper * 2, -greatest, greatest)});
    return {lower, upper};
  }
  for (int exponent = -1;; ++exponent) {
    const double margin = std::ldexp(1.0, exponent);
    const Range range{std::max(data.lower - margin, -greatest),
                      std::min(data.upper + margin, greatest)};
    // The first test spares the second a long search, in a range that is just too narrow.
    const double spacing = std::max(std::abs(range.lower), std::abs(range.upper)) * 0x1p-54;
    if (range.upper - range.lower > spacing * static_cast<double>(bins) &&
        has_distinct_edges(bins, range.lower, range.upper)) {
      return range;
    }
  }
}

Range range_of(const Extremes& data, std::int64_t bins, const BinOptions& options) {
  check_bins(bins);
  if (options.range) return *options.range;
  if (data.empty()) return options.log ? Range{1, 10} : Range{0, 1};
  Range range{data.least.major, data.greatest.major};
  const bool constant = data.least == data.greatest;
  if (data.greatest.minor > 0 || (!options.axis.include_upper && !constant)) {
    range.upper = std::nextafter(range.upper, infinity);
  }
  if (std::isinf(range.lower) || std::isinf(range.upper)) {
    throw AxisError(message("the samples run from ", range.lower, " to ", range.upper,
                            ", which is not finite; give a range"));
  }
  return constant ? widened(range, bins, options.log) : range;
}

Axis axis_on(Range range, std::int64_t bins, const BinOptions& options) {
  return (options.log ? Axis::log : Axis::uniform)(bins, range.lower, range.upper, options.axis);
}

}  // namespace

Bins with_range(const Bins& bins, const RangeEnd& lower, const RangeEnd& upper) {
  BinOptions options = bins.options();
  options.range = Range{lower.impl_nearest(), upper.impl_nearest()};
  if (const auto* rule = std::get_if<BinRule>(&bins.choice())) {
    check_unrounded(lower, upper);
    return {*rule, options};
  }
  const std::int64_t count = std::get<std::int64_t>(bins.choice());
  // Doubles hold every integer that is nearer to zero.
  if (std::max(std::abs(options.range->lower), std::abs(options.range->upper)) < 0x1p53)
    return {count, options};
  return (options.log ? Axis::log : Axis::uniform)(count, lower, upper, options.axis);
}

bool needs_only_extremes(const Bins& bins) {
  return std::holds_alternative<std::int64_t>(bins.choice()) && !bins.options().range;
}

Axis choose_axis(const Extremes& data, const Bins& bins) {
  if (const auto* axis = std::get_if<Axis>(&bins.choice())) return *axis;
  const DefaultFloatMode mode;
  const std::int64_t count = std::get<std::int64_t>(bins.choice());
  const BinOptions& options = bins.options();
  const Range range = range_of(data, count, options);
  // Wide integers that lie close together may need more bins than doubles can tell apart.
  const bool has_wide_end = data.least.minor != 0 || data.greatest.minor != 0;
  if (has_wide_end && !options.range && !options.log &&
      !has_distinct_edges(count, range.lower, range.upper)) {
    const Exact upper{data.greatest.major,
                      data.greatest.minor + (options.axis.include_upper ? 0 : 1)};
    if (auto axis = integer_bins(count, data.least, upper, options.axis)) return *axis;
  }
  return axis_on(range, count, options);
}

std::vector<double> unrounded_edges(const Axis& axis) {
  const bool wide = axis.impl_data().mapping == mapping_number<ExactSearch>(KeyMappings{});
  if (!wide || axis.edge_type() == ElementType::c128) return axis.edges();
  throw AxisError(message("doubles cannot hold the edges of ", axis.describe(),
                          "; call choose_axis, and take its edges<std::int64_t>()"));
}

Axis choose_axis(const Instance& exec, const RawColumn& samples, const Bins& bins) {
  if (const auto* axis = std::get_if<Axis>(&bins.choice())) return *axis;
  check_ordered(exec, samples);
  const DefaultFloatMode mode;
  const BinOptions& options = bins.options();
  const auto* rule = std::get_if<BinRule>(&bins.choice());
  if (rule != nullptr && options.log) {
    throw AxisError("the rules choose uniform bins; give a log axis its number of bins");
  }
  if (rule == nullptr) check_bins(std::get<std::int64_t>(bins.choice()));
  const Extremes data = options.range ? Extremes{} : find_extremes(exec, samples);
  if (rule == nullptr) return choose_axis(data, bins);
  const Range range = range_of(data, 1, options);
  (void)axis_on(range, 1, options);  // A bad range is refused before a rule works on it.
  return axis_on(range, bins_by_rule(exec, samples, range, *rule), options);
}

std::vector<Axis> choose_axes(const Instance& exec, std::span<const RawColumn> columns,
                              std::span<const Bins> bins, std::size_t weights) {
  if (columns.size() != bins.size() + weights) {
    throw ShapeError(message("the points have ", columns.size() - weights,
                             " coordinates, but there are bins for ", bins.size(), " axes"));
  }
  common_length(columns);
  std::vector<Axis> axes;
  axes.reserve(bins.size());
  for (std::size_t d = 0; d < bins.size(); ++d)
    axes.push_back(choose_axis(exec, columns[d], bins[d]));
  return axes;
}

}  // namespace facet::detail
