#include "histogram/reference.hpp"

// NumPy's family of single calls.

namespace facet::test {
namespace {

using Complex = Kokkos::complex<double>;

static_assert(std::same_as<SumOf<>, std::int64_t>);
static_assert(std::same_as<SumOf<Kokkos::View<const std::int8_t*>>, std::int64_t>);
static_assert(std::same_as<SumOf<Kokkos::View<Float16*>>, double>);
static_assert(std::same_as<SumOf<Kokkos::View<Kokkos::complex<float>*>>, Complex>);

FACET_SUITE(Functions);

TYPED_TEST(Functions, TheAutomaticRangeIsRoundedOutwardAndIgnoresNaN) {
  const auto range = [&](const auto& samples, const Bins& bins = 1) {
    return histogram_bin_edges(this->exec, on<TypeParam>(samples), bins);
  };
  EXPECT_EQ(range(Doubles{nan, 3, -2, nan}), (Doubles{-2, 3}));
  EXPECT_EQ(range(Doubles{nan}), (Doubles{0, 1}));
  EXPECT_EQ(range(Counts{-(1LL << 60) - 1, (1LL << 60) + 1}),
            (Doubles{-0x1p60 - 256, 0x1p60 + 256}));
  EXPECT_EQ(range(std::vector{Float16(0.25), Float16(nan), Float16(-7)}), (Doubles{-7, 0.25}));
  EXPECT_EQ(range(std::vector<std::uint8_t>{255}), (Doubles{254.5, 255.5}));
  EXPECT_EQ(range(Doubles{1, 100}, {2, {.log = true}}), (Doubles{1, 10, 100}));
  EXPECT_EQ(range(Doubles{-4}, {1, {.log = true}}), (Doubles{-8, -2}));
  EXPECT_EQ(range(Doubles{0, 1}, {1, {.axis = {.include_upper = false}}}),
            (Doubles{0, 1 + 0x1p-52}));
  for (const std::size_t place : {0, 31, 70'000, 100'002}) {
    std::vector<float> many(100'003, 1);
    many[place] = 2;
    many[(place + 50'000) % many.size()] = -1;
    many[1] = static_cast<float>(nan);
    EXPECT_EQ(range(many), (Doubles{-1, 2}));
  }
}

TYPED_TEST(Functions, RulesChooseAsManyBinsAsNumPy) {
  Doubles reals;
  std::vector<int> integers;
  for (int i = 0; i < 1000; ++i) {
    reals.push_back(std::pow(i * 37 % 101, 2) / 7 + i / 3.0);
    integers.push_back(i * i % 7);
  }
  const auto bins = [&](const auto& samples, BinOptions options = {}) {
    Counts all;
    for (const char* name : {"auto", "fd", "doane", "scott", "stone", "rice", "sturges", "sqrt"}) {
      all.push_back(
          choose_axis(this->exec, on<TypeParam>(samples), {bin_rule(name), options}).bins());
    }
    return all;
  };
  EXPECT_EQ(bins(reals), (Counts{13, 13, 15, 12, 14, 20, 11, 32}));
  EXPECT_EQ(bins(reals, {.range = Range{100, 900}}), (Counts{11, 11, 13, 10, 11, 18, 11, 26}));
  EXPECT_EQ(bins(integers), Counts(8, 4));
  EXPECT_EQ(bins(Doubles{}), Counts(8, 1));
  EXPECT_EQ(bins(Doubles{3, 3, nan}), Counts(8, 1));
  // Scaling by a power of two changes no rule, even where squares would overflow.
  for (double& x : reals) x *= 0x1p900;
  EXPECT_EQ(bins(reals), (Counts{13, 13, 15, 12, 14, 20, 11, 32}));
  EXPECT_THAT([] { bin_rule("Scott"); }, throws<ValueError>("doane, scott"));
  EXPECT_THROW(bins(reals, {.log = true}), AxisError);
}

TYPED_TEST(Functions, PointsOfSeveralCoordinates) {
  const auto& exec = this->exec;
  const auto memory = on<TypeParam>({0, 0, 1, 4, 1, 1});
  const Kokkos::View<double**, Kokkos::LayoutRight, typename TypeParam::memory_space> points(
      memory.data(), 3, 2);
  const auto weights = on<TypeParam, Complex>({{1, 2}, {3, 4}, {5, 6}});
  const auto fixed = histogramdd(exec, points, {2, Axis::from_edges({0, 2, 4})}, weights);
  static_assert(decltype(fixed.values())::rank() == 2);
  EXPECT_EQ(read(fixed.values()), (std::vector<Complex>{{1, 2}, {0, 0}, {5, 6}, {3, 4}}));
  EXPECT_EQ(read(histogramdd(exec, points, std::vector<Bins>{1, 2}).values()), (Counts{2, 1}));
  EXPECT_THAT([&] { (void)histogramdd(exec, points, {3}); }, throws<ShapeError>("2 coordinates"));

  const Kokkos::View<float**, Kokkos::LayoutLeft, typename TypeParam::memory_space> out("out", 2,
                                                                                        2);
  histogramdd_into(exec, out, points, {2, 2});
  histogram2d_into(exec, out, on<TypeParam>({0, 1}), on<TypeParam>({1, 0}), 2, 2,
                   on<TypeParam>({10, 20}));
  EXPECT_EQ(read(out), (std::vector<float>{1, 21, 10, 1}));
}

template <class Exec, class Sample, class... Results>
void add_into_each() {
  const auto samples = on<Exec, Sample>({Sample(0), Sample(1), Sample(1)});
  const Axis axis = Axis::from_edges({Sample(0), Sample(1), Sample(2)});
  const auto check = [&]<class Result>(Result) {
    const auto out = on<Exec, Result>({Result(5), Result(7)});
    histogram_into(Exec{}, out, samples, axis);
    EXPECT_EQ(read(out), (std::vector{Result(6), Result(9)}));
    EXPECT_THAT(histogram_types(),
                testing::Contains(std::pair(element_type_of<Sample>, element_type_of<Result>)));
  };
  (check(Results{}), ...);
}

TYPED_TEST(Functions, EachPairOfSampleAndResultType) {
  using Single = Kokkos::complex<float>;
  add_into_each<TypeParam, std::uint64_t, std::int64_t, float, double, Single, Complex>();
  add_into_each<TypeParam, std::int64_t, std::int64_t, float, double, Single, Complex>();
  add_into_each<TypeParam, float, std::int64_t, float, Single>();
  add_into_each<TypeParam, double, std::int64_t, double, Complex>();
  add_into_each<TypeParam, Single, std::int64_t, float>();
  add_into_each<TypeParam, Complex, std::int64_t, double>();
}

TYPED_TEST(Functions, ANarrowResultIsRoundedOnceAndABadOutputIsLeftAlone) {
  const auto& exec = this->exec;
  const auto out = on<TypeParam, float>({0, 3});
  const Axis axis = Axis::uniform(2, 0, 2);
  histogram_into(exec, out, on<TypeParam>({0, 0, 0}), axis, on<TypeParam, float>({0x1p24F, 1, 1}));
  histogram_into(exec, out, on<TypeParam>({}), axis);
  EXPECT_THAT([&] { histogram_into(exec, out, on<TypeParam>({0}), 3); },
              throws<ShapeError>("(2), but the histogram has (3)"));
  EXPECT_THROW(histogram_into(exec, out, out, axis), OverlapError);
  EXPECT_EQ(read(out), (std::vector{0x1p24F + 2, 3.0F}));
}

TYPED_TEST(Functions, Bincount) {
  const auto& exec = this->exec;
  const auto values = on<TypeParam, std::int8_t>({3, 0, 3});
  EXPECT_EQ(read(bincount(exec, values, 6)), (Counts{1, 0, 0, 2, 0, 0}));
  EXPECT_EQ(read(bincount(exec, values, on<TypeParam>({0.5, 1, 2}))), (Doubles{1, 0, 0, 2.5}));
  EXPECT_EQ(read(bincount(exec, on<TypeParam, int>({}))), Counts{});
  EXPECT_THAT([&] { (void)bincount(exec, on<TypeParam>(Counts{1, -2})); },
              throws<ValueError>("-2"));
  EXPECT_THROW((void)bincount(exec, values, -1), ValueError);
  EXPECT_THROW((void)bincount(exec, on<TypeParam>(Counts{limits::cells})), LimitError);
  const auto out = on<TypeParam>({1, 1, 1, 1, 1});
  bincount_into(exec, out, values);
  EXPECT_THROW(bincount_into(exec, out, on<TypeParam>(Counts{5})), ShapeError);
  EXPECT_EQ(read(out), (Doubles{2, 1, 1, 3, 1}));

  std::mt19937_64 random(1);
  for (const std::size_t length : {7, 5000, 300'000}) {
    Counts many(200'001);
    for (std::int64_t& value : many) value = static_cast<std::int64_t>(random() % length);
    Counts expected(std::ranges::max(many) + 1);
    for (const std::int64_t value : many) ++expected[value];
    EXPECT_EQ(read(bincount(exec, on<TypeParam>(many))), expected);
  }
}

template <class Exec, class Sample, class Edge>
void check_digitize(const std::vector<Sample>& samples, std::vector<Edge> edges) {
  for (const bool falling : {false, true}) {
    if (falling && (edges.empty() || edges.front() == edges.back())) continue;
    if (falling) std::ranges::reverse(edges);
    for (const Side side : {Side::left, Side::right}) {
      Counts expected;
      for (const Wide x : widen(samples)) {
        const auto passed = std::ranges::count_if(widen(edges), [&](Wide edge) {
          return std::isnan(x) || (side == Side::left ? edge <= x : edge < x);
        });
        expected.push_back(falling ? std::ssize(edges) - passed : passed);
      }
      EXPECT_EQ(read(digitize(Exec{}, on<Exec>(samples), edges, side)), expected);
    }
  }
}

TYPED_TEST(Functions, Digitize) {
  const Doubles samples = mixed_samples(4501, 1);
  const std::vector<float> singles(samples.begin(), samples.end());
  for (const Doubles& edges : {Doubles{}, {0.5}, {inf}, {0, 0.3, 0.3, 1}, {-inf, 0.7, inf}}) {
    check_digitize<TypeParam>(samples, edges);
    check_digitize<TypeParam>(singles, edges);
    check_digitize<TypeParam>(std::vector{-1, 0, 1, 2}, edges);
  }
  constexpr std::int64_t big = std::int64_t{1} << 53;
  const Counts wide{-big - 1, -big, 1 - big, big - 1, big, big + 1, big + 2, big + 3};
  check_digitize<TypeParam>(wide, wide);
  check_digitize<TypeParam>(wide, Doubles{-0x1p53, 0x1p53, 0x1p53 + 2});
  check_digitize<TypeParam>(Doubles{-0x1p53, 0x1p53, 0x1p53 + 2}, wide);

  const auto out = on<TypeParam>(Counts(4502, -1));
  const auto unaligned = Kokkos::subview(out, std::pair(1, 4502));
  digitize_into(this->exec, unaligned, on<TypeParam>(samples), {0.5});
  EXPECT_EQ(read(unaligned), read(digitize(this->exec, on<TypeParam>(samples), {0.5})));
  EXPECT_THROW(digitize_into(this->exec, out, on<TypeParam>(samples), {0.5}), ShapeError);
  EXPECT_THROW(digitize_into(this->exec, out, out, {0.5}), OverlapError);
  EXPECT_EQ(read(out)[0], -1);

  const auto x = on<TypeParam>({1.5});
  EXPECT_EQ(read(digitize(this->exec, x, on<TypeParam>({0, 1, 2}))), Counts{2});
  EXPECT_THAT(([&] { (void)digitize(this->exec, x, {0, 2, 1}); }), throws<AxisError>("edge 2"));
  EXPECT_THROW((void)digitize(this->exec, x, {0, nan}), AxisError);
}

}  // namespace
}  // namespace facet::test
