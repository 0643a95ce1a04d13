#include "histogram/reference.hpp"

// What a kept histogram does besides filling.

namespace facet::test {
namespace {

/// x has 4 bins on [0, 4] and flow bins; y has the bins [0, 1) and [1, 3].
template <class Exec, class Sum = double>
auto example() {
  const Exec exec;
  HistogramOn<Exec, Sum, 2> kept(
      exec, "example", {Axis::uniform(4, 0, 4, {Outside::flow}), Axis::from_edges({0, 1, 3})},
      {.squares = true});
  kept.fill(exec, on<Exec>({-1, 0, 1, 1, 3, 9, 2, nan}), on<Exec>({0, 0, 0, 2, 2, 2, 7, 0}),
            on<Exec, int>({1, 2, 3, 4, 5, 6, 7, 8}));
  return kept;
}

FACET_SUITE(Kept);

TYPED_TEST(Kept, ValuesAreIndexedInAxisOrderAndOutliveTheHistogram) {
  const auto values = example<TypeParam>().to_host(this->exec).values();
  EXPECT_EQ((Counts{values.extent_int(0), values.extent_int(1)}), (Counts{4, 2}));
  EXPECT_EQ((Doubles{values(0, 0), values(1, 0), values(1, 1), values(3, 1)}),
            (Doubles{2, 3, 4, 5}));
  const auto host = example<TypeParam>().to_host(this->exec);
  EXPECT_EQ(read(host.values_with_flow()), (Doubles{1, 0, 2, 0, 3, 4, 0, 0, 0, 5, 0, 6}));
  EXPECT_EQ(host.squares()(1, 1), 16);
  EXPECT_EQ(host.tallies(Kokkos::DefaultHostExecutionSpace{}), (Tallies{1, 1}));
}

TYPED_TEST(Kept, MergeResetAndCopies) {
  const auto& exec = this->exec;
  const auto kept = example<TypeParam, std::int64_t>();
  const auto copy = kept.to_host(exec).template copy_to<typename TypeParam::memory_space>(exec);
  const auto total = kept.empty_like(exec);
  total.merge(exec, kept);
  kept.reset(exec);
  total.merge(exec, copy);
  total.merge(exec, total);
  EXPECT_EQ(read(total.template values_as<float>(exec)),
            (std::vector<float>{8, 0, 12, 16, 0, 0, 0, 20}));
  EXPECT_EQ(read(total.squares_with_flow())[0], 4);
  EXPECT_EQ(total.tallies(exec), (Tallies{4, 4}));
  EXPECT_EQ(read(kept.squares_with_flow()), Counts(12));
  EXPECT_EQ(kept.tallies(exec), Tallies{});
}

TYPED_TEST(Kept, MergeRefusesAnotherShapeAndChangesNothing) {
  const auto& exec = this->exec;
  const auto kept = example<TypeParam>();
  const Doubles before = read(kept.values_with_flow());
  using Other = HistogramOn<TypeParam, double, dynamic_rank>;
  const Axis moved = Axis::from_edges({0, 2, 3});
  EXPECT_THAT([&] { kept.merge(exec, Other(exec, "other", {kept.axis(0), moved})); },
              throws<AxisError>("axis 1"));
  EXPECT_THROW(kept.merge(exec, Other(exec, "other", {kept.axis(0)})), AxisError);
  EXPECT_THROW(kept.merge(exec, Other(exec, "other", kept.axes())), ShapeError);
  EXPECT_EQ(read(kept.values_with_flow()), before);
}

TYPED_TEST(Kept, ProjectAndRebin) {
  const auto& exec = this->exec;
  const auto kept = example<TypeParam>();
  EXPECT_EQ(read(kept.project(exec, {0}).values_with_flow()), (Doubles{1, 2, 7, 0, 5, 6}));
  EXPECT_EQ(read(kept.project(exec, std::vector{1}).squares()), (Doubles{14, 77}));
  EXPECT_EQ(read(kept.project(exec, {1, 0}).values_with_flow()),
            (Doubles{1, 2, 3, 0, 0, 0, 0, 0, 4, 0, 5, 6}));
  const auto coarse = kept.rebin(exec, 0, 2);
  EXPECT_EQ(read(coarse.values_with_flow()), (Doubles{1, 0, 5, 4, 0, 5, 0, 6}));
  EXPECT_EQ(coarse.axis(0), Axis::uniform(2, 0, 4, {Outside::flow}));
  EXPECT_EQ(coarse.tallies(exec), (Tallies{1, 1}));
  const auto exact = example<TypeParam, Reproducible>().rebin(exec, 1, 2).project(exec, {0});
  EXPECT_EQ(read(exact.template values_as<double>(exec)), (Doubles{2, 7, 0, 5}));
  EXPECT_THAT(([&] { (void)kept.project(exec, {0, 0}); }), throws<ValueError>("twice"));
  EXPECT_THAT([&] { (void)kept.rebin(exec, 2, 1); }, throws<ValueError>("no axis 2"));
}

TYPED_TEST(Kept, Statistics) {
  const auto& exec = this->exec;
  const auto kept = example<TypeParam, std::int64_t>();
  EXPECT_EQ(read(density(exec, kept)),
            (Doubles{2.0 / 14, 0, 3.0 / 14, 2.0 / 14, 0, 0, 0, 2.5 / 14}));
  EXPECT_EQ(read(cumulative(exec, kept)), (Counts{3, 0, 6, 4, 6, 4, 6, 9}));
  EXPECT_EQ(read(cumulative(exec, kept, 1)), (Counts{2, 2, 3, 7, 0, 0, 0, 5}));

  const auto line = histogram(exec, on<TypeParam>({1, 3, 3, 3}), Axis::uniform(5, 0, 5));
  EXPECT_EQ(quantiles(exec, line, {0, 0.125, 0.25, 0.625, 1}), (Doubles{1, 1.5, 2, 3.5, 4}));
  EXPECT_THROW((void)quantiles(exec, line, {1.5}), ValueError);
  EXPECT_THROW((void)quantiles(exec, line.empty_like(exec), {0.5}), ValueError);
}

TYPED_TEST(Kept, ConstructionChecksItsArguments) {
  const auto& exec = this->exec;
  using Any = HistogramOn<TypeParam, double, dynamic_rank>;
  const Axis axis = Axis::uniform(2, 0, 1);
  EXPECT_THROW((HistogramOn<TypeParam, double, 2>(exec, "h", {axis})), ShapeError);
  EXPECT_THROW(Any(exec, "h", {}), ShapeError);
  EXPECT_THROW(Any(exec, "h", std::vector(9, axis)), LimitError);
  EXPECT_THROW(Any(exec, "h", {axis}, {.weights = 0}), ValueError);
  EXPECT_THROW(Any(exec, "h", {axis}, {.weights = 9}), LimitError);
  EXPECT_THROW(Any(exec, "h", std::vector(8, Axis::uniform(limits::cells, 0, 1))), LimitError);
  EXPECT_THROW(Any(exec, "h", {Axis::uniform(limits::cells, 0, 1, {Outside::flow})}), LimitError);
  EXPECT_THROW(
      (HistogramOn<TypeParam, Reproducible>(exec, "h", {Axis::uniform(limits::cells, 0, 1)},
                                            {.weights = 8, .squares = true})),
      OutOfMemoryError);
  const Any flowing(exec, "h", {axis, axis.with({Outside::flow})});
  EXPECT_THAT([&] { (void)flowing.values(); }, throws<ShapeError>("values_as"));
  EXPECT_THAT([&] { (void)flowing.values_with_flow(1); }, throws<ValueError>("no weight 1"));
  EXPECT_THAT([&] { (void)flowing.squares_with_flow(); }, throws<ValueError>("no squares"));
}

TYPED_TEST(Kept, ARefusedFillChangesNothing) {
  const auto& exec = this->exec;
  const HistogramOn<TypeParam, std::int64_t> kept(exec, "h", {Axis::uniform(2, 0, 2)});
  const auto x = on<TypeParam>({0, 1});
  kept.fill(exec, x);
  EXPECT_THAT([&] { kept.fill(exec, x, on<TypeParam>(Counts{1})); },
              throws<ShapeError>("has 1 elements"));
  EXPECT_THAT([&] { kept.fill(exec, x, ones, ones); }, throws<ShapeError>("given 3"));
  EXPECT_THAT([&] { kept.fill(exec, x, x); }, throws<TypeError>("weight 0 is f64"));
  EXPECT_THROW(kept.fill(exec, ones), TypeError);
  EXPECT_THROW(kept.fill(exec, x, kept.values()), OverlapError);
  EXPECT_THROW(kept.fill(exec, std::vector(17, x)), LimitError);
  EXPECT_EQ(read(kept.values()), (Counts{1, 1}));
}

// The history decides whether a saved histogram has variances, and which totals MPI refuses.
TYPED_TEST(Kept, OnlyAFillThatRunsEntersTheHistory) {
  const auto& exec = this->exec;
  const HistogramOn<TypeParam, double> sums(exec, "h", {Axis::uniform(2, 0, 2)});
  const detail::History& history = sums.impl_state().history;
  const auto x = on<TypeParam>({0, 1});
  sums.reserve(exec, 100);
  EXPECT_THROW(sums.fill(exec, x, sums.values()), OverlapError);
  EXPECT_EQ(history.own, detail::OwnSamples::none);
  sums.fill(exec, x);
  EXPECT_EQ(history.own, detail::OwnSamples::unsent);
  EXPECT_FALSE(history.weighted);
  sums.fill(exec, x, x);
  EXPECT_TRUE(history.weighted);
  EXPECT_EQ(read(sums.values()), (Doubles{1, 2}));
}

}  // namespace
}  // namespace facet::test
