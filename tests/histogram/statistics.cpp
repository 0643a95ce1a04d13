#include "histogram/reference.hpp"

#include <support/traps.hpp>

// Densities, running sums and quantiles.

namespace facet::test {
namespace {

FACET_SUITE(Statistics);

/// Two bins on [0, 2] and two flow bins, with these four sums.
template <class Exec, class Sum, class Weight = Sum>
HistogramOn<Exec, Sum> with_sums(const std::vector<Weight>& sums) {
  const HistogramOn<Exec, Sum> kept(Exec{}, "kept", {Axis::uniform(2, 0, 2, {Outside::flow})});
  const auto samples = on<Exec>({-5, 0.5, 1.5, 5});
  const auto weights = on<Exec>(sums);
  kept.fill(Exec{}, samples, weights);
  Exec{}.fence();
  return kept;
}

TYPED_TEST(Statistics, FlowBinsCount) {
  const auto& exec = this->exec;
  const auto check = [&](const auto& kept) {
    EXPECT_THAT(read(cumulative(exec, kept)), testing::ElementsAre(4, 6));
    EXPECT_EQ(quantiles(exec, kept, {0, 0.25, 0.5, 0.625, 0.75, 0.875, 1}),
              (Doubles{-inf, -inf, 0, 1.5, 2, inf, inf}));
    EXPECT_EQ(read(density(exec, kept)), (Doubles{0, 1}));
  };
  check(with_sums<TypeParam, std::int64_t>({4, 0, 2, 2}));
  check(with_sums<TypeParam, double>({4, 0, 2, 2}));
  check(with_sums<TypeParam, Reproducible, double>({4, 0, 2, 2}));
  EXPECT_EQ(quantiles(exec, with_sums<TypeParam, double>({0, 1, 1, 0}), {0, 1}), (Doubles{0, 2}));
}

TYPED_TEST(Statistics, OnlyTheUnderflowAlongTheAxisCounts) {
  const auto& exec = this->exec;
  const Axis axis = Axis::uniform(2, 0, 2, {Outside::flow});
  const auto kept =
      histogram2d(exec, on<TypeParam>({-1, 0, -1, 1, 9}), on<TypeParam>({0, -1, -1, 1, 1}), axis,
                  axis, on<TypeParam>({1, 10, 100, 1000, 10'000}));
  EXPECT_EQ(read(cumulative(exec, kept, 0)), (Doubles{1, 0, 1, 1000}));
  EXPECT_EQ(read(cumulative(exec, kept, 1)), (Doubles{10, 10, 0, 1000}));
}

TYPED_TEST(Statistics, ARunningSumNeverWrapsAround) {
  constexpr std::int64_t half = std::int64_t{1} << 62;
  const auto& exec = this->exec;
  EXPECT_THROW((void)cumulative(exec, with_sums<TypeParam, std::int64_t>({0, half, half, 0})),
               LimitError);
  EXPECT_THROW((void)cumulative(exec, with_sums<TypeParam, std::uint64_t>({0, ~0ULL, 0, 0})),
               LimitError);
  EXPECT_EQ(read(cumulative(exec, with_sums<TypeParam, std::int64_t>({half, -half, half, half}))),
            (Counts{0, half}));
}

#ifdef __GLIBC__
TYPED_TEST(Statistics, NoneSetsOffATrap) {
  const auto& exec = this->exec;
  const auto empty = with_sums<TypeParam, double>({0, 0, 0, 0});
  const auto huge = with_sums<TypeParam, double>({0, 1e308, 1e308, 0});
  const auto unknown = with_sums<TypeParam, double>({0, inf, -inf, 0});
  const Traps traps;
  EXPECT_TRUE(std::isnan(density(exec, empty)(0)));
  EXPECT_EQ(cumulative(exec, huge)(1), inf);
  EXPECT_THROW((void)quantiles(exec, unknown, {0.5}), ValueError);
  EXPECT_EQ(Axis::log(2, 1e-300, 1e300).edge<float>(2), inf);
}
#endif

#ifdef _OPENMP
TEST(StatisticsOnTheHost, TheyAndEdgesAreReadInsideAnOpenMpRegion) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  Doubles rising(40'000);
  for (std::size_t i = 0; i < rising.size(); ++i) rising[i] = static_cast<double>(i);
  const auto edges = on<Host>(rising);
  std::int64_t total = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  total = cumulative(Host(), histogram(Host(), edges, Axis::from_edges(edges)))(39'998);
  EXPECT_EQ(total, 40'000);
}
#endif

}  // namespace
}  // namespace facet::test
