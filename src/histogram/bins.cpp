#include <facet/histogram/bins.hpp>

#include <facet/core/message.hpp>
#include <facet/histogram/functions.hpp>

#include "axis_data.hpp"
#include "fill.hpp"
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

Range range_of(const Instance& exec, const RawColumn& samples, std::int64_t bins,
               const BinOptions& options) {
  const Extremes data = find_extremes(exec, samples);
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

}  // namespace

Axis choose_axis(const Instance& exec, const RawColumn& samples, const Bins& bins) {
  if (const auto* axis = std::get_if<Axis>(&bins.choice())) return *axis;
  check_readable(exec, samples);
  if (is_complex_column(samples)) {
    throw TypeError("complex samples have no range to divide; give explicit complex edges");
  }
  const BinOptions& options = bins.options();
  const auto* rule = std::get_if<BinRule>(&bins.choice());
  if (rule != nullptr && options.log) {
    throw AxisError("the rules choose uniform bins; give a log axis its number of bins");
  }
  std::int64_t count = rule != nullptr ? 1 : std::get<std::int64_t>(bins.choice());
  check_bins(count);
  const Range range = options.range ? *options.range : range_of(exec, samples, count, options);
  const auto make = [&] {
    return (options.log ? Axis::log : Axis::uniform)(count, range.lower, range.upper, options.axis);
  };
  if (rule != nullptr) {
    (void)make();  // A bad range is refused before a rule works on it.
    count = bins_by_rule(exec, samples, range, *rule);
  }
  return make();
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
