#pragma once

#include <facet/histogram.hpp>

#include "support/spaces.hpp"
#include "teams_on_host.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

// The rule as a plain serial loop in wider arithmetic, and the means to compare with it.

namespace facet::test {

using Wide = long double;
#ifndef __SYCL_DEVICE_ONLY__  // The pass for the device also reads the host's code, with its own
                              // types.
static_assert(std::numeric_limits<Wide>::digits >= 64, "the reference must hold 64-bit integers");
#endif

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

using Counts = std::vector<std::int64_t>;
using Doubles = std::vector<double>;

template <class T>
Wide widen(T x) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<Wide>(x);
  } else {
    return static_cast<float>(x);
  }
}

template <class T>
std::vector<Wide> widen(const std::vector<T>& values) {
  const detail::DefaultFloatMode mode;
  std::vector<Wide> wide;
  wide.reserve(values.size());
  for (const T x : values) wide.push_back(widen(x));
  return wide;
}

inline std::vector<Wide> wide_edges(const Axis& axis) {
  if (axis.edge_type() == ElementType::i64) return widen(axis.edges<std::int64_t>());
  if (axis.edge_type() == ElementType::u64) return widen(axis.edges<std::uint64_t>());
  return widen(axis.edges());
}

struct Reference {
  std::vector<std::int64_t> cells;  ///< of each sample, with flow bins; -1 for none
  std::size_t size = 1;
  Tallies tallies;

  Reference(const std::vector<Axis>& axes, const std::vector<std::vector<Wide>>& columns)
      : cells(columns[0].size()) {
    std::vector<bool> is_nan(cells.size());
    for (std::size_t d = 0; d < axes.size(); ++d) {
      const Axis& axis = axes[d];
      const std::vector<Wide> edges = wide_edges(axis);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const Wide x = columns[d][i];
        std::int64_t bin = std::upper_bound(edges.begin(), edges.end(), x) - edges.begin() - 1;
        if (x == edges.back() && axis.options().include_upper) bin = axis.bins() - 1;
        if (axis.options().outside == Outside::flow) ++bin;
        if (axis.options().outside == Outside::clamp)
          bin = std::clamp<std::int64_t>(bin, 0, axis.bins() - 1);
        if (std::isnan(x)) is_nan[i] = true;
        const bool kept = cells[i] >= 0 && !is_nan[i] && bin >= 0 && bin < axis.extent();
        cells[i] = kept ? cells[i] * axis.extent() + bin : -1;
      }
      size *= static_cast<std::size_t>(axis.extent());
    }
    tallies.nan = std::ranges::count(is_nan, true);
    tallies.dropped = std::ranges::count(cells, -1) - tallies.nan;
  }

  /// The sum of `weight(i)` over the samples of each cell.
  template <class Sum, class Weight>
  [[nodiscard]] std::vector<Sum> sums(const Weight& weight) const {
    std::vector<Sum> all(size);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] >= 0) all[cells[i]] += weight(i);
    }
    return all;
  }

  [[nodiscard]] Counts counts() const {
    return sums<std::int64_t>([](std::size_t) { return 1; });
  }
};

template <class Exec, class T = double>
Kokkos::View<T*, typename Exec::memory_space> on(const std::vector<T>& values) {
  Kokkos::View<T*, typename Exec::memory_space> view("test", values.size());
  const auto mirror = Kokkos::create_mirror_view(view);
  std::ranges::copy(values, mirror.data());
  Kokkos::deep_copy(view, mirror);
  return view;
}

/// The elements of a contiguous View, in the order of its memory.
template <class View>
auto read(const View& view) {
  using T = typename View::non_const_value_type;
  EXPECT_EQ(view.span(), view.size());
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()),
                    Kokkos::View<const T*, typename View::memory_space>(view.data(), view.size()));
  return values;
}

/// Samples around [0, 1] with all that a kernel treats apart: spikes, runs, edges, and no numbers.
inline Doubles mixed_samples(std::size_t size, unsigned seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> flat(-0.1, 1.1);
  Doubles samples(size);
  for (std::size_t i = 0; i < size; ++i) {
    const Doubles odd{nan, inf, -inf, 0, 1, 0.5};
    const bool rare = random() % 16 == 0;
    const double stray = rare ? odd[random() % odd.size()] : flat(random);
    switch (i / 1500 % 6) {
      case 0:
        samples[i] = stray;
        break;
      case 1:
        samples[i] = random() % 16 == 0 ? stray : 0.3;
        break;
      case 2:
        samples[i] = static_cast<double>(i % 1500) / 1500;
        break;
      case 3:
        samples[i] = 0.7;
        break;
      case 4:
        samples[i] = rare ? flat(random) : nan;
        break;
      default:
        samples[i] = rare ? flat(random) : 2;
        break;
    }
  }
  return samples;
}

/// Weights whose sums and squares are exact in double, so that the order of additions is moot.
inline Doubles exact_weights(std::size_t size, unsigned seed) {
  std::mt19937_64 random(seed);
  Doubles weights(size);
  for (double& weight : weights)
    weight = static_cast<double>(static_cast<int>(random() % 2001) - 500) / 8;
  return weights;
}

template <class Exec>
std::vector<Strategy> strategies_of(bool lambda = false) {
  using enum Strategy;
  if (!detail::runs_on_host<Exec>) return {automatic, team_copies, team_cache, atomic};
  if (lambda) return {automatic, serial, thread_copies, atomic};
  return {automatic, serial, thread_copies, team_copies, team_cache, atomic};
}

template <class Exec, class Sum, int Rank = 1>
using HistogramOn = Histogram<Sum, Rank, typename Exec::memory_space>;

template <class Exec>
struct OnSpace : testing::Test {
  Exec exec;
};

/// Matches a call that throws `Kind` with `part` in its message.
template <class Kind>
auto throws(const std::string& part) {
  return testing::ThrowsMessage<Kind>(testing::HasSubstr(part));
}

}  // namespace facet::test

/// Declares a typed suite over all enabled spaces.
#define FACET_SUITE(Name)     \
  template <class Exec>       \
  using Name = OnSpace<Exec>; \
  TYPED_TEST_SUITE(Name, Spaces, SpaceNames)
