#include <facet/histogram/axis.hpp>

#include <facet/core/limits.hpp>
#include <facet/core/message.hpp>

#include <facet/exec/float_mode.hpp>
#include "axis_data.hpp"
#include "log_edges.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace facet {

namespace detail {
namespace {

/// The fewest bits after the point that hold all the numbers, with one more to spare; or -1.
std::int8_t fraction_bits_of(std::span<const double> numbers) {
  for (std::int8_t bits = 0; bits <= 8; ++bits) {
    const auto fits = [scale = std::ldexp(1.0, bits)](double x) {
      return std::abs(x * scale) < 0x1p51 && x * scale == std::floor(x * scale);
    };
    if (std::ranges::all_of(numbers, fits)) return bits;
  }
  return -1;
}

/// `numpy.linspace(lower, upper, bins + 1)`, one element at a time.
class Linspace {
 public:
  Linspace(std::int64_t bins, double lower, double upper)
      : bins_(bins),
        lower_(lower),
        upper_(upper),
        scale_(std::isinf(upper - lower) ? 2 : 1),
        step_((upper / scale_ - lower / scale_) / static_cast<double>(bins)) {}

  double operator()(std::int64_t i) const {
    return i == bins_ ? upper_
                      : scale_ * uniform_edge(lower_ / scale_, step_, static_cast<double>(i));
  }

  /// The step, if rounding moves no edge by more than a sixteenth of it; otherwise 0.
  [[nodiscard]] double regular_step() const {
    const double reach = std::max({std::abs(lower_), std::abs(upper_), 0x1p-900});
    return reach < 0x1p1000 && step_ >= 0x1p-49 * reach ? step_ : 0;
  }

 private:
  std::int64_t bins_;
  double lower_, upper_, scale_, step_;
};

template <class Edge>
bool rises(std::int64_t bins, const Edge& edge) {
  double previous = edge(0);
  for (std::int64_t i = 1; i <= bins; ++i) {
    const double next = edge(i);
    if (!(previous < next)) return false;
    previous = next;
  }
  return true;
}

bool is_wide_integer(const RangeEnd& end) {
  return end.impl_integer() && end.impl_integer()->minor != 0;
}

Exact exact_end(const RangeEnd& end) {
  return end.impl_integer().value_or(Exact{end.impl_nearest()});
}

std::string range_text(const RangeEnd& lower, const RangeEnd& upper) {
  const auto text = [](const RangeEnd& end) {
    return exact_text(exact_end(end), end.impl_integer() ? ElementType::i64 : ElementType::f64);
  };
  return message("the range [", text(lower), ", ", text(upper), "]");
}

[[noreturn]] void refuse_narrow(std::int64_t bins, const RangeEnd& lower, const RangeEnd& upper) {
  throw AxisError(message(range_text(lower, upper), " is too narrow for ", bins,
                          " bins with distinct edges; widen it or use fewer bins"));
}

std::shared_ptr<AxisData> ranged(AxisKind kind, std::int64_t bins, const RangeEnd& lower,
                                 const RangeEnd& upper) {
  check_bins(bins);
  if (!std::isfinite(lower.impl_nearest()) || !std::isfinite(upper.impl_nearest())) {
    throw AxisError(range_text(lower, upper) +
                    " is not finite; only explicit edges may be infinite");
  }
  if (exact_end(upper) < exact_end(lower)) {
    throw AxisError(range_text(lower, upper) + " is reversed; give its lower end first");
  }
  auto data = std::make_shared<AxisData>();
  data->kind = kind;
  data->bins = bins;
  data->lower = lower.impl_nearest();
  data->upper = upper.impl_nearest();
  return data;
}

/// Stores `edge(i)` for each i in turn.
template <class Edge>
void tabulate(AxisData& data, const Edge& edge) {
  // The first few edges show most ranges that are too narrow, before memory is taken for all.
  constexpr std::int64_t few = 256;
  data.edges.reserve(static_cast<std::size_t>(std::min(data.bins, few)) + 1);
  const auto keep = [&](std::int64_t i) {
    if (i == few) data.edges.reserve(static_cast<std::size_t>(data.bins) + 1);
    return data.edges.emplace_back(edge(i));
  };
  if (!rises(data.bins, keep)) refuse_narrow(data.bins, data.lower, data.upper);
}

/// A whole number of at most 64 bits, of either sign.
std::optional<__int128> whole_number(Exact x) {
  if (!(x.major >= -0x1p63 && x.major < 0x1p64)) return std::nullopt;
  if (x.major != std::floor(x.major) || x.minor != std::floor(x.minor)) return std::nullopt;
  return static_cast<__int128>(x.major) + static_cast<__int128>(x.minor);
}

/// The ends of a range, if one 64-bit type holds both.
std::optional<std::pair<__int128, __int128>> whole_range(Exact lower, Exact upper) {
  const auto first = whole_number(lower);
  const auto last = whole_number(upper);
  if (!first || !last || (*first < 0 && upper.major >= 0x1p63)) return std::nullopt;
  return std::pair(*first, *last);
}

}  // namespace

std::string exact_text(Exact number, ElementType type) {
  if (facet::kind_of(type) == ElementKind::complex)
    return message("(", number.major, ", ", number.minor, ")");
  const auto whole =
      facet::kind_of(type) == ElementKind::real ? std::nullopt : whole_number(number);
  if (!whole) return to_text(number.major);
  return *whole < 0 ? to_text(static_cast<std::int64_t>(*whole))
                    : to_text(static_cast<std::uint64_t>(*whole));
}

void check_unrounded(const RangeEnd& lower, const RangeEnd& upper) {
  if (!is_wide_integer(lower) && !is_wide_integer(upper)) return;
  throw AxisError(message(range_text(lower, upper),
                          " stays exact only with a number of uniform bins, ",
                          "and ends of one 64-bit type; write real numbers to have it rounded"));
}

std::optional<Axis> integer_bins(std::int64_t bins, Exact lower, Exact upper,
                                 const AxisOptions& options) {
  const auto ends = whole_range(lower, upper);
  if (!ends || ends->second - ends->first < bins) return std::nullopt;
  const auto with_edges = [&]<class Integer>(Integer) {
    std::vector<Integer> edges(static_cast<std::size_t>(bins) + 1);
    // No integer lies between a true edge and the one that it is rounded up to.
    for (std::int64_t i = 0; i <= bins; ++i) {
      edges[i] =
          static_cast<Integer>(ends->first + ((ends->second - ends->first) * i + bins - 1) / bins);
    }
    return Axis::from_edges(edges, options);
  };
  return upper.major < 0x1p63 ? with_edges(std::int64_t{}) : with_edges(std::uint64_t{});
}

Exact to_exact(long double x) {
  constexpr double greatest = std::numeric_limits<double>::max();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!std::isfinite(x)) return {static_cast<double>(x), 0};
  if (x > greatest) return {greatest, 1};
  if (x < -greatest) return {-infinity, 1};
  auto major = static_cast<double>(x);
  if (major > x) major = std::nextafter(major, -infinity);
  if (major == x) return {major, 0};
  // What remains may have more bits than a double. Rounded to odd, it stays on the same side of
  // every integer, and of zero.
  const long double rest = x - major;
  auto minor = static_cast<double>(rest);
  if (minor > rest) minor = std::nextafter(minor, 0.0);
  if (minor != rest) minor = std::bit_cast<double>(std::bit_cast<std::uint64_t>(minor) | 1U);
  return {major, std::max(minor, std::numeric_limits<double>::min())};
}

