#include <facet/histogram/axis.hpp>

#include <facet/core/message.hpp>

#include "axis_data.hpp"
#include "range.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace facet {
namespace detail {

Exact to_exact(long double x) {
  constexpr double greatest = std::numeric_limits<double>::max();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!std::isfinite(x)) return {static_cast<double>(x), 0};
  if (x > greatest) return {greatest, 1};
  if (x < -greatest) return {-infinity, 1};
  auto major = static_cast<double>(x);
  if (major > x) major = std::nextafter(major, -infinity);
  if (major == x) return {major, 0};
  // The remainder may have more bits than a double. Rounded to odd, it stays on the same side of
  // every integer, and of zero.
  const long double rest = x - major;
  auto minor = static_cast<double>(rest);
  if (minor > rest) minor = std::nextafter(minor, 0.0);
  if (minor != rest) minor = std::bit_cast<double>(std::bit_cast<std::uint64_t>(minor) | 1U);
  return {major, std::max(minor, std::numeric_limits<double>::min())};
}

bool AxisData::has_edges_of(const AxisData& other) const {
  for (std::int64_t i = 0; i <= bins; ++i) {
    if (edge(i) != other.edge(i)) return false;
  }
  return true;
}

std::string AxisData::describe(const AxisOptions& options) const {
  return message(bins, " ", adjective, " bins on [", number_text(edge(0), edge_type), ", ",
                 number_text(edge(bins), edge_type), options.include_upper ? "], " : "), ",
                 outside_names.at(static_cast<std::size_t>(options.outside)));
}

}  // namespace detail

using detail::message;

AxisKind Axis::kind() const { return data_->kind; }
std::int64_t Axis::bins() const { return data_->bins; }
std::int64_t Axis::extent() const { return bins() + (options_.outside == Outside::flow ? 2 : 0); }
ElementType Axis::edge_type() const { return data_->edge_type; }
std::string Axis::describe() const { return data_->describe(options_); }

detail::Exact Axis::exact_edge(std::int64_t i) const {
  const detail::DefaultFloatMode mode;
  if (i < 0 || i > bins()) {
    throw ValueError(message("there is no edge ", i, "; this axis has edges 0 to ", bins()));
  }
  return data_->edge(i);
}

Axis Axis::coarsened(std::int64_t factor) const {
  const detail::DefaultFloatMode mode;
  if (factor < 1 || bins() % factor != 0) {
    throw AxisError(message("cannot join ", bins(), " bins in groups of ", factor,
                            "; the factor must divide the number of bins"));
  }
  std::vector<detail::Exact> coarse;
  for (std::int64_t i = 0; i <= bins(); i += factor) coarse.push_back(data_->edge(i));
  return data_->coarsened(from_exact(coarse, edge_type(), options_));
}

Axis Axis::impl_as_kind(AxisKind kind) const {
  if (kind == AxisKind::edges || edge_type() != ElementType::f64) return *this;
  const detail::DefaultFloatMode mode;
  Axis regular = (kind == AxisKind::log ? log : uniform)(bins(), lower(), upper(), options_);
  if (regular == *this) return regular;
  auto data = kind == AxisKind::log ? detail::stored_log_edges(*this, regular) : nullptr;
  return data ? Axis(std::move(data), options_) : *this;
}

bool operator==(const Axis& a, const Axis& b) {
  const detail::DefaultFloatMode mode;
  const detail::AxisData& first = *a.data_;
  const detail::AxisData& second = *b.data_;
  return a.options_.outside == b.options_.outside &&
         a.options_.include_upper == b.options_.include_upper && first.bins == second.bins &&
         first.mapping == second.mapping &&
         (first.edge_type == ElementType::c128) == (second.edge_type == ElementType::c128) &&
         (&first == &second || first.has_edges_of(second));
}

}  // namespace facet
