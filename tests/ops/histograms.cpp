#include <cmath>
#include <complex>
#include <cstdint>
#include <vector>

#include "support.hpp"

namespace facet::test {
namespace {

using enum ElementType;
using Counts = std::vector<std::int64_t>;

FACET_SUITE_ON_SPACES(HistogramOperations);

Counts counts_of(const Array& array) { return array.to_vector<std::int64_t>(); }

TEST_P(HistogramOperations, CountAnyLayoutOfAnyType) {
  const Array all = random<std::int8_t>({40, 30});
  const Binning tens{{Axis::uniform(10, 0, 100)}};
  for (const ElementType type : (types::any - types::complex - boolean).list()) {
    const Array cast = context.call("cast", {all}, {.attribute = type}).array();
    for (const auto part : {+[](const Array& a) { return a.transposed(); },
                            +[](const Array& a) { return a.at(1, 3); },
                            +[](const Array& a) { return a.slice(1, 20, 2, -3); },
                            +[](const Array& a) { return a.slice(0, 0, 0); }}) {
      Counts expected(10);
      for (const std::int8_t x : part(all).to_vector<std::int8_t>()) ++expected[x / 10];
      EXPECT_EQ(counts_of(context.call("histogram", {part(cast)}, {.attribute = tens}).array()),
                expected);
    }
  }
}

TEST_P(HistogramOperations, GiveSumsAxesAndTallies) {
  const Array x = array({0.5, 2.0, 7.0, std::nan(""), 2.5});
  const Result result = context.call("histogram", {x, array({1.F, 2.F, 4.F, 8.F, 16.F})},
                                     {.attribute = Binning{{{3, {.range = Range{0, 3}}}}}});
  EXPECT_THAT(result.array().to_vector<double>(), ElementsAre(1, 0, 18));
  const AnyHistogram histogram(result.outputs[1]);
  EXPECT_EQ(histogram.axes()[0], Axis::uniform(3, 0, 3));
  EXPECT_EQ(histogram.tallies(), (Tallies{1, 1}));
  EXPECT_EQ(histogram.to_host<double>().values()(2), 18);
  EXPECT_EQ(histogram.to_host<double>().tallies(Host()), (Tallies{1, 1}));
  EXPECT_THROW((void)histogram.to_host<std::int64_t>(), TypeError);

  EXPECT_EQ(context.call("histogram", {x}).array().shape(), Shape{10});
  EXPECT_THAT(
      context.call("histogram", {x}, {.attribute = Binning{{2}, f32}}).array().to_vector<float>(),
      ElementsAre(3, 1));
  EXPECT_THAT(context.call("histogram_bin_edges", {x}, {.attribute = Binning{{2}}})
                  .array()
                  .to_vector<double>(),
              ElementsAre(0.5, 3.75, 7));
  EXPECT_THROW(context.call("histogram", {x, x}, {.attribute = Binning{{2}, i64}}), TypeError);
  EXPECT_THROW(context.call("histogram", {x, array({1})}), ShapeError);
  EXPECT_THROW(context.call("histogram", {x}, {.attribute = Binning{{2, 2}}}), ShapeError);
  EXPECT_THAT([&] { context.call("histogram", {x}, {.attribute = 2}); },
              throws_with<TypeError>("facet::Binning"));
}

TEST_P(HistogramOperations, HaveSeveralAxes) {
  const Array points = array({0, 0, 1, 2, 1, 2, 5, 1}).reshaped({4, 2});
  const Binning binning{{Axis::uniform(2, 0, 2, {Outside::flow}), Axis::uniform(3, 0, 3)}};
  const Array grid = context.call("histogramdd", {points}, {.attribute = binning}).array();
  EXPECT_EQ(grid.shape(), (Shape{2, 3}));
  EXPECT_THAT(counts_of(grid), ElementsAre(1, 0, 0, 0, 0, 2));

  using Z = std::complex<double>;
  const Array weights = array({Z(1, 1), Z(2, 0), Z(0, 4), Z(8, 8)});
  EXPECT_THAT(
      context
          .call("histogram2d", {points.at(1, 0), points.at(1, 1), weights}, {.attribute = binning})
          .array()
          .to_vector<Z>(),
      ElementsAre(Z(1, 1), Z(), Z(), Z(), Z(), Z(2, 4)));
  EXPECT_THROW(context.call("histogramdd", {points.at(1, 0)}), ShapeError);
  EXPECT_THROW(context.call("histogramdd", {random<int>({1, 9})}), LimitError);
}

TEST_P(HistogramOperations, AddIntoTheCallersOutput) {
  const Array x = array({0, 1, 1});
  const Array sums = array({10.0, -1.0, 20.0, -1.0});
  const CallOptions into{.outputs = {sums.slice(0, 0, 4, 2)},
                         .attribute = Binning{{Axis::uniform(2, 0, 2)}}};
  context.call("histogram", {x}, into);
  context.call("histogram", {x.slice(0, 0, 0)}, into);
  context.call("bincount", {x}, {.outputs = into.outputs});
  EXPECT_THROW(context.call("histogram", {sums}, into), OverlapError);
  EXPECT_THROW(context.call("histogram", {x}, {.outputs = {sums}}), ShapeError);
  EXPECT_THROW(context.call("bincount", {array({4})}, {.outputs = {sums}}), ShapeError);
  EXPECT_THAT(sums.to_vector<double>(), ElementsAre(12, -1, 24, -1));
  if (GetParam().kind == DeviceKind::gpu) {
    EXPECT_THROW(context.call("bincount", {x}, {.outputs = {sums.copy_to(Host())}}),
                 UnreachableError);
  }
}

TEST_P(HistogramOperations, CountAndDigitize) {
  const Array k = array<std::uint64_t>({2, 0, 2});
  EXPECT_THAT(counts_of(context.call("bincount", {k}).array()), ElementsAre(1, 0, 2));
  EXPECT_THAT(
      context.call("bincount", {k, array({0.5, 1.0, 2.0})}, {.attribute = BincountOptions{4}})
          .array()
          .to_vector<double>(),
      ElementsAre(1, 0, 2.5, 0));
  EXPECT_EQ(context.call("bincount", {k.slice(0, 0, 0)}).array().shape(), Shape{0});
  EXPECT_THROW(context.call("bincount", {array({-1})}), ValueError);
  EXPECT_THROW(context.call("bincount", {array({1.0})}), NoKernelError);

  const Array x = array({0.F, 1.F, 1.5F, 9.F, 2.F, -1.F}).reshaped({2, 3}).transposed();
  const Array edges = array({1, 2});
  EXPECT_THAT(counts_of(context.call("digitize", {x, edges}).array()),
              ElementsAre(0, 2, 1, 2, 1, 0));
  const Array given = Array::allocate(exec, i64, {3, 2});
  context.call("digitize", {x, edges}, {.outputs = {given}, .attribute = Side::right});
  EXPECT_THAT(counts_of(given), ElementsAre(0, 2, 0, 1, 1, 0));
}

TEST_P(HistogramOperations, FillAKeptHistogram) {
  const std::vector axes{Axis::uniform(2, 0, 2)};
  const AnyHistogram kept(exec, "kept", axes, f64, {.squares = true});
  for (int step = 0; step < 2; ++step) {
    context.call("fill", {array({0, 1, 1}), array({1.0, 2.0, 3.0})}, {.outputs = {kept}});
  }
  EXPECT_THAT(kept.values().to_vector<double>(), ElementsAre(2, 10));
  EXPECT_THAT(kept.squares().to_vector<double>(), ElementsAre(2, 26));
  EXPECT_THROW(context.call("fill", {array({0})}), ValueError);
  EXPECT_THROW(context.call("fill", {array({0})}, {.outputs = {array({0})}}), TypeError);
  EXPECT_THROW(context.call("add", {kept, 1}), TypeError);
  EXPECT_THROW(AnyHistogram(exec, "narrow", axes, f32), TypeError);

  const Histogram<std::int64_t, 1, Kokkos::HostSpace> typed(Host(), "typed", axes);
  context.call("fill", {array({0, 1, 1})},
               {.device = "cpu:0", .outputs = {AnyHistogram(Host(), typed)}});
  EXPECT_EQ(typed.values()(1), 2);
}

}  // namespace
}  // namespace facet::test
