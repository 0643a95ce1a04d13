#include "histogram/reference.hpp"

#include <numeric>

// Inputs that broke other libraries.

namespace facet::test {
namespace {

FACET_SUITE(KnownFaults);

template <class Exec, class T = double>
Counts counts(const std::vector<T>& samples, const Bins& bins) {
  return read(histogram(Exec{}, on<Exec>(samples), bins).values());
}

TYPED_TEST(KnownFaults, ASampleJustBelowARoundedEdge) {
  EXPECT_EQ(counts<TypeParam>({27}, Axis::uniform(28, 0, 36))[20], 1);
  EXPECT_EQ(counts<TypeParam>({-1e-18}, Axis::uniform(4, -2, 0)), (Counts{0, 0, 0, 1}));
}

TYPED_TEST(KnownFaults, WholeNumbersOnWholeEdges) {
  Doubles samples(22);
  std::iota(samples.begin(), samples.end(), 0);
  EXPECT_EQ(counts<TypeParam>(samples, Axis::uniform(22, 0, 22)), Counts(22, 1));
  EXPECT_EQ((counts<TypeParam, std::int8_t>({-100, -3, 0, 99}, Axis::uniform(4, -100, 100))),
            Counts(4, 1));
}

TYPED_TEST(KnownFaults, RoundNumbersOnLogEdges) {
  EXPECT_EQ(
      counts<TypeParam>({1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}, Axis::log(10, 1, 1024)),
      (Counts{1, 1, 1, 1, 1, 1, 1, 1, 1, 2}));
  EXPECT_EQ(counts<TypeParam>({1e23}, Axis::log(8, 1e18, 1e26))[5], 1);
}

TYPED_TEST(KnownFaults, TimesInNanoseconds) {
  Counts times(1000);
  std::iota(times.begin(), times.end(), 1'700'000'000'000'000'000);
  EXPECT_EQ(counts<TypeParam>(times, Axis::uniform(2, times[100], times[900])), (Counts{400, 401}));
  EXPECT_EQ(counts<TypeParam>(times, 10), Counts(10, 100));
  EXPECT_EQ(counts<TypeParam>(times, {10, {.axis = {.include_upper = false}}}), Counts(10, 100));
  EXPECT_THAT([&] { (void)histogram_bin_edges(this->exec, on<TypeParam>(times)); },
              throws<AxisError>("call choose_axis"));
}

TYPED_TEST(KnownFaults, APointJustPastTheLastEdge) {
  const Axis axis = Axis::from_edges({0, 1, 2});
  const auto result = histogram2d(this->exec, on<TypeParam>({2, 2.0000001, 0.5}),
                                  on<TypeParam>({2, 1, 0.5}), axis, axis);
  EXPECT_EQ(read(result.values()), (Counts{1, 0, 0, 1}));
}

TYPED_TEST(KnownFaults, AHugeWeightLeavesOtherBinsAlone) {
  const auto result = histogram(this->exec, on<TypeParam>({0.5, 2}), Axis::from_edges({0, 1, 3}),
                                on<TypeParam>({1e20, 1}));
  EXPECT_EQ(read(result.values()), (Doubles{1e20, 1}));
}

TYPED_TEST(KnownFaults, TwentyMillionBins) {
  const Counts all = counts<TypeParam>({0, 7, 19'999'999}, Axis::uniform(20'000'000, 0, 2e7));
  EXPECT_EQ((Counts{all[0], all[7], all.back(), std::reduce(all.begin(), all.end())}),
            (Counts{1, 1, 1, 3}));
}

TYPED_TEST(KnownFaults, MoreSamplesThanAFloatCanCount) {
  EXPECT_EQ(counts<TypeParam>(std::vector((1U << 24U) + 5, 0.25F), Axis::uniform(2, 0, 1)),
            (Counts{16'777'221, 0}));
}

TYPED_TEST(KnownFaults, ConstantData) {
  const auto result = histogram(this->exec, on<TypeParam>({5, 5}), 4);
  EXPECT_EQ(read(result.values()), (Counts{0, 0, 2, 0}));
  EXPECT_EQ(result.axis(), Axis::uniform(4, 4.5, 5.5));
  for (const double value : {1e17, -1e300, std::numeric_limits<double>::max()}) {
    EXPECT_THAT(counts<TypeParam>({value, value}, 4), testing::Contains(2));
  }
  EXPECT_THAT(counts<TypeParam>(Counts(2, (1LL << 62) + 1), 1000), testing::Contains(2));
}

TYPED_TEST(KnownFaults, InfinitiesAndNaN) {
  EXPECT_THAT(([] { counts<TypeParam>({1, inf}, 2); }), throws<AxisError>("give a range"));
  const auto result =
      histogram(this->exec, on<TypeParam>({1, inf, nan, -inf, 3}), Axis::uniform(2, 0, 4));
  EXPECT_EQ(read(result.values()), (Counts{1, 1}));
  EXPECT_EQ(result.tallies(this->exec), (Tallies{2, 1}));
}

TYPED_TEST(KnownFaults, NoSamplesAndAReversedRange) {
  const auto result = histogram(this->exec, on<TypeParam>({}), 2);
  EXPECT_EQ(read(result.values()), (Counts{0, 0}));
  EXPECT_EQ(result.axis(), Axis::uniform(2, 0, 1));
  EXPECT_THROW(counts<TypeParam>({1}, Bins(2, {.range = Range{3, 1}})), AxisError);
}

TYPED_TEST(KnownFaults, AnOutlierUnderARule) {
  const Doubles samples{0, 1, 2, 3, 4, 5, 6, 7, 1e14};
  EXPECT_EQ(counts<TypeParam>(samples, BinRule::automatic), (Counts{8, 0, 0, 0, 0, 1}));
  EXPECT_THAT([&] { counts<TypeParam>(samples, BinRule::fd); }, throws<LimitError>("\"fd\""));
}

TYPED_TEST(KnownFaults, BincountOfWideIntegers) {
  const auto of = [&](auto value) {
    return
        [this, value] { (void)bincount(this->exec, on<TypeParam, decltype(value)>({3, value})); };
  };
  using Limits = std::numeric_limits<std::int64_t>;
  EXPECT_THAT(of(Limits::max()), throws<LimitError>(" 9223372036854775807 "));
  EXPECT_THAT(of(~std::uint64_t{0}), throws<LimitError>(" 18446744073709551615 "));
  EXPECT_THAT(of(Limits::min() + 1), throws<ValueError>(" -9223372036854775807"));
  EXPECT_EQ(read(bincount(this->exec, on<TypeParam, std::uint64_t>({2, 0, 2}))), (Counts{1, 0, 2}));
}

TYPED_TEST(KnownFaults, ResultsAndFillsAreIndependent) {
  const Axis axis = Axis::uniform(2, 0, 2);
  const auto samples = on<TypeParam>({0, 1, 1});
  const auto first = histogram(this->exec, samples, axis).values();
  EXPECT_EQ(counts<TypeParam>({0}, axis), (Counts{1, 0}));
  EXPECT_EQ(read(first), (Counts{1, 2}));
  for (const Strategy strategy : strategies_of<TypeParam>()) {
    const HistogramOn<TypeParam, std::int64_t> kept(this->exec, "twice", {axis},
                                                    {.strategy = strategy});
    fill_by_any_strategy(this->exec, kept, samples);
    fill_by_any_strategy(this->exec, kept, samples);
    EXPECT_EQ(read(kept.values()), (Counts{2, 4}));
  }
}

TYPED_TEST(KnownFaults, CountsPastThirtyTwoBits) {
  const auto one = on<TypeParam, float>({0.3F});
  const std::int64_t size = (std::int64_t{1} << 32) + 5;
  const HistogramOn<TypeParam, std::int64_t> kept(this->exec, "many", {Axis::uniform(2, 0, 1)});
  kept.fill(this->exec,
            Column<typename TypeParam::memory_space>(one.data(), ElementType::f32, size, 0));
  EXPECT_EQ(read(kept.values()), (Counts{size, 0}));
}

}  // namespace
}  // namespace facet::test
