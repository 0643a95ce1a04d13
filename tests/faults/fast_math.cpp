// What holds in a program that reorders arithmetic, flushes subnormal numbers to zero, or traps.

#include <facet/histogram.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <limits>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace facet::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using Counts = Histogram<std::int64_t, 1, Kokkos::HostSpace>;

class FastMath : public testing::Test {
 protected:
  void SetUp() override {
    const volatile double least = std::numeric_limits<double>::denorm_min();
    if (least > 0) GTEST_SKIP() << "this linker leaves subnormal numbers alone";
  }

  Host host;
};

template <class T>
auto view_of(const std::vector<T>& values) {
  return Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size());
}

template <class View>
std::vector<std::int64_t> numbers_in(const View& view) {
  return {view.data(), view.data() + view.size()};
}

// nvcc allows no KOKKOS_LAMBDA in a test's body.
template <class T>
struct AddEach {
  const T* samples;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Counts::Sink& sink) const {
    sink.add(samples[i]);
  }
};

struct AddWeights {
  const double* weights;
  double sample = 0;

  template <class Sum>
  KOKKOS_FUNCTION void operator()(std::int64_t i, Sink<Sum, 1>& sink) const {
    sink.add(sample, weights[i]);
  }
};

/// Each edge and its neighbours, which beside 0 are the least normal numbers.
template <class T>
std::vector<T> around(const std::vector<double>& edges) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> samples;
  for (const double edge : edges) {
    const auto x = static_cast<T>(edge);
    samples.push_back(x);
    samples.push_back(x == 0 ? Limits::min() : std::nextafter(x, Limits::max()));
    samples.push_back(x == 0 ? -Limits::min() : std::nextafter(x, Limits::lowest()));
  }
  return samples;
}

template <class T>
void expect_exact_bins(const Host& host, const Axis& axis) {
  const std::vector<double> edges = axis.edges();
  const std::vector<T> samples = around<T>(edges);
  std::vector<std::int64_t> expected(edges.size() - 1);
  for (const double x : samples) {
    if (x < edges.front() || x > edges.back()) continue;
    ++expected[std::upper_bound(edges.begin(), edges.end() - 1, x) - edges.begin() - 1];
  }
  const Counts kept(host, "kept", {axis});
  kept.fill(host, view_of(samples));
  EXPECT_EQ(numbers_in(kept.values()), expected) << axis.describe();
  kept.reset(host);
  kept.fill(host, std::ssize(samples), AddEach<T>{samples.data()});
  EXPECT_EQ(numbers_in(kept.values()), expected) << axis.describe() << ", from a lambda";
}

TEST_F(FastMath, SamplesAroundEdgesKeepTheirBins) {
  for (const Axis& axis :
       {Axis::uniform(10, 0, 1), Axis::uniform(1000, -0.7, 0), Axis::uniform(64, -1e-30, 1e-30),
        Axis::log(50, 1e-30, 1e30), Axis::from_edges({-3.0, 0.0, 1e-36, 0.1, 7.0})}) {
    expect_exact_bins<float>(host, axis);
    expect_exact_bins<double>(host, axis);
  }
}

TEST_F(FastMath, SubnormalSamplesOfAViewKeepTheirBins) {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  const std::vector samples{-least, 0.0, least, 2 * least, 3 * least};
  EXPECT_EQ(numbers_in(histogram(host, view_of(samples), Axis::uniform(2, -1, 1)).values()),
            (std::vector<std::int64_t>{1, 4}));
  const volatile double flushed = least;
  EXPECT_FALSE(flushed > 0) << "the caller's mode must come back";
}

TEST_F(FastMath, ZeroIsBelowTheNextNumber) {
  const std::vector samples{-1.0, 0.0};
  EXPECT_EQ(numbers_in(digitize(host, view_of(samples), std::vector{0.0, 1.0}, Side::right)),
            (std::vector<std::int64_t>{0, 0}));
  const Bins open(2, {.axis = {.include_upper = false}});
  EXPECT_EQ(numbers_in(histogram(host, view_of(samples), open).values()),
            (std::vector<std::int64_t>{1, 1}));
}

