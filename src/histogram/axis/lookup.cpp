#include <facet/histogram/detail/lookup.hpp>

#include "axis_data.hpp"
#include "exec/loops.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

namespace facet::detail {
namespace {

/// The line that estimates a key's index in fixed point, with one multiply-add. There is none if
/// more than `doubt` of each bin's width would be in doubt.
///
/// A bound on all rounding errors is added to the line, so the estimate is never too low, and at
/// most twice the bound too high. An estimate whose fraction is greater than that is certain.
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
  // The line rounds four times in `Real`. The slope and the edges are rounded in double.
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

}  // namespace

double nudge_for(std::span<const double> edges) {
  // If all edges are multiples of 2^-bits, half of that moves an integer past none of them.
  for (int bits = 0; bits <= 8; ++bits) {
    const auto fits = [scale = std::ldexp(1.0, bits)](double x) {
      return std::abs(x * scale) < 0x1p51 && x * scale == std::floor(x * scale);
    };
    if (std::ranges::all_of(edges, fits)) return std::ldexp(0.5, -bits);
  }
  return 0;
}

Lookup with_indices(Lookup lookup, std::int64_t bins, double lower, double upper,
                    const AxisOptions& options) {
  lookup.lower = lower;
  lookup.upper = upper;
  lookup.beyond = std::nextafter(upper, std::numeric_limits<double>::infinity());
  lookup.include_upper = options.include_upper;
  lookup.bins = static_cast<std::uint32_t>(bins);
  lookup.first = options.outside == Outside::flow ? 1 : 0;
  lookup.extent = lookup.bins + 2 * lookup.first;
  lookup.below = options.outside == Outside::drop ? lookup.extent : 0;
  lookup.above = options.outside == Outside::drop ? lookup.extent : lookup.extent - 1;
  return lookup;
}

Lookup uniform_lookup(std::int64_t bins, double lower, double upper, double step,
                      const AxisOptions& options) {
  Lookup lookup = with_indices({}, bins, lower, upper, options);
  lookup.step = step;
  lookup.per_step = 1 / step;
  lookup.nudge = nudge_for(std::array{lower, upper, step});
  const auto index_bits = static_cast<int>(std::bit_width(std::uint64_t{lookup.extent} + 1));
  lookup.fraction_bits = static_cast<std::uint32_t>(std::max(31 - index_bits, 0));
  constexpr Line<double> always_in_doubt{};
  lookup.double_line = uniform_line<double>(lookup, options.outside, 0.5).value_or(always_in_doubt);
  const auto float_line = uniform_line<float>(lookup, options.outside, 1.0 / 128);
  lookup.takes_float = float_line.has_value();
  lookup.float_line = float_line.value_or(Line<float>{});
  return lookup;
}

void append_lookup(Locator& locator, const AxisData& axis, const AxisOptions& options) {
  const DefaultFloatMode mode;
  Lookup& lookup = locator.lookups.axis[locator.lookups.rank++];
  lookup = axis.lookup(options);
  lookup.mapping = axis.mapping;
  lookup.complex = axis.edge_type == ElementType::c128;
  // The single-precision paths take samples as keys, and so would pass by a mapping.
  if (lookup.maps_keys()) lookup.takes_float = false;
  locator.lookups.any_mapped |= lookup.maps_keys();
  lookup.first_edge = locator.edge_bytes / sizeof(double);
  lookup.first_bucket = static_cast<std::uint32_t>(locator.bucket_bytes / sizeof(std::uint32_t));
  locator.edge_bytes += axis.tables().edges.size_bytes();
  locator.bucket_bytes += axis.tables().buckets.size_bytes();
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
    const HostTables tables = axes[i]->tables();
    upload(exec, edges + lookup.first_edge, std::as_bytes(tables.edges));
    if (lookup.tabled) upload(exec, buckets + lookup.first_bucket, std::as_bytes(tables.buckets));
  }
}

}  // namespace facet::detail
