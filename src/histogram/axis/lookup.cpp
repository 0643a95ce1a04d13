#include <facet/histogram/detail/lookup.hpp>

#include "axis_data.hpp"
#include "exec/loops.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

namespace facet::detail {
namespace {

/// The line from a sample to its index in fixed point, if no more than `doubt` of a bin's width
/// would be in doubt.
///
/// The line is raised by a bound on all rounding, so it is never below the true place of a sample
/// among the true edges, and at most twice the bound above it. A fraction past that is certain.
template <class Real>
std::optional<Line<Real>> uniform_line(const Lookup& axis, Outside outside, double doubt) {
  using Limits = std::numeric_limits<Real>;
  const double one = std::ldexp(1.0, static_cast<int>(axis.fraction_bits));
  const double reach = std::max(std::abs(axis.lower), std::abs(axis.upper));
  const double slope = one * axis.per_step;
  if (reach > Limits::max() / 4 || slope > Limits::max() || slope < Limits::min()) return {};

  const auto origin = static_cast<Real>(axis.lower);
  const double shift = (origin - axis.lower) * axis.per_step;
  const double span = axis.bins + 3 + 2 * std::abs(shift);
  // Four roundings in the line, in `Real`; and in double those of the slope and of the edges.
  const double error =
      4.01 * (Limits::epsilon() / 2) * span + 0x1p-53 * (6 * span + 1.01 * reach * axis.per_step);
  const double bound = std::ceil(error * one);
  const double zone = std::exp2(std::ceil(std::log2(2 * bound + 1)));
  if (zone > doubt * one) return {};

  const auto middle = [&](double index) { return static_cast<Real>((index + 0.5) * one); };
  return Line<Real>{.origin = origin,
                    .slope = static_cast<Real>(slope),
                    .offset = static_cast<Real>((axis.first + shift) * one + bound),
                    .least = outside == Outside::drop ? Real{0} : middle(0),
                    .below = middle(axis.below),
                    .most = middle(axis.above),
                    .nan = middle(axis.extent + 1.0),
                    .certain = static_cast<std::int32_t>(one - zone)};
}

void set_uniform(Lookup& lookup, double step, Outside outside) {
  lookup.step = step;
  lookup.per_step = 1 / step;
  const auto index_bits = static_cast<int>(std::bit_width(std::uint64_t{lookup.extent} + 1));
  lookup.fraction_bits = static_cast<std::uint32_t>(std::max(31 - index_bits, 0));
  constexpr Line<double> always_in_doubt{};
  lookup.wide = uniform_line<double>(lookup, outside, 0.5).value_or(always_in_doubt);
  const auto narrow = uniform_line<float>(lookup, outside, 1.0 / 128);
  lookup.takes_float = narrow.has_value() && !lookup.paired;
  lookup.narrow = narrow.value_or(Line<float>{});
}

Lookup make_lookup(const AxisData& axis, const AxisOptions& options) {
  Lookup lookup = axis.tabled() ? axis.table().lookup : Lookup{};
  lookup.tabled = axis.tabled();
  lookup.paired = axis.paired;
  lookup.complex = axis.edge_type == ElementType::c128;
  lookup.include_upper = options.include_upper;
  lookup.bins = static_cast<std::uint32_t>(axis.bins);
  lookup.first = options.outside == Outside::flow ? 1 : 0;
  lookup.extent = lookup.bins + 2 * lookup.first;
  lookup.below = options.outside == Outside::drop ? lookup.extent : 0;
  lookup.above = options.outside == Outside::drop ? lookup.extent : lookup.extent - 1;
  lookup.lower = axis.paired ? 1 : axis.lower;
  lookup.upper = axis.paired ? lookup.bins + 1.0 : axis.upper;
  lookup.beyond = std::nextafter(lookup.upper, std::numeric_limits<double>::infinity());
  lookup.nudge = axis.fraction_bits >= 0 ? std::ldexp(0.5, -axis.fraction_bits) : 0;
  if (!lookup.tabled) set_uniform(lookup, axis.paired ? 1 : axis.step, options.outside);
  return lookup;
}

}  // namespace

void append_lookup(Locator& locator, const AxisData& axis, const AxisOptions& options) {
  const DefaultFloatMode mode;
  Lookup& lookup = locator.lookups.axis[locator.lookups.rank++];
  lookup = make_lookup(axis, options);
  locator.lookups.any_mapped |= lookup.maps_keys();
  lookup.first_edge = locator.edge_bytes / sizeof(double);
  lookup.first_bucket = static_cast<std::uint32_t>(locator.bucket_bytes / sizeof(std::uint32_t));
  locator.edge_bytes += std::span(axis.edges).size_bytes();
  if (lookup.tabled) locator.bucket_bytes += std::span(axis.table().buckets).size_bytes();
}

std::size_t table_words(const Locator& locator) {
  return (locator.edge_bytes + locator.bucket_bytes + 7) / 8;
}

void upload_tables(const Instance& exec, Locator& locator, std::span<const AxisData* const> axes,
                   std::int64_t* memory) {
  auto* edges = reinterpret_cast<double*>(memory);
  auto* buckets = reinterpret_cast<std::uint32_t*>(memory + locator.edge_bytes / 8);
  locator.tables = {buckets, edges};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Lookup& lookup = locator.lookups.axis[i];
    upload(exec, edges + lookup.first_edge, std::as_bytes(std::span(axes[i]->edges)));
    if (!lookup.tabled) continue;
    upload(exec, buckets + lookup.first_bucket, std::as_bytes(std::span(axes[i]->table().buckets)));
  }
}

}  // namespace facet::detail
