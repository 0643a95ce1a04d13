#include "histogram/reference.hpp"

#include <list>
#include <string>

namespace facet::test {
namespace {

constexpr double greatest = std::numeric_limits<double>::max();

TEST(Axis, UniformEdgesAreThoseOfLinspace) {
  // numpy.linspace(0.1, 0.7, 7)
  EXPECT_EQ(Axis::uniform(6, 0.1, 0.7).edges(), (Doubles{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}));
  EXPECT_EQ(Axis::uniform(28, 0, 36).edge(21), 27.000000000000004);
  EXPECT_EQ(Axis::uniform(10, 0, 1).edge(3), 0.30000000000000004);
}

TEST(Axis, AnOverflowingWidthGivesTwiceTheEdgesOfTheHalvedRange) {
  Doubles halved = Axis::uniform(7, -greatest / 2, greatest / 4).edges();
  for (double& edge : halved) edge *= 2;
  EXPECT_EQ(Axis::uniform(7, -greatest, greatest / 2).edges(), halved);
}

TEST(Axis, LogEdgesHaveExactEndsAndEitherSign) {
  EXPECT_EQ(Axis::log(3, 1, 1000).edges(), (Doubles{1, 10, 100, 1000}));
  EXPECT_EQ(Axis::log(2, -100, -1).edges(), (Doubles{-100, -10, -1}));
  const Axis axis = Axis::log(2, 0.3, 2.7);
  EXPECT_THAT(axis.edges(), testing::ElementsAre(0.3, testing::DoubleEq(0.9), 2.7));
}

TEST(Axis, LogEdgesThatAreRoundNumbersAreTheirLiterals) {
  const detail::DefaultFloatMode mode;  // Some of the ends are subnormal.
  const auto literal = [](const std::string& digits, int exponent) {
    return std::strtod((digits + "e" + std::to_string(exponent)).c_str(), nullptr);
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const int steps = 1 + static_cast<int>(random() % 40);
    const int parts = 1 + static_cast<int>(random() % 7);
    const int decade = static_cast<int>(random() % 580) - 320;
    const int octave = static_cast<int>(random() % 2050) - 1074;
    const std::string digits = trial % 2 == 0 ? "1" : std::to_string(random() % 999 + 1);
    const Axis tens =
        Axis::log(steps * parts, literal(digits, decade), literal(digits, decade + steps));
    const Axis twos = Axis::log(steps, -std::ldexp(1.0, octave + steps), -std::ldexp(1.0, octave));
    for (int i = 0; i <= steps; ++i) {
      ASSERT_EQ(tens.edge(i * parts), literal(digits, decade + i)) << tens.describe();
      ASSERT_EQ(twos.edge(steps - i), -std::ldexp(1.0, octave + i)) << twos.describe();
    }
  }
  EXPECT_EQ(Axis::log(8, 1e18, 1e26).edge(5), 1e23);
  EXPECT_EQ(Axis::log(800'000, 1e18, 1e26).edge(500'000), 1e23);
  EXPECT_EQ(Axis::log(4, 0.1, 8.1).edges(), (Doubles{0.1, 0.3, 0.9, 2.7, 8.1}));
  EXPECT_EQ(Axis::log(3, 8, 27).edges(), (Doubles{8, 12, 18, 27}));
  EXPECT_EQ(Axis::log(2, 1, 2).edge(1), std::sqrt(2.0));
}

TEST(Axis, StoredLogEdgesStayExactAndLogarithmic) {
  const Doubles stored{1, 2, 4.000000000000001, 7.999999999999999, 16};
  const Axis axis = Axis::from_edges(stored).impl_as_kind(AxisKind::log);
  EXPECT_EQ(axis.kind(), AxisKind::log);
  EXPECT_EQ(axis.edges(), stored);
  EXPECT_NE(axis, Axis::log(4, 1, 16));
  EXPECT_NE(axis.describe(), Axis::log(4, 1, 16).describe());
  EXPECT_EQ(axis.coarsened(2).edges(), (Doubles{1, stored[2], 16}));
  EXPECT_EQ(Axis::from_edges({1.0, 5.0, 16.0}).impl_as_kind(AxisKind::log).kind(), AxisKind::edges);
  const auto samples = on<Kokkos::DefaultExecutionSpace>({4, stored[3]});
  EXPECT_EQ(read(histogram(Kokkos::DefaultExecutionSpace(), samples, axis).values()),
            (Counts{0, 1, 0, 1}));
}

TEST(Axis, IntegerEndsAreNotRounded) {
  constexpr std::int64_t far = 1'700'000'000'000'000'000;
  EXPECT_EQ(Axis::uniform(3, far + 100, far + 900).edges<std::int64_t>(),
            (Counts{far + 100, far + 367, far + 634, far + 900}));
  EXPECT_EQ(Axis::uniform(2, -far - 3, 1.0).edges<std::int64_t>(),
            (Counts{-far - 3, -far / 2 - 1, 1}));
  EXPECT_EQ(Axis::uniform(2, 0, ~0ULL).edges<std::uint64_t>(),
            (std::vector<std::uint64_t>{0, 1ULL << 63U, ~0ULL}));
  EXPECT_EQ(Axis::uniform(8, far, far + 256).edge<std::int64_t>(1), far + 32);
  EXPECT_EQ(Axis::uniform(2, std::int64_t{0}, far).kind(), AxisKind::uniform);
  EXPECT_THAT([] { Axis::uniform(2, far + 2, far + 1); },
              throws<AxisError>("002, 1700000000000000001] is reversed"));
  EXPECT_THAT([] { Axis::uniform(9, far + 1, far + 9); }, throws<AxisError>("too narrow"));
  EXPECT_THAT([] { Axis::uniform(2, 0.5, far + 1); }, throws<AxisError>("write real numbers"));
  EXPECT_THAT([] { Axis::uniform(2, -1, ~0ULL); }, throws<AxisError>("write real numbers"));
  EXPECT_THAT([] { Axis::log(2, 1, far + 1); }, throws<AxisError>("write real numbers"));
}

TEST(Axis, ALongDoubleKeepsItsSideOfAWideIntegerEdge) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  constexpr std::int64_t edge = (std::int64_t{1} << 60) + 255;
  const auto exact = static_cast<Wide>(edge);
  const auto samples =
      on<Host, Wide>({std::nextafter(exact, 0.0L), exact, std::nextafter(exact, 2 * exact)});
  EXPECT_EQ(read(digitize(Host(), samples, Counts{edge})), (Counts{0, 1, 1}));
  EXPECT_EQ(read(digitize(Host(), samples, Counts{edge}, Side::right)), (Counts{0, 0, 1}));
}

TEST(Axis, EdgesComeFromAnyRangeAndKeepTheirType) {
  EXPECT_EQ(Axis::from_edges(std::list{1.5F, 2.0F}).edges(), (Doubles{1.5, 2}));
  EXPECT_EQ(Axis::from_edges({0, 0.5, 2}).edge_type(), ElementType::f64);
  const std::vector<std::uint64_t> wide{3, (1ULL << 63U) + 1, ~0ULL};
  EXPECT_EQ(Axis::from_edges(wide).edges<std::uint64_t>(), wide);
  const Counts negative{std::numeric_limits<std::int64_t>::min(), -(1LL << 60) - 1, -1};
  EXPECT_EQ(Axis::from_edges(negative).edges<std::int64_t>(), negative);
  using Complex = Kokkos::complex<double>;
  EXPECT_EQ(Axis::from_edges({Complex(1, -2), Complex(1, 3)}).edge<Complex>(0), Complex(1, -2));
}

TEST(Axis, EqualityIsAboutWhereSamplesGo) {
  const Axis axis = Axis::uniform(2, 0, 4, {.label = "x"});
  EXPECT_EQ(axis, Axis::from_edges({0, 2, 4}));
  EXPECT_NE(axis, Axis::from_edges({0, 1, 4}));
  EXPECT_NE(axis, Axis::uniform(2, 0, 5));
  EXPECT_NE(axis, axis.with({.outside = Outside::clamp}));
  EXPECT_NE(axis, axis.with({.include_upper = false}));
}

TEST(Axis, CoarseningKeepsTheVeryEdges) {
  EXPECT_EQ(Axis::uniform(8, 0, 1).coarsened(4).kind(), AxisKind::uniform);
  for (const Axis& fine : {Axis::uniform(30, 0.1, 0.9), Axis::log(30, 0.1, 0.9)}) {
    const Axis coarse = fine.coarsened(3);
    for (int i = 0; i <= 10; ++i) EXPECT_EQ(coarse.edge(i), fine.edge(3 * i));
    EXPECT_THAT([&] { (void)fine.coarsened(4); }, throws<AxisError>("must divide"));
  }
}

TEST(Axis, BadArgumentsAreNamed) {
  EXPECT_THAT([] { Axis::uniform(0, 0, 1); }, throws<AxisError>("at least 1 bin, not 0"));
  EXPECT_THAT([] { Axis::uniform(2, 3, 1); }, throws<AxisError>("[3, 1] is reversed"));
  EXPECT_THAT([] { Axis::uniform(2, 0, inf); }, throws<AxisError>("not finite"));
  EXPECT_THAT([] { Axis::uniform(2, nan, 1); }, throws<AxisError>("not finite"));
  EXPECT_THAT([] { Axis::uniform(1, 2, 2); }, throws<AxisError>("too narrow"));
  EXPECT_THAT([] { Axis::uniform(3, 1, 1 + 0x1p-51); }, throws<AxisError>("too narrow"));
  EXPECT_THAT([] { Axis::log(3, 1, 1 + 0x1p-51); }, throws<AxisError>("too narrow"));
  EXPECT_THAT([] { Axis::log(4, 0, 1); }, throws<AxisError>("cannot reach zero"));
  EXPECT_THAT([] { Axis::log(4, -1, 1); }, throws<AxisError>("cannot reach zero"));
  EXPECT_THAT([] { Axis::from_edges({1.0}); }, throws<AxisError>("at least 2 edges"));
  EXPECT_THAT([] { Axis::from_edges({1.0, nan}); }, throws<AxisError>("edge 1 is NaN"));
  EXPECT_THAT([] { Axis::from_edges({2ULL, 9ULL, 5ULL}); }, throws<AxisError>("edge 2, 5,"));
  EXPECT_THAT([] { Axis::from_edges({~0ULL, ~0ULL - 1}); },
              throws<AxisError>("18446744073709551614"));
  EXPECT_THAT([] { (void)Axis::uniform(2, 0, 1).edge(3); }, throws<ValueError>("no edge 3"));
}

TEST(Axis, TheLimitOnBinsHoldsFromBothSides) {
  EXPECT_EQ(Axis::uniform(limits::cells, 0, 1).bins(), limits::cells);
  EXPECT_THROW(Axis::uniform(limits::cells + 1, 0, 1), LimitError);
  EXPECT_THROW(Axis::log(std::int64_t{1} << 62, 1, 2), LimitError);
}

FACET_SUITE(AxisOnDevice);

TYPED_TEST(AxisOnDevice, EdgesComeFromAStridedView) {
  const auto all = on<TypeParam>({0, 9, 1, 9, 3, 9});
  const Kokkos::View<const double*, Kokkos::LayoutStride, typename TypeParam::memory_space> edges(
      all.data(), Kokkos::LayoutStride(3, 2));
  EXPECT_EQ(Axis::from_edges(this->exec, edges).edges(), (Doubles{0, 1, 3}));
  EXPECT_EQ(Axis::from_edges(on<TypeParam, int>({-1, 4})).edges(), (Doubles{-1, 4}));
}

}  // namespace
}  // namespace facet::test
