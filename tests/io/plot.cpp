#include <facet/io/plot.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <support/spaces.hpp>
#include <support/traps.hpp>

// The drawings themselves are tested through the program.

namespace facet::io {
namespace {

template <class Exec>
class PlotOf : public testing::Test {};
TYPED_TEST_SUITE(PlotOf, test::Spaces, test::SpaceNames);

TYPED_TEST(PlotOf, SumsLaterAxesAndSetsFlowApart) {
  using Memory = typename TypeParam::memory_space;
  const TypeParam exec;
  const Axis flow = Axis::uniform(2, 0, 2, {Outside::flow});
  const Histogram<Reproducible, 3, Memory> sums(exec, "h", {flow, Axis::uniform(2, 0, 2), flow},
                                                {.weights = 2});
  constexpr double samples[6][5] = {{0, 1, 0, 9, 1},  {0, 1, 7, 9, 2},  {1, 0, 1, 9, 4},
                                    {-1, 0, 0, 9, 8}, {5, 1, 1, 9, 16}, {0, 5, 0, 9, 32}};
  const Kokkos::View<double**, Memory> rows("rows", 6, 5);
  const auto host = Kokkos::create_mirror_view(rows);
  for (int i = 0; i < 30; ++i) host(i / 5, i % 5) = samples[i / 5][i % 5];
  Kokkos::deep_copy(rows, host);
  sums.fill(exec, rows);

  const Plot shown = plot(exec, sums, 1);
  EXPECT_THAT(shown.values, testing::ElementsAre(0, 3, 4, 0));
  EXPECT_THAT(draw_text(shown), testing::EndsWith("total 7, underflow 8, overflow 16, dropped 1, "
                                                  "NaN 0; summed over axis 2\n"));
  EXPECT_THROW((void)plot(exec, sums, 2), ValueError);
}

#ifdef __GLIBC__
TEST(Draw, SetsOffNoTrap) {
  using Limits = std::numeric_limits<double>;
  Plot plot;
  plot.axes = {Axis::from_edges({-Limits::infinity(), 0.0, 1.0, Limits::infinity()})};
  plot.values = {Limits::infinity(), -Limits::infinity(), Limits::max()};
  const test::Traps traps;
  EXPECT_THAT(draw_text(plot), testing::HasSubstr("total nan"));
  EXPECT_THAT(draw_svg(plot), testing::HasSubstr("total nan"));
}
#endif

TEST(Draw, RefusesValuesThatDoNotFitTheAxes) {
  Plot wrong;
  EXPECT_THROW(draw_text(wrong), ShapeError);
  wrong.axes = {Axis::uniform(2, 0, 1)};
  EXPECT_THROW(draw_svg(wrong), ShapeError);
}

}  // namespace
}  // namespace facet::io
