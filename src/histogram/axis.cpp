#include <facet/histogram/axis.hpp>

#include <facet/core/limits.hpp>
#include <facet/core/message.hpp>

#include <facet/exec/float_mode.hpp>
#include "axis_data.hpp"

#include <algorithm>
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

std::shared_ptr<AxisData> ranged(AxisKind kind, std::int64_t bins, double lower, double upper) {
  check_bins(bins);
  if (!std::isfinite(lower) || !std::isfinite(upper)) {
    throw AxisError(message("the range [", lower, ", ", upper,
                            "] is not finite; only explicit edges may be infinite"));
  }
  if (lower > upper) {
    throw AxisError(
        message("the range [", lower, ", ", upper, "] is reversed; give its lower end first"));
  }
  auto data = std::make_shared<AxisData>();
  data->kind = kind;
  data->bins = bins;
  data->lower = lower;
  data->upper = upper;
  return data;
}

template <class Edge>
void tabulate(AxisData& data, const Edge& edge) {
  // The first few edges show most ranges that are too narrow, before memory is taken for all.
  const bool starts_well = rises(std::min<std::int64_t>(data.bins, 256), edge);
  if (starts_well) data.edges.reserve(static_cast<std::size_t>(data.bins) + 1);
  const auto keep = [&](std::int64_t i) { return data.edges.emplace_back(edge(i)); };
  if (!starts_well || !rises(data.bins, keep)) {
    throw AxisError(message("the range [", data.lower, ", ", data.upper, "] is too narrow for ",
                            data.bins, " bins with distinct edges; widen it or use fewer bins"));
  }
}

std::string edge_text(Exact edge, ElementType type) {
  if (type == ElementType::c128) return message("(", edge.major, ", ", edge.minor, ")");
  if (edge.minor == 0) return to_text(edge.major);
  const auto rest = static_cast<std::int64_t>(edge.minor);
  return edge.major < 0 ? to_text(static_cast<std::int64_t>(edge.major) + rest)
                        : to_text(static_cast<std::uint64_t>(edge.major) + rest);
}

}  // namespace

Exact to_exact(long double x) {
  constexpr double greatest = std::numeric_limits<double>::max();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (!std::isfinite(x)) return {static_cast<double>(x), 0};
  if (x > greatest) return {greatest, 1};
  if (x < -greatest) return {-infinity, 1};
  auto major = static_cast<double>(x);
  if (major > x) major = std::nextafter(major, -infinity);
  if (major == x) return {major, 0};
  // What remains may be too small for a double, but must stay above zero.
  return {major, std::max(static_cast<double>(x - major), std::numeric_limits<double>::min())};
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

using detail::edge_text;
using detail::message;

Axis Axis::uniform(std::int64_t bins, double lower, double upper, AxisOptions options) {
  const detail::DefaultFloatMode mode;
  auto data = detail::ranged(AxisKind::uniform, bins, lower, upper);
  const detail::Linspace edge(bins, lower, upper);
  data->step = edge.regular_step();
  if (data->step == 0) {
    detail::tabulate(*data, edge);
  } else {
    data->fraction_bits = detail::fraction_bits_of(std::array{lower, upper, data->step});
  }
  return {std::move(data), std::move(options)};
}

Axis Axis::log(std::int64_t bins, double lower, double upper, AxisOptions options) {
  const detail::DefaultFloatMode mode;
  auto data = detail::ranged(AxisKind::log, bins, lower, upper);
  if (lower <= 0 && upper >= 0) {
    throw AxisError(message("a log axis cannot reach zero, as the range [", lower, ", ", upper,
                            "] does; give two ends of one sign"));
  }
  const detail::Linspace exponent(bins, std::log10(std::abs(lower)), std::log10(std::abs(upper)));
  detail::tabulate(*data, [&](std::int64_t i) {
    if (i == 0 || i == bins) return i == 0 ? lower : upper;
    return std::copysign(std::pow(10.0, exponent(i)), lower);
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
          "edge ", i, ", ", edge_text(edges[i], data->edge_type), ", is below the one before it, ",
          edge_text(edges[i - 1], data->edge_type), "; edges must not decrease"));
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
  Axis coarse = from_exact(kept, edge_type(), options_);
  if (kind() == AxisKind::edges) return coarse;
  // The kind stays only where rounding gives it the very same edges.
  Axis regular =
      (kind() == AxisKind::log ? log : uniform)(coarse.bins(), lower(), upper(), options_);
  return regular == coarse ? regular : coarse;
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
                 edge_text(data_->edge(0), edge_type()), ", ",
                 edge_text(data_->edge(bins()), edge_type()),
                 options_.include_upper ? "], " : "), ",
                 policies.at(static_cast<std::size_t>(options_.outside)));
}

}  // namespace facet
