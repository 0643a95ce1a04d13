#include "explicit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace facet {
namespace detail {
namespace {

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

/// Uniform edges that are so regular that kernels compute them, and need no table.
class UniformEdges final : public AxisData {
 public:
  UniformEdges(std::int64_t count, double lower, double upper, double step)
      : AxisData(AxisKind::uniform, "uniform", count), lower_(lower), upper_(upper), step_(step) {}

  Exact edge(std::int64_t i) const override {
    return {i == bins ? upper_ : uniform_edge(lower_, step_, static_cast<double>(i))};
  }

  Lookup lookup(const AxisOptions& options) const override {
    return uniform_lookup(bins, lower_, upper_, step_, options);
  }

  Axis coarsened(const Axis& coarse) const override { return coarse.impl_as_kind(kind); }

  bool has_edges_of(const AxisData& other) const override {
    const auto* uniform = dynamic_cast<const UniformEdges*>(&other);
    if (uniform == nullptr) return AxisData::has_edges_of(other);
    return lower_ == uniform->lower_ && upper_ == uniform->upper_;
  }

 private:
  double lower_, upper_, step_;
};

/// The ends of a range, if one 64-bit type holds both.
std::optional<std::pair<__int128, __int128>> whole_range(Exact lower, Exact upper) {
  const auto first = whole_number(lower);
  const auto last = whole_number(upper);
  if (!first || !last || (*first < 0 && upper.major >= 0x1p63)) return std::nullopt;
  return std::pair(*first, *last);
}

}  // namespace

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

bool has_distinct_edges(std::int64_t bins, double lower, double upper) {
  const Linspace edge(bins, lower, upper);
  if (edge.regular_step() > 0) return true;
  double previous = edge(0);
  for (std::int64_t i = 1; i <= bins; ++i) {
    const double next = edge(i);
    if (!(std::exchange(previous, next) < next)) return false;
  }
  return true;
}

}  // namespace detail

Axis Axis::uniform(std::int64_t bins, RangeEnd lower, RangeEnd upper, AxisOptions options) {
  const detail::DefaultFloatMode mode;
  detail::check_range(bins, lower, upper);
  const double from = lower.impl_nearest();
  const double to = upper.impl_nearest();
  const detail::Exact first = detail::exact_end(lower);
  const detail::Exact last = detail::exact_end(upper);
  const bool needs_integers =
      first.minor != 0 || last.minor != 0 ||
      (lower.impl_integer() && upper.impl_integer() && !detail::has_distinct_edges(bins, from, to));
  if (needs_integers) {
    if (auto axis = detail::integer_bins(bins, first, last, options)) return *axis;
    if (detail::whole_range(first, last)) detail::refuse_narrow(bins, lower, upper);
  }
  detail::check_unrounded(lower, upper);
  const detail::Linspace edge(bins, from, to);
  if (const double step = edge.regular_step(); step > 0) {
    return {std::make_shared<detail::UniformEdges>(bins, from, to, step), std::move(options)};
  }
  return {std::make_shared<detail::StoredEdges>(AxisKind::uniform, "uniform",
                                                detail::tabulate(bins, from, to, edge)),
          std::move(options)};
}

}  // namespace facet