void check_bins(std::int64_t bins) {
  if (bins < 1) throw AxisError(message("an axis needs at least 1 bin, not ", bins));
  if (bins > limits::cells) {
    throw LimitError(message(bins, " bins are more than the limit of ", limits::cells));
  }
}

bool has_distinct_edges(std::int64_t bins, double lower, double upper) {
  const Linspace edge(bins, lower, upper);
  return edge.regular_step() > 0 || rises(bins, edge);
}

void AxisData::store(std::span<const Exact> exact, bool as_pairs) {
  bins = std::ssize(exact) - 1;
  lower = exact.front().major;
  upper = exact.back().major;
  paired = as_pairs || std::ranges::any_of(exact, [](Exact edge) { return edge.minor != 0; });
  edges.reserve(exact.size() * (paired ? 2 : 1));
  for (const Exact edge : exact) {
    edges.push_back(edge.major);
    if (paired) edges.push_back(edge.minor);
  }
  if (!paired) fraction_bits = fraction_bits_of(edges);
}

Exact AxisData::edge(std::int64_t i) const {
  const auto at = static_cast<std::size_t>(i);
  if (step > 0) return {i == bins ? upper : uniform_edge(lower, step, static_cast<double>(i))};
  return paired ? Exact{edges[2 * at], edges[2 * at + 1]} : Exact{edges[at]};
}

}  // namespace detail

using detail::exact_text;
using detail::message;

Axis Axis::uniform(std::int64_t bins, RangeEnd lower, RangeEnd upper, AxisOptions options) {
  const detail::DefaultFloatMode mode;
  auto data = detail::ranged(AxisKind::uniform, bins, lower, upper);
  const bool needs_integers = detail::is_wide_integer(lower) || detail::is_wide_integer(upper) ||
                              (lower.impl_integer() && upper.impl_integer() &&
                               !detail::has_distinct_edges(bins, data->lower, data->upper));
  if (needs_integers) {
    const detail::Exact first = detail::exact_end(lower);
    const detail::Exact last = detail::exact_end(upper);
    if (auto axis = detail::integer_bins(bins, first, last, options)) return *axis;
    if (detail::whole_range(first, last)) detail::refuse_narrow(bins, lower, upper);
  }
  detail::check_unrounded(lower, upper);
  const detail::Linspace edge(bins, data->lower, data->upper);
  data->step = edge.regular_step();
  if (data->step == 0) {
    detail::tabulate(*data, edge);
  } else {
    data->fraction_bits =
        detail::fraction_bits_of(std::array{data->lower, data->upper, data->step});
  }
  return {std::move(data), std::move(options)};
}

