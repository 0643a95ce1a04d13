#include "histogram/reference.hpp"

// Each edge of many axes, probed with its neighbours in each type of sample. Intel's compiler makes
// a program flush subnormal numbers, so the samples and the reference are made in the default mode.
// The fills run in the program's own.

namespace facet::test {
namespace {

using Limits = std::numeric_limits<double>;

/// The values of `T` nearest to each edge, and the extremes of `T`.
template <class T>
std::vector<T> probes(const Axis& axis) {
  const detail::DefaultFloatMode mode;
  std::vector<T> all;
  if constexpr (std::same_as<T, Float16>) {
    all.resize(1U << 16U);
    for (std::size_t i = 0; i < all.size(); ++i) all[i].bits = static_cast<std::uint16_t>(i);
  } else {
    using Own = std::numeric_limits<T>;
    all = {Own::lowest(),    Own::max(),      Own::min(), Own::denorm_min(),
           Own::quiet_NaN(), Own::infinity(), T{0}};
    const auto add = [&](Wide x) {
      all.push_back(static_cast<T>(std::clamp(x, widen(Own::lowest()), widen(Own::max()))));
    };
    Wide previous = 0;
    for (const Wide edge : wide_edges(axis)) {
      if (std::isfinite(previous + edge)) add(previous / 2 + edge / 2);
      previous = edge;
      add(edge);
      if constexpr (std::integral<T>) {
        for (const int step : {-2, -1, 1, 2}) add(edge + step);
      } else {
        const T nearest = all.back();
        all.insert(all.end(), {std::nextafter(nearest, -Own::infinity()),
                               std::nextafter(nearest, Own::infinity())});
      }
    }
  }
  return all;
}

std::vector<Axis> hard_axes() {
  constexpr double five_steps = 5 * Limits::denorm_min();
  std::vector<Axis> axes{Axis::uniform(1, 0, 1),
                         Axis::uniform(7, -0.3, 0.9),
                         Axis::uniform(256, 0, 256),
                         Axis::uniform(100, -128, 127),
                         Axis::uniform(200, 0, 250),
                         Axis::uniform(512, -1, 1),
                         Axis::from_edges({-3.0, -2.875, 0.0, 0x1p-8, 5.0, 0x1p42 + 0.25}),
                         Axis::uniform(10'000, 0, 1),
                         Axis::uniform(30'011, -3.7, 1e5),
                         Axis::uniform(1000, 1e6, 1e6 + 1),
                         Axis::uniform(64, 1, 1 + 0x1p-46),
                         Axis::uniform(100, 1e15, 1e15 + 300),
                         Axis::uniform(9, -Limits::max(), Limits::max()),
                         Axis::uniform(9, -3e38, 3e38),
                         Axis::uniform(5, 0, five_steps),
                         Axis::uniform(33, -1e-42, 1e-40),
                         Axis::uniform(77, -0x1p63, 0x1p63),
                         Axis::uniform(5, 0x1p60, 0x1p61),
                         Axis::log(64, 1e-3, 1e3),
                         Axis::log(500, Limits::denorm_min(), Limits::max()),
                         Axis::log(40, 1e50, 1e54),
                         Axis::log(20, -1e9, -1e-9),
                         Axis::from_edges({-inf, inf}),
                         Axis::from_edges({-inf, -inf, -1.0, 0.0, 0.0, 1e-300, 1.0, 1.0, inf, inf}),
                         Axis::from_edges({2.0, 2.0}),
                         Axis::from_edges({0, 1, 1, 3, 100, 100}),
                         Axis::from_edges({-Limits::max(), -1e-9, 1e-9, 2e-9, 1.0, Limits::max()}),
                         Axis::from_edges(Counts{-(1LL << 62) - 1, -5, (1LL << 53) + 1,
                                                 (1LL << 53) + 2, ~(1ULL << 63U)}),
                         Axis::from_edges({1ULL, (1ULL << 63U) + 1, ~0ULL - 1, ~0ULL})};
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  for (int i = 0; i < 12; ++i) {
    const double centre = normal(random) * std::pow(10, 3 * normal(random));
    const double width = std::abs(centre) * std::pow(10, 2 * normal(random));
    axes.push_back(
        Axis::uniform(1 + static_cast<std::int64_t>(random() % 3000), centre, centre + width));
    Doubles edges(2 + random() % 3000);
    for (double& edge : edges) edge = centre + width * std::pow(normal(random), 1 + i % 4);
    std::ranges::sort(edges);
    axes.push_back(Axis::from_edges(edges));
  }
  return axes;
}

/// Each sample has a weight of its own, so two that swap bins cannot hide each other.
template <class Exec>
void check(const Axis& axis, const Column<typename Exec::memory_space>& samples,
           const std::vector<Wide>& wide, Strategy strategy) {
  SCOPED_TRACE(axis.describe() + ", strategy " + std::to_string(static_cast<int>(strategy)));
  const Exec exec;
  Doubles weights(wide.size());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<double>(i + 1);
  const Reference expected({axis}, {wide});
  const HistogramOn<Exec, double> weighted(exec, "edges", {axis}, {.strategy = strategy});
  const auto device_weights = on<Exec>(weights);
  fill_by_any_strategy(exec, weighted, samples, device_weights);
  EXPECT_EQ(read(weighted.values_with_flow()),
            expected.sums<double>([&](std::size_t i) { return weights[i]; }));
  const HistogramOn<Exec, std::int64_t> counted(exec, "edges", {axis}, {.strategy = strategy});
  fill_by_any_strategy(exec, counted, samples);
  EXPECT_EQ(read(counted.values_with_flow()), expected.counts());
  EXPECT_EQ(counted.tallies(exec), expected.tallies);
}

template <class Exec, class T>
void probe_all() {
  SCOPED_TRACE(sizeof(T));
  const bool thorough = std::floating_point<T>;
  int turn = 0;
  for (const Axis& axis : hard_axes()) {
    const std::vector<T> samples = probes<T>(axis);
    const auto view = on<Exec>(samples);
    const std::vector<Wide> wide = widen(samples);
    for (int round = 0; round < (thorough ? 3 : 1); ++round, ++turn) {
      const Axis variant = axis.with({static_cast<Outside>(turn % 3), turn % 5 != 0});
      // On the host, a strategy for teams takes the GPU's way of finding bins.
      check<Exec>(variant, view, wide, turn % 2 == 0 ? Strategy::automatic : Strategy::team_cache);
    }
  }
}

FACET_SUITE(Edges);

TYPED_TEST(Edges, FloatsNextToEachEdge) {
  probe_all<TypeParam, float>();
  probe_all<TypeParam, double>();
}

TYPED_TEST(Edges, EveryHalfPrecisionNumber) { probe_all<TypeParam, Float16>(); }

TYPED_TEST(Edges, IntegersNextToEachEdge) {
  probe_all<TypeParam, std::int8_t>();
  probe_all<TypeParam, std::uint8_t>();
  probe_all<TypeParam, std::int16_t>();
  probe_all<TypeParam, std::uint16_t>();
  probe_all<TypeParam, std::int32_t>();
  probe_all<TypeParam, std::uint32_t>();
  probe_all<TypeParam, std::int64_t>();
  probe_all<TypeParam, std::uint64_t>();
}

TEST(EdgesOnHost, LongDoublesNextToEachEdge) {
  probe_all<Kokkos::DefaultHostExecutionSpace, long double>();
}

TYPED_TEST(Edges, BoolsAndKokkosHalfTypes) {
  using Kokkos::Experimental::bhalf_t;
  using Kokkos::Experimental::half_t;
  const Axis axis = Axis::from_edges({0.0, 1.0, 1.5});
  const auto count = [&](const auto& samples) {
    return read(histogram(this->exec, on<TypeParam>(samples), axis).values());
  };
  EXPECT_EQ(count(std::vector{true, false, true}), (Counts{1, 2}));
  EXPECT_EQ(count(std::vector{half_t(0.5F), half_t(1.5F), half_t(2.0F)}), (Counts{1, 1}));
  EXPECT_EQ(count(std::vector{bhalf_t(0.5F), bhalf_t(1.5F), bhalf_t(2.0F)}), (Counts{1, 1}));
}

TYPED_TEST(Edges, AMillionBins) {
  for (const Axis& axis : {Axis::uniform(1'000'003, -0.7, 9.1), Axis::log(300'007, 0.7, 9.1)}) {
    const std::vector<float> samples = probes<float>(axis);
    const auto result = histogram(this->exec, on<TypeParam>(samples), axis);
    EXPECT_EQ(read(result.values()), Reference({axis}, {widen(samples)}).counts());
  }
}

TYPED_TEST(Edges, ComplexSamplesGoByRealPartAndThenImaginary) {
  using Complex = Kokkos::complex<float>;
  const Axis axis = Axis::from_edges({Complex(0, 0), Complex(1, -1), Complex(1, 1), Complex(2, 0)});
  const auto samples = on<TypeParam, Complex>({{0, -1},
                                               {0, 0},
                                               {0.5, 99},
                                               {1, -2},
                                               {1, -1},
                                               {1, 0},
                                               {1, 1},
                                               {2, 0},
                                               {2, 1},
                                               {1, static_cast<float>(nan)}});
  for (const Strategy strategy : strategies_of<TypeParam>()) {
    const HistogramOn<TypeParam, std::int64_t> kept(this->exec, "complex", {axis},
                                                    {.strategy = strategy});
    fill_by_any_strategy(this->exec, kept, samples);
    EXPECT_EQ(read(kept.values()), (Counts{3, 2, 2}));
    EXPECT_EQ(kept.tallies(this->exec), (Tallies{2, 1}));
  }
  EXPECT_EQ(read(histogram(this->exec, on<TypeParam>({1, 2}), axis).values()), (Counts{0, 1, 1}));
  EXPECT_THROW((void)histogram(this->exec, samples, Axis::uniform(2, 0, 1)), TypeError);
  EXPECT_THROW((void)histogram(this->exec, samples, 2), TypeError);
}

}  // namespace
}  // namespace facet::test
