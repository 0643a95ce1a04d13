#include <facet/core/message.hpp>
#include <facet/histogram/bins.hpp>
#include <facet/histogram/histogram.hpp>

#include "exec/loops.hpp"
#include "histogram/axis/range.hpp"
#include "histogram/fill/columns.hpp"
#include "summary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

// The rules for the number of bins. The samples stay where they are: what a rule needs of them
// comes from reductions and from histograms.

namespace facet {
namespace {

constexpr std::array<std::string_view, 8> rule_names{"auto",  "fd",   "doane",   "scott",
                                                     "stone", "rice", "sturges", "sqrt"};

}  // namespace

BinRule bin_rule(std::string_view name) {
  const auto* found = std::ranges::find(rule_names, name);
  if (found != rule_names.end()) return static_cast<BinRule>(found - rule_names.begin());
  throw ValueError(detail::message("\"", name, "\" is no rule for bins; the rules are ",
                                   detail::join_text(rule_names, ", ")));
}

namespace detail {
namespace {

std::vector<std::int64_t> count_on(const Instance& exec, const RawColumn& samples,
                                   const Axis& axis) {
  std::vector<std::int64_t> counts(static_cast<std::size_t>(axis.bins()));
  std::visit(
      [&]<class Exec>(const Exec& space) {
        const Histogram<std::int64_t, 1, typename Exec::memory_space> histogram(space, "rule",
                                                                                {axis});
        fill_columns(exec, histogram.impl_state(), {&samples, 1});
        download(exec, std::as_writable_bytes(std::span(counts)),
                 histogram.impl_state().sums.words);
      },
      exec);
  return counts;
}

/// Numbers the doubles in their order, with both zeros as one.
std::int64_t ordinal(double x) {
  const auto magnitude = std::bit_cast<std::int64_t>(std::abs(x));
  return x < 0 ? -magnitude : magnitude;
}

double from_ordinal(std::int64_t ordinal) {
  return std::copysign(std::bit_cast<double>(std::abs(ordinal)), static_cast<double>(ordinal));
}

class Estimator {
 public:
  Estimator(const Instance& exec, const RawColumn& samples, Range range)
      : exec_(exec), samples_(samples), range_(range) {
    const double unit = power_near(std::max(std::abs(range.lower), std::abs(range.upper)));
    const Moments raw = find_moments(exec, samples, range, 0, unit);
    count_ = static_cast<double>(raw.count);
    data_ = {raw.least, raw.greatest};
    mean_ = raw.sums[0] / count_ * unit;
  }

  /// The width of a bin, or 0 if the rule says nothing.
  [[nodiscard]] double width(BinRule rule) const {
    if (!(data_.lower < data_.upper)) return 0;
    switch (rule) {
      case BinRule::sqrt:
        return width_of(std::sqrt(count_));
      case BinRule::sturges:
        return width_of(std::log2(count_) + 1);
      case BinRule::rice:
        return width_of(2 * std::pow(count_, 1.0 / 3));
      case BinRule::scott:
        return std::pow(24 * std::sqrt(std::numbers::pi) / count_, 1.0 / 3) * shape().deviation;
      case BinRule::doane:
        return doane();
      case BinRule::stone:
        return stone();
      case BinRule::fd:
        return 2 * interquartile_range() * std::pow(count_, -1.0 / 3);
      case BinRule::automatic:
        break;
    }
    return std::min(std::max(width(BinRule::fd), width(BinRule::sqrt) / 2),
                    width(BinRule::sturges));
  }

 private:
  struct Shape {
    double deviation, skewness;
  };

  /// A power of two near `x`. Dividing by it is exact, and keeps cubes within range.
  static double power_near(double x) { return std::ldexp(1.0, std::ilogb(x)); }

  /// The data's span divided by `bins`. The span itself may overflow.
  [[nodiscard]] double width_of(double bins) const {
    return std::isinf(data_.upper - data_.lower) ? data_.upper / bins - data_.lower / bins
                                                 : (data_.upper - data_.lower) / bins;
  }

  [[nodiscard]] Shape shape() const {
    const double unit = power_near(std::max(width_of(2), std::numeric_limits<double>::min()));
    const Moments central = find_moments(exec_, samples_, range_, mean_, unit);
    const double deviation = std::sqrt(central.sums[1] / count_);
    return {deviation * unit, central.sums[2] / count_ / std::pow(deviation, 3)};
  }

  [[nodiscard]] double doane() const {
    if (count_ <= 2) return 0;
    const double error = std::sqrt(6 * (count_ - 2) / ((count_ + 1) * (count_ + 3)));
    return width_of(1 + std::log2(count_) + std::log2(1 + std::abs(shape().skewness) / error));
  }

  /// The width with the least cross-validated error, among as many as NumPy tries.
  [[nodiscard]] double stone() const {
    const auto most = std::max<std::int64_t>(100, static_cast<std::int64_t>(std::sqrt(count_)));
    double best_width = 0;
    double best_risk = std::numeric_limits<double>::infinity();
    for (std::int64_t bins = 1;
         bins <= most && has_distinct_edges(bins, range_.lower, range_.upper); ++bins) {
      double squares = 0;
      for (const std::int64_t count :
           count_on(exec_, samples_, Axis::uniform(bins, range_.lower, range_.upper))) {
        squares += square(static_cast<double>(count) / count_);
      }
      const double risk = (2 - (count_ + 1) * squares) * static_cast<double>(bins);
      if (risk < best_risk) {
        best_risk = risk;
        best_width = width_of(static_cast<double>(bins));
      }
    }
    return best_width;
  }