Axis Axis::log(std::int64_t bins, RangeEnd lower, RangeEnd upper, AxisOptions options) {
  const detail::DefaultFloatMode mode;
  auto data = detail::ranged(AxisKind::log, bins, lower, upper);
  if (data->lower <= 0 && data->upper >= 0) {
    throw AxisError(message("a log axis cannot reach zero, as ", detail::range_text(lower, upper),
                            " does; give two ends of one sign"));
  }
  detail::check_unrounded(lower, upper);
  detail::LogEdges edges(bins, data->lower, data->upper);
  detail::tabulate(*data, [&](std::int64_t i) {
    const double edge = edges.next();
    return i == 0 ? data->lower : i == bins ? data->upper : edge;
  });
  return {std::move(data), std::move(options)};
}

Axis Axis::from_exact(const std::vector<detail::Exact>& edges, ElementType type,
                      AxisOptions options) {
  const detail::DefaultFloatMode mode;
  if (edges.size() < 2) {
    throw AxisError(message("an axis needs at least 2 edges, not ", edges.size()));
  }
  detail::check_bins(std::ssize(edges) - 1);
  auto data = std::make_shared<detail::AxisData>();
  if (kind_of(type) == ElementKind::complex) {
    data->edge_type = ElementType::c128;
  } else if (kind_of(type) != ElementKind::real) {
    data->edge_type = type == ElementType::u64 ? type : ElementType::i64;
  }
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (std::isnan(edges[i].major) || std::isnan(edges[i].minor)) {
      throw AxisError(message("edge ", i, " is NaN; edges must be numbers"));
    }
    if (i > 0 && edges[i] < edges[i - 1]) {
      throw AxisError(message(
          "edge ", i, ", ", exact_text(edges[i], data->edge_type), ", is below the one before it, ",
          exact_text(edges[i - 1], data->edge_type), "; edges must not decrease"));
    }
  }
  data->store(edges, data->edge_type == ElementType::c128);
  return {std::move(data), std::move(options)};
}

AxisKind Axis::kind() const { return data_->kind; }
std::int64_t Axis::bins() const { return data_->bins; }
std::int64_t Axis::extent() const { return bins() + (options_.outside == Outside::flow ? 2 : 0); }
ElementType Axis::edge_type() const { return data_->edge_type; }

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
  std::vector<detail::Exact> kept;
  for (std::int64_t i = 0; i <= bins(); i += factor) kept.push_back(data_->edge(i));
  return from_exact(kept, edge_type(), options_).impl_as_kind(kind());
}

Axis Axis::impl_as_kind(AxisKind kind) const {
  if (kind == AxisKind::edges || edge_type() != ElementType::f64) return *this;
  const detail::DefaultFloatMode mode;
  Axis regular = (kind == AxisKind::log ? log : uniform)(bins(), lower(), upper(), options_);
  if (regular == *this) return regular;
  if (kind == AxisKind::uniform) return *this;
  auto data = detail::ranged(kind, bins(), lower(), upper());
  data->rounded_elsewhere = true;
  data->edges = edges();
  // Powers of ten with rounded exponents, as `numpy.geomspace` takes, err by up to about 10^-12.
  const auto is_near = [](double own, double best) {
    return std::abs(own - best) <=
           1e-11 * std::abs(best) + std::numeric_limits<double>::denorm_min();
  };
  if (!std::ranges::equal(data->edges, regular.data_->edges, is_near)) return *this;
  return {std::move(data), options_};
}

bool operator==(const Axis& a, const Axis& b) {
  const detail::DefaultFloatMode mode;
  const detail::AxisData& first = *a.data_;
  const detail::AxisData& second = *b.data_;
  if (a.options_.outside != b.options_.outside ||
      a.options_.include_upper != b.options_.include_upper || first.bins != second.bins ||
      (first.edge_type == ElementType::c128) != (second.edge_type == ElementType::c128)) {
    return false;
  }
  if (&first == &second) return true;
  if (first.step > 0 && second.step > 0) {
    return first.lower == second.lower && first.upper == second.upper;
  }
  for (std::int64_t i = 0; i <= first.bins; ++i) {
    if (first.edge(i) != second.edge(i)) return false;
  }
  return true;
}

std::string Axis::describe() const {
  constexpr std::array kinds{" uniform", " log", " explicit"};
  constexpr std::array policies{"drop", "clamp", "flow"};
  return message(bins(), kinds.at(static_cast<std::size_t>(kind())), " bins on [",
                 exact_text(data_->edge(0), edge_type()), ", ",
                 exact_text(data_->edge(bins()), edge_type()),
                 options_.include_upper ? "], " : "), ",
                 policies.at(static_cast<std::size_t>(options_.outside)),
                 data_->rounded_elsewhere ? ", with edges that Axis::log rounds differently" : "");
}

}  // namespace facet
