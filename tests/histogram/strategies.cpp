#include "histogram/reference.hpp"

// Fills from Views under every strategy, against the reference.

namespace facet::test {
namespace {

using Complex = Kokkos::complex<double>;

constexpr std::size_t size = 20'003;

FACET_SUITE(Strategies);

/// Fills twice under each strategy that can hold the sums, and has `check` look at each result.
template <class Exec, class Sum, class Check, class... Columns>
void fill_each_way(const std::vector<Axis>& axes, HistogramOptions options, const Tallies& tallies,
                   const Check& check, const Columns&... columns) {
  const Exec exec;
  for (const Strategy strategy : strategies_of<Exec>()) {
    SCOPED_TRACE(axes[0].describe() + ", strategy " + std::to_string(static_cast<int>(strategy)));
    options.strategy = strategy;
    const HistogramOn<Exec, Sum, dynamic_rank> kept(exec, "each way", axes, options);
    if (strategy == Strategy::team_copies && kept.impl_state().sums.size() > 4000) continue;
    fill_by_any_strategy(exec, kept, columns...);
    fill_by_any_strategy(exec, kept, columns...);
    check(kept);
    EXPECT_EQ(kept.tallies(exec), (Tallies{2 * tallies.dropped, 2 * tallies.nan}));
  }
}

std::vector<Axis> single_axes() {
  return {Axis::uniform(3, 0, 1),
          Axis::uniform(50, 0, 1, {Outside::flow}),
          Axis::log(300, 0.01, 1, {Outside::clamp}),
          Axis::uniform(3000, 0, 1),
          Axis::uniform(25'000, 0, 1),
          Axis::uniform(50'000, 0, 1),
          Axis::uniform(150'000, 0, 1)};
}

TYPED_TEST(Strategies, Counts) {
  const Doubles samples = mixed_samples(size, 1);
  for (const Axis& axis : single_axes()) {
    const Reference expected({axis}, {widen(samples)});
    const Counts twice = expected.sums<std::int64_t>([](std::size_t) { return 2; });
    const auto check = [&](const auto& kept) { EXPECT_EQ(read(kept.values_with_flow()), twice); };
    fill_each_way<TypeParam, std::int64_t>({axis}, {}, expected.tallies, check,
                                           on<TypeParam>(samples));
  }
}

TEST(StrategiesOnHost, ThoseOfAGpuAreRefused) {
  const Kokkos::DefaultHostExecutionSpace host;
  for (const Strategy strategy :
       {Strategy::team_copies, Strategy::team_cache, Strategy::partition}) {
    const Histogram<std::int64_t, 1, Kokkos::HostSpace> counts(
        host, "counts", {Axis::uniform(2, 0, 1)}, {.strategy = strategy});
    EXPECT_THAT([&] { counts.fill(host, on<Kokkos::DefaultHostExecutionSpace>({0.5})); },
                throws<ValueError>("need a GPU"));
  }
}

TYPED_TEST(Strategies, PartitionTakesManyPassesSpikesAndSeveralAxes) {
  // On a GPU the workspace holds two rounds of each team, and on the host a few more.
  constexpr bool host = detail::runs_on_host<TypeParam>;
  const HistogramOptions options{.workspace_limit = host ? 400'000 : 80 << 20,
                                 .strategy = Strategy::partition};
  const Doubles x = mixed_samples(host ? 400'003 : 14'000'003, 13);
  std::vector<float> y(x.rbegin(), x.rend());
  for (std::size_t i = 0; i < y.size() / 2; i += 2) y[i] = 0.25F;  // never twice in a row
  const auto check = [&](const std::vector<Axis>& axes, const Reference& expected,
                         const auto&... columns) {
    const HistogramOn<TypeParam, std::int64_t, dynamic_rank> kept(this->exec, "parts", axes,
                                                                  options);
    fill_by_any_strategy(this->exec, kept, columns...);
    EXPECT_TRUE(read(kept.values_with_flow()) == expected.counts()) << axes[0].describe();
    EXPECT_EQ(kept.tallies(this->exec), expected.tallies);
  };
  // One team counts a partition in its scratch memory, and there are at least 256 of them.
  const auto device = host ? gpu_on_host() : detail::limits_of(this->exec);
  const auto many = static_cast<std::int64_t>(device.max_scratch_bytes / 4 * 155);
  for (const Axis& axis : {Axis::uniform(20'011, 0, 1), Axis::uniform(many, 0, 1)}) {
    check({axis}, Reference({axis}, {widen(y)}), on<TypeParam>(y));
  }
  const std::vector axes{Axis::log(100, 0.01, 1, {Outside::flow}), Axis::uniform(256, 0, 1)};
  check(axes, Reference(axes, {widen(x), widen(y)}), on<TypeParam>(x), on<TypeParam>(y));

  const HistogramOn<TypeParam, double> weighted(this->exec, "weighted", {axes[1]}, options);
  EXPECT_THROW(fill_by_any_strategy(this->exec, weighted, on<TypeParam>(y), ones), ValueError);
}

TYPED_TEST(Strategies, SumsBeyondTheCacheTakeSeveralPasses) {
  const auto device =
      detail::runs_on_host<TypeParam> ? gpu_on_host() : detail::limits_of(this->exec);
  const auto bins = static_cast<std::int64_t>(device.cache_bytes / 8);
  const Doubles samples = mixed_samples(bins + 1001, 14);
  const Doubles weights = exact_weights(samples.size(), 15);
  const Axis axis = Axis::uniform(bins, 0, 1);
  const HistogramOn<TypeParam, double> kept(this->exec, "passes", {axis},
                                            {.strategy = Strategy::team_cache});
  ASSERT_GT(choose_policy(device, kept.impl_state().problem(std::ssize(samples))).passes, 1);
  fill_by_any_strategy(this->exec, kept, on<TypeParam>(samples), on<TypeParam>(weights));
  const Reference expected({axis}, {widen(samples)});
  EXPECT_TRUE(read(kept.values()) ==
              expected.sums<double>([&](std::size_t i) { return weights[i]; }));
  EXPECT_EQ(kept.tallies(this->exec), expected.tallies);
}

TYPED_TEST(Strategies, EachFillMayReachAnotherRangeOfALargeHistogram) {
  const Axis axis = Axis::uniform(40'000, 0, 1);
  const HistogramOn<TypeParam, Complex> kept(this->exec, "ranges", {axis}, {.squares = true});
  std::vector<Wide> all;
  for (const auto& [from, to] : {std::pair{0.0, 1.0}, {0.6, 0.4}, {0.9, 1.5}, {2, 3}, {-1, 0.1}}) {
    Doubles samples(200'000);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      samples[i] = std::lerp(from, to, static_cast<double>(i) / 200'000);
    }
    kept.fill(this->exec, on<TypeParam>(samples),
              on<TypeParam>(std::vector(200'000, Complex(1, 2))));
    all.insert(all.end(), samples.begin(), samples.end());
  }
  const Reference expected({axis}, {all});
  const auto of = [&](Complex each) {
    return expected.sums<Complex>([=](std::size_t) { return each; });
  };
  EXPECT_TRUE(read(kept.values()) == of({1, 2}));
  EXPECT_TRUE(read(kept.squares()) == of({1, 4}));
  EXPECT_EQ(kept.tallies(this->exec), expected.tallies);
}

TYPED_TEST(Strategies, ALongColumnThatStartsOffItsAlignment) {
  std::vector<std::uint8_t> all((1 << 25) + 100);
  Counts expected(4);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = static_cast<std::uint8_t>(i < 20 ? 3 : i % 3);
    if (i >= 5) expected[all[i]] += all[i - 5];
  }
  const auto memory = on<TypeParam>(all);
  const auto from = [&](std::size_t first) {
    return Kokkos::subview(memory, std::pair(first, first + all.size() - 5));
  };
  const HistogramOn<TypeParam, std::int64_t> kept(this->exec, "long", {Axis::uniform(4, 0, 4)});
  kept.fill(this->exec, from(5), from(0));
  EXPECT_EQ(read(kept.values()), expected);
}

TYPED_TEST(Strategies, ByteCountersSpill) {
  Doubles samples(size);
  for (std::size_t i = 0; i < size; ++i) samples[i] = static_cast<double>(i % 7) / 5;
  const Axis axis = Axis::uniform(150'000, 0, 1);
  const Reference expected({axis}, {widen(samples)});
  const Counts twice = expected.sums<std::int64_t>([](std::size_t) { return 2; });
  const auto check = [&](const auto& kept) { EXPECT_EQ(read(kept.values()), twice); };
  fill_each_way<TypeParam, std::int64_t>({axis}, {}, expected.tallies, check,
                                         on<TypeParam>(samples));
}

TYPED_TEST(Strategies, RealWeights) {
  const Doubles wide = mixed_samples(size, 2);
  const std::vector<float> samples(wide.begin(), wide.end());
  const Doubles weights = exact_weights(size, 3);
  const auto x = on<TypeParam>(samples);
  const auto w = on<TypeParam>(std::vector<float>(weights.begin(), weights.end()));
  for (const Axis& axis : single_axes()) {
    const Reference expected({axis}, {widen(samples)});
    const Doubles twice = expected.sums<double>([&](std::size_t i) { return 2 * weights[i]; });
    const auto check = [&](const auto& kept) { EXPECT_EQ(read(kept.values_with_flow()), twice); };
    fill_each_way<TypeParam, double>({axis}, {}, expected.tallies, check, x, w);
    if (axis.bins() > 3000) continue;
    const auto round = [&](const auto& kept) { check(kept.rounded(this->exec)); };
    fill_each_way<TypeParam, Reproducible>({axis}, {}, expected.tallies, round, x, w);
  }
}

TYPED_TEST(Strategies, IntegerWeightsUseAllSixtyFourBits) {
  const Doubles samples = mixed_samples(size, 4);
  std::mt19937_64 random(5);
  Counts weights(size);
  for (std::int64_t& weight : weights)
    weight = static_cast<std::int64_t>(random()) >> (16 + random() % 48);
  for (const Axis& axis : single_axes()) {
    const Reference expected({axis}, {widen(samples)});
    const Counts twice = expected.sums<std::int64_t>([&](std::size_t i) { return 2 * weights[i]; });
    const auto check = [&](const auto& kept) { EXPECT_EQ(read(kept.values_with_flow()), twice); };
    fill_each_way<TypeParam, std::int64_t>({axis}, {}, expected.tallies, check,
                                           on<TypeParam>(samples), on<TypeParam>(weights));
  }
}

TYPED_TEST(Strategies, SeveralComplexWeightsWithSquaresOnMixedAxes) {
  const Doubles x = mixed_samples(size, 6);
  Doubles y = mixed_samples(size, 7);
  std::ranges::reverse(y);
  std::vector<std::int16_t> z(size);
  std::vector<Complex> first(size);
  const Doubles second = exact_weights(size, 8);
  for (std::size_t i = 0; i < size; ++i) {
    z[i] = static_cast<std::int16_t>(i / 700 % 5);
    first[i] = Complex(second[size - 1 - i], static_cast<double>(i % 9));
  }
  for (const int bins : {4, 700}) {
    const std::vector axes{Axis::uniform(bins, 0, 1), Axis::log(3, 0.1, 1, {Outside::flow}),
                           Axis::from_edges({0, 1, 3})};
    const Reference expected(axes, {widen(x), widen(y), widen(z)});
    const auto twice = [&](const auto& weight) {
      return expected.sums<Complex>([&](std::size_t i) { return 2.0 * Complex(weight(i)); });
    };
    const auto check = [&](const auto& kept) {
      EXPECT_EQ(read(kept.values_with_flow(0)), twice([&](std::size_t i) { return first[i]; }));
      EXPECT_EQ(read(kept.values_with_flow(1)), twice([&](std::size_t i) { return second[i]; }));
      EXPECT_EQ(read(kept.values_with_flow(2)), twice([](std::size_t) { return 1.0; }));
      EXPECT_EQ(read(kept.squares_with_flow(0)), twice([&](std::size_t i) {
                  return Complex(first[i].real() * first[i].real(),
                                 first[i].imag() * first[i].imag());
                }));
      EXPECT_EQ(read(kept.squares_with_flow(1)),
                twice([&](std::size_t i) { return second[i] * second[i]; }));
    };
    fill_each_way<TypeParam, Complex>(axes, {.weights = 3, .squares = true}, expected.tallies,
                                      check, on<TypeParam>(x), on<TypeParam>(y), on<TypeParam>(z),
                                      on<TypeParam>(first), on<TypeParam>(second), ones);
  }
}

TYPED_TEST(Strategies, EightAxesFromOneViewInEitherLayout) {
  using Memory = typename TypeParam::memory_space;
  constexpr std::size_t points = 3001;
  std::mt19937_64 random(9);
  Doubles all(8 * points);
  for (double& x : all) x = random() % 100 == 0 ? nan : static_cast<double>(random() % 103) / 100;
  const auto memory = on<TypeParam>(all);
  const std::vector axes(8, Axis::uniform(2, 0, 1));
  const auto check_layout = [&](const auto& view) {
    std::vector columns(8, std::vector<Wide>(points));
    for (std::size_t d = 0; d < 8; ++d) {
      for (std::size_t i = 0; i < points; ++i)
        columns[d][i] = all[i * view.stride(0) + d * view.stride(1)];
    }
    const Reference expected(axes, columns);
    const Counts twice = expected.sums<std::int64_t>([](std::size_t) { return 2; });
    const auto check = [&](const auto& kept) { EXPECT_EQ(read(kept.values()), twice); };
    fill_each_way<TypeParam, std::int64_t>(axes, {}, expected.tallies, check, view);
    EXPECT_EQ(read(HistogramOn<TypeParam, std::int64_t, 8>(this->exec, "eight", axes).values()),
              Counts(256));
  };
  check_layout(Kokkos::View<const double**, Kokkos::LayoutRight, Memory>(memory.data(), points, 8));
  check_layout(Kokkos::View<const double**, Kokkos::LayoutLeft, Memory>(memory.data(), points, 8));
}

TYPED_TEST(Strategies, AnyLengthAndAlignment) {
  const Doubles wide = mixed_samples(9000, 10);
  const std::vector<float> all(wide.begin(), wide.end());
  const auto memory = on<TypeParam>(all);
  const Axis axis = Axis::uniform(10, 0, 1);
  for (const int length : {0, 1, 3, 4, 9, 255, 256, 257, 4095, 4097, 8191}) {
    const int begin = length % 4;
    const Reference expected(
        {axis}, {widen(std::vector(all.begin() + begin, all.begin() + begin + length))});
    const Counts twice = expected.sums<std::int64_t>([](std::size_t) { return 2; });
    const auto check = [&](const auto& kept) { EXPECT_EQ(read(kept.values()), twice); };
    fill_each_way<TypeParam, std::int64_t>(
        {axis}, {}, expected.tallies, check,
        Kokkos::subview(memory, std::pair(begin, begin + length)));
  }
}

TYPED_TEST(Strategies, TheAutomaticChoiceOnLargeInputs) {
  const Doubles samples = mixed_samples(3'000'001, 11);
  const Doubles weights = exact_weights(samples.size(), 12);
  const auto x = on<TypeParam>(samples);
  const auto w = on<TypeParam>(weights);
  for (const Axis& axis :
       {Axis::uniform(40, 0, 1), Axis::log(900, 0.01, 1), Axis::uniform(200'000, 0, 1)}) {
    const Reference expected({axis}, {widen(samples)});
    EXPECT_EQ(read(histogram(this->exec, x, axis).values()), expected.counts());
    EXPECT_EQ(read(histogram(this->exec, x, axis, w).values()),
              expected.sums<double>([&](std::size_t i) { return weights[i]; }));
  }
}

TYPED_TEST(Strategies, AWeightThatIsNoNumberSpoilsOnlyItsBin) {
  Doubles samples(size, 0.5);
  Doubles weights(size, 1);
  for (const auto& [i, x, w] :
       {std::tuple{7, 0.0, nan}, {8, 1.0, inf}, {9, 2.0, nan}, {10, nan, inf}}) {
    samples[i] = x;
    weights[i] = w;
  }
  for (const int bins : {3, 3001}) {
    const auto check = [&](const auto& kept) {
      const Doubles sums = read(kept.values());
      EXPECT_TRUE(std::isnan(sums[0]));
      EXPECT_EQ((Doubles{sums[bins / 2], sums.back()}), (Doubles{2.0 * (size - 4), inf}));
      EXPECT_EQ(std::ranges::count(sums, 0), bins - 3);
    };
    fill_each_way<TypeParam, double>({Axis::uniform(bins, 0, 1)}, {}, {1, 1}, check,
                                     on<TypeParam>(samples), on<TypeParam>(weights));
  }
}

}  // namespace
}  // namespace facet::test