  /// The ordinals that a sample may have, both ends included.
  struct Interval {
    std::int64_t first, last;
  };

  /// The doubles in [lower, upper). For f32 samples, both ends move inward to the nearest float.
  [[nodiscard]] Interval interval(double lower, double upper) const {
    if (!holds<float>(samples_)) return {ordinal(lower), ordinal(upper) - 1};
    constexpr float infinity = std::numeric_limits<float>::infinity();
    auto first = static_cast<float>(lower);
    auto last = static_cast<float>(upper);
    if (first < lower) first = std::nextafter(first, infinity);
    if (last >= upper) last = std::nextafter(last, -infinity);
    return {ordinal(first), ordinal(last)};
  }

  /// An axis that starts at the least sample, and cuts each interval into 1024 equal runs of
  /// ordinals.
  [[nodiscard]] Axis cutting(std::span<const Interval> intervals) const {
    std::vector<std::int64_t> cuts{ordinal(data_.lower)};
    for (const auto [first, last] : intervals) {
      const std::uint64_t length =
          static_cast<std::uint64_t>(last) - static_cast<std::uint64_t>(first);
      const std::uint64_t step = length / 1024 + 1;
      for (std::uint64_t i = 0; i <= length / step; ++i) {
        cuts.push_back(wrapping_sum(first, static_cast<std::int64_t>(i * step)));
      }
      cuts.push_back(last + 1);
    }
    std::ranges::sort(cuts);
    cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
    std::vector<double> edges(cuts.size());
    std::ranges::transform(cuts, edges.begin(), from_ordinal);
    return Axis::from_edges(edges, {.include_upper = false});
  }

  /// Selects the samples with these ranks, counted from 0. Each pass fills a histogram, which
  /// narrows the interval that each of them lies in.
  [[nodiscard]] std::array<double, 4> select(const std::array<std::int64_t, 4>& ranks) const {
    std::array<Interval, 4> intervals{};
    const auto narrow = [&](const Axis& axis) {
      auto below = count_on(exec_, samples_, axis);
      std::partial_sum(below.begin(), below.end(), below.begin());
      for (std::size_t i = 0; i < ranks.size(); ++i) {
        const auto bin = std::upper_bound(below.begin(), below.end() - 1, ranks[i]) - below.begin();
        intervals[i] = interval(axis.edge(bin), axis.edge(bin + 1));
      }
    };
    // Uniform bins are the fastest to fill, and most data is spread more like them than like the
    // doubles themselves.
    constexpr std::int64_t first_bins = 8192;
    const double end = from_ordinal(ordinal(data_.upper) + 1);
    intervals.fill({ordinal(data_.lower), ordinal(data_.upper)});
    if (std::isfinite(end) && has_distinct_edges(first_bins, data_.lower, end)) {
      narrow(Axis::uniform(first_bins, data_.lower, end, {.include_upper = false}));
    }
    while (std::ranges::any_of(intervals, [](Interval one) { return one.first < one.last; })) {
      narrow(cutting(intervals));
    }
    std::array<double, 4> values{};
    std::ranges::transform(intervals, values.begin(), from_ordinal, &Interval::first);
    return values;
  }

  [[nodiscard]] double interquartile_range() const {
    const auto last = static_cast<std::int64_t>(count_) - 1;
    const auto [a, b, c, d] = select({last / 4, (last + 3) / 4, 3 * last / 4, (3 * last + 3) / 4});
    // As `numpy.percentile` interpolates, from the nearer end.
    const auto between = [](double low, double high, std::int64_t quarters) {
      const double fraction = static_cast<double>(quarters % 4) / 4;
      return fraction < 0.5 ? low + rounded_product(high - low, fraction)
                            : high - rounded_product(high - low, 1 - fraction);
    };
    return between(c, d, 3 * last) - between(a, b, last);
  }

  const Instance& exec_;
  const RawColumn& samples_;
  Range range_;
  Range data_{};
  double count_ = 0;
  double mean_ = 0;
};

}  // namespace

std::int64_t bins_by_rule(const Instance& exec, const RawColumn& samples, Range range,
                          BinRule rule) {
  double width = Estimator(exec, samples, range).width(rule);
  if (!(width > 0)) return 1;
  if (is_integer_column(samples)) width = std::max(width, 1.0);
  const double span = range.upper - range.lower;
  const double bins =
      std::ceil(std::isinf(span) ? range.upper / width - range.lower / width : span / width);
  if (bins > static_cast<double>(limits::bins_by_rule)) {
    throw LimitError(message("the rule \"", rule_names.at(static_cast<std::size_t>(rule)),
                             "\" asks for ", bins, " bins, more than the limit of ",
                             limits::bins_by_rule,
                             "; give a narrower range, another rule or a number of bins"));
  }
  return std::max<std::int64_t>(static_cast<std::int64_t>(bins), 1);
}

}  // namespace detail
}  // namespace facet
