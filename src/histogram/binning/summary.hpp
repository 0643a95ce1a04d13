#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/histogram/detail/sample.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>

// Reductions over a column of real samples. Each blocks.

namespace facet::detail {

struct Extremes {
  Exact least{std::numeric_limits<double>::infinity()};
  Exact greatest{-std::numeric_limits<double>::infinity()};

  /// There is no sample but NaN.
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

/// For samples that come in parts. `bins` is no rule.
Axis choose_axis(const Extremes& data, const Bins& bins);

/// Of the samples within a range, taken as doubles.
struct Moments {
  std::int64_t count = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
  double sums[3] = {};  ///< of the first three powers of `(x - centre) / unit`
};

Moments find_moments(const Instance& exec, const RawColumn& samples, Range range, double centre,
                     double unit);

/// The number of bins that a rule gives for the samples within a range.
std::int64_t bins_by_rule(const Instance& exec, const RawColumn& samples, Range range,
                          BinRule rule);

}  // namespace facet::detail
