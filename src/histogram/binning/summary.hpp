#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/histogram/detail/sample.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

// Reductions over a column of real samples. Each waits for its result.

namespace facet::detail {

struct Extremes {
  Exact least{std::numeric_limits<double>::infinity()};
  Exact greatest{-std::numeric_limits<double>::infinity()};

  /// Whether there were no samples, or only NaN.
  [[nodiscard]] bool empty() const { return greatest < least; }

  void join(const Extremes& other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
};

/// Throws `TypeError` for complex samples.
Extremes find_extremes(const Instance& exec, const RawColumn& samples);

/// Whether `choose_axis` looks at the samples' extremes, and at nothing else of them.
bool needs_only_extremes(const Bins& bins);

/// Chooses from extremes that were gathered over several columns. `bins` must not be a rule.
Axis choose_axis(const Extremes& data, const Bins& bins);

/// The moments of the samples that lie within a range, computed in double.
struct Moments {
  std::int64_t count = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
  double sums[3] = {};  ///< The sums of the first three powers of `(x - centre) / unit`.
};

Moments find_moments(const Instance& exec, const RawColumn& samples, Range range, double centre,
                     double unit);

/// The number of bins that a rule gives for the samples within a range.
std::int64_t bins_by_rule(const Instance& exec, const RawColumn& samples, Range range,
                          BinRule rule);

}  // namespace facet::detail