#ifdef __x86_64__
TEST(Rounding, AnotherModeMovesNoEdge) {
  const std::vector<double> nearest = Axis::uniform(28, 0, 36).edges();
  _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
  const std::vector<double> downward = Axis::uniform(28, 0, 36).edges();
  _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
  EXPECT_EQ(downward, nearest);
}
#endif

#ifdef __GLIBC__
/// Sums, squares, merges and converts weights that overflow, and infinities that cancel.
template <class Sum>
void sum_wild_weights(const Host& host, const Axis& axis) {
  using Limits = std::numeric_limits<double>;
  std::vector<double> weights(40'000, Limits::max());
  const std::vector<double> samples(weights.size(), 0.99);
  const Histogram<Sum, 1, Kokkos::HostSpace> kept(host, "kept", {axis}, {.squares = true});
  kept.fill(host, view_of(samples), view_of(weights));
  EXPECT_EQ(kept.template values_as<float>(host)(9), std::numeric_limits<float>::infinity());
  EXPECT_EQ(kept.template values_as<double>(host)(0), 0);
  weights[1] = -Limits::infinity();
  weights[2] = Limits::infinity();
  const auto other = kept.empty_like(host);
  other.fill(host, std::ssize(weights), AddWeights{weights.data(), 0.99});
  kept.merge(host, other);
  const double sum = kept.rebin(host, 0, 10).project(host, {0}).template values_as<double>(host)(0);
  EXPECT_TRUE(std::isnan(sum));
}

TEST(Traps, NoSampleSetsOneOff) {
  using Limits = std::numeric_limits<float>;
  std::vector<float> samples(40'000, 0.5F);
  std::ranges::copy(std::array{Limits::max(), Limits::infinity(), Limits::quiet_NaN()},
                    &samples[900]);
  const Host host;
  constexpr int traps = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO;
  const auto set_traps = [&](auto change) {
    Kokkos::parallel_for(Kokkos::RangePolicy<Host>(host, 0, host.concurrency()).set_chunk_size(1),
                         [=](std::int64_t /*thread*/) { change(traps); });
  };
  std::feclearexcept(FE_ALL_EXCEPT);
  set_traps(feenableexcept);
  for (const Axis& axis : {Axis::uniform(10, 0, 1), Axis::log(10, 1e-300, 1)}) {
    const Counts kept(host, "kept", {axis});
    kept.fill(host, view_of(samples));
    kept.fill(host, std::ssize(samples), AddEach<float>{samples.data()});
    EXPECT_EQ(kept.tallies(host), (Tallies{4, 2}));
    sum_wild_weights<double>(host, axis);
    sum_wild_weights<Reproducible>(host, axis);
  }
  set_traps(fedisableexcept);
}
#endif

TEST_F(FastMath, NotANumberIsInNoBin) {
  const std::vector samples{0.5, std::numeric_limits<double>::quiet_NaN(),
                            std::numeric_limits<double>::infinity()};
  const Counts kept(host, "kept", {Axis::uniform(1, 0, 1)});
  kept.fill(host, 3, AddEach<double>{samples.data()});
  EXPECT_EQ(kept.tallies(host), (Tallies{1, 1}));
}

TEST_F(FastMath, ReproducibleSumsLoseNothing) {
  using Sums = Histogram<Reproducible, 1, Kokkos::HostSpace>;
  const std::vector weights{1e300, 1e-300, -1e300};
  const Sums kept(host, "kept", {Axis::uniform(1, 0, 1)});
  kept.fill(host, 3, AddWeights{weights.data()});
  EXPECT_EQ(kept.values_as<double>(host)(0), 1e-300);
}

}  // namespace
}  // namespace facet::test
