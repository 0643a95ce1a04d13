#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdint>
#include <latch>
#include <thread>
#include <variant>
#include <vector>

#include "support.hpp"

namespace facet::test {
namespace {

using enum ElementType;
using Reals = std::vector<double>;

FACET_SUITE_ON_SPACES(AnyHistograms);

Reals reals_of(const Array& array) { return array.to_vector<double>(); }

/// Samples from 0 to 99 fall in 4 bins with flow bins, and in 3 bins that drop the rest.
std::vector<Axis> plane_axes() {
  return {Axis::uniform(4, 10, 90, {Outside::flow, false}),
          Axis::uniform(3, 0, 75, {Outside::drop, false})};
}

/// The sums of the weights, raised to a power of 1 or 2, in the 6 x 3 cells of `plane_axes`.
Reals serial_sums(const Array& x, const Array& y, const Array& weights, int power = 1) {
  const auto xs = x.to_vector<int>();
  const auto ys = y.to_vector<int>();
  const Reals ws = reals_of(weights);
  Reals sums(18);
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (ys[i] < 75) sums[(xs[i] + 10) / 20 * 3 + ys[i] / 25] += power == 1 ? ws[i] : ws[i] * ws[i];
  }
  return sums;
}

/// Calls `body(exec, histogram)` with a new typed histogram on the instance.
template <class Sum, int Rank, class Body>
void with_typed(const Instance& instance, const std::vector<Axis>& axes,
                const HistogramOptions& options, const Body& body) {
  std::visit(
      [&]<class Exec>(const Exec& exec) {
        body(exec, Histogram<Sum, Rank, typename Exec::memory_space>(exec, "typed", axes, options));
      },
      instance);
}

TEST_P(AnyHistograms, ReadTheCopyThatAKernelOnAnotherDeviceIsGiven) {
  const AnyHistogram original(exec, "original", {Axis::from_edges({0, 10, 50})}, i64);
  original.fill(Array::from_values(exec, Reals{5, 20, 20, 99}));
  Composite copied = *Value(original).if_composite();
  for (Array& array : copied.parts) array = array.copy_to(Kokkos::DefaultHostExecutionSpace());
  original.reset();
  const AnyHistogram copy{Value(copied)};
  EXPECT_EQ(copy.tallies(), (Tallies{.dropped = 1}));
  EXPECT_EQ(copy.rebin(0, 2).values().to_vector<std::int64_t>(), std::vector<std::int64_t>{3});
}

TEST_P(AnyHistograms, AreFilledAndReadAsASerialLoopSays) {
  const Array points = random<int>({3000, 2});
  const Array x = points.at(1, 0);
  const Array y = points.at(1, 1);
  const Array w = random<double>({3000});
  const AnyHistogram any(exec, "plane", plane_axes(), f64, {.weights = 2, .squares = true});
  EXPECT_EQ(any.label(), "plane");
  EXPECT_EQ(any.rank(), 2);
  EXPECT_EQ(any.axis(1), plane_axes()[1]);
  EXPECT_EQ(any.options().weights, 2);

  any.reserve(3000);
  any.fill(points, ones, w);
  const Reals expected = serial_sums(x, y, w);
  const Reals in_range(expected.begin() + 3, expected.end() - 3);
  EXPECT_EQ(any.values_with_flow(1).shape(), (Shape{6, 3}));
  EXPECT_EQ(reals_of(any.values_with_flow(1)), expected);
  EXPECT_EQ(reals_of(any.values(1)), in_range);
  EXPECT_EQ(reals_of(any.squares_with_flow(1)), serial_sums(x, y, w, 2));
  EXPECT_EQ(reals_of(any.values_with_flow(0)),
            serial_sums(x, y, Array::from_values(exec, Reals(3000, 1))));
  EXPECT_EQ(any.values_as(f32, 1).to_vector<float>(),
            std::vector<float>(in_range.begin(), in_range.end()));
  EXPECT_EQ(any.tallies().dropped,
            std::ranges::count_if(y.to_vector<int>(), [](int v) { return v >= 75; }));
  EXPECT_THROW((void)any.values_as(i64), TypeError);
  EXPECT_THROW((void)any.values_as(f64, 2), ValueError);
}

TEST_P(AnyHistograms, TakeArraysOfAnyStrideAsTypedOnesDo) {
  const Array x = random<int>({3000}).slice(0, 2999, -1, -1);
  const Array y = random<int>({6000}).slice(0, 0, 6000, 2);
  const Array three = array({3.0});
  const Array w = Array::wrap(exec, three.data(), f64, {3000}, {0});
  const AnyHistogram any(exec, "plane", plane_axes(), f64);
  any.fill(std::vector{x, y}, w);
  any.fill(x.slice(0, 0, 0), y.slice(0, 0, 0));
  EXPECT_EQ(reals_of(any.values_with_flow()), serial_sums(x, y, w));
  with_typed<double, 2>(exec, plane_axes(), {}, [&](const auto& space, const auto& typed) {
    typed.fill(space, x, y.view<const int*>(space), w);
    EXPECT_EQ(reals_of(Array(space, typed.values_with_flow())), serial_sums(x, y, w));
  });
}

TEST_P(AnyHistograms, DeriveOthersAsTypedOnesDo) {
  const Array points = random<int>({500, 2});
  const Array w = random<double>({500});
  const Reals cells = serial_sums(points.at(1, 0), points.at(1, 1), w);
  Reals rows(6);
  Reals coarse(12);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    rows[i / 3] += cells[i];
    coarse[(i / 3 + 1) / 2 * 3 + i % 3] += cells[i];
  }
  const AnyHistogram any(exec, "plane", plane_axes(), f64, {.squares = true});
  any.fill(points, w);
  EXPECT_EQ(reals_of(any.project({0}).values_with_flow()), rows);
  EXPECT_EQ(reals_of(any.rebin(0, 2).values_with_flow()), coarse);
  EXPECT_EQ(reals_of(any.empty_like().squares_with_flow()), Reals(18));
  EXPECT_THROW((void)any.project({0, 0}), ValueError);
  EXPECT_THROW((void)any.rebin(2, 2), ValueError);

  with_typed<double, 2>(
      exec, plane_axes(), any.options(), [&](const auto& space, const auto& typed) {
        const auto expect_equal = [&](const AnyHistogram& left, const auto& right) {
          EXPECT_EQ(left.axes(), right.axes());
          EXPECT_EQ(left.tallies(), right.tallies(space));
          EXPECT_EQ(reals_of(left.values()), reals_of(Array(space, right.values())));
          EXPECT_EQ(reals_of(left.squares()), reals_of(Array(space, right.squares())));
        };
        typed.fill(space, points, w);
        expect_equal(any.project({1, 0}), typed.project(space, {1, 0}));
        expect_equal(any.rebin(1, 3), typed.rebin(space, 1, 3));
        const AnyHistogram copy = any.copy_to(Host()).copy_to(exec);
        any.merge(AnyHistogram(space, typed));
        expect_equal(copy, typed);
        typed.merge(space, typed);
        expect_equal(any, typed);
        copy.merge(copy);
        copy.fill(points, w);
        any.fill(points, w);
        EXPECT_EQ(reals_of(copy.values()), reals_of(any.values()));
      });
}

TEST_P(AnyHistograms, HaveReproducibleAndComplexSums) {
  const std::vector axes{Axis::uniform(2, 0, 2)};
  const Array x = array({0, 0, 0, 1});
  const Array w = array({1e100, 1.0, -1e100, 2.0});
  const AnyHistogram exact(exec, "exact", axes, Reproducible{});
  exact.fill(x, w);
  exact.merge(exact.copy_to(exec));
  EXPECT_TRUE(exact.is_reproducible());
  EXPECT_THAT(reals_of(exact.rounded().values()), ElementsAre(2, 4));
  EXPECT_THAT(reals_of(exact.rebin(0, 2).values_as(f64)), ElementsAre(6));
  EXPECT_EQ(exact.to_host<Reproducible>().rounded(Host()).values()(0), 2);
  EXPECT_THROW((void)exact.values(), TypeError);
  EXPECT_THROW((void)exact.rounded().rounded(), TypeError);
  EXPECT_THROW(exact.rounded().merge(exact), TypeError);

  using Z = std::complex<double>;
  const AnyHistogram complex(exec, "complex", axes, c128, {.squares = true});
  complex.fill(x, array({Z(1, 2), Z(3, 0), Z(0, 1), Z(5, 5)}));
  EXPECT_THAT(complex.project({0}).values().to_vector<Z>(), ElementsAre(Z(4, 3), Z(5, 5)));
  EXPECT_THAT(complex.squares().to_vector<Z>(), ElementsAre(Z(10, 5), Z(25, 25)));
  EXPECT_THROW((void)complex.values_as(f64), TypeError);
}

TEST_P(AnyHistograms, PassTheirHistoryOn) {
  const AnyHistogram any(exec, "exact", {Axis::uniform(2, 0, 2)}, Reproducible{});
  any.fill(array({0}), array({0.5}));
  any.impl_state().history.summed.add(0, 3);
  const auto has_history = [](const auto& histogram) {
    const detail::History& history = histogram.impl_state().history;
    return history.weighted && history.summed.overlaps(2, 3);
  };
  const AnyHistogram merged = any.empty_like();
  EXPECT_FALSE(has_history(merged));
  merged.merge(any);
  for (const AnyHistogram& derived :
       {merged, any.copy_to(Host()), any.project({0}), any.rebin(0, 2), any.rounded()}) {
    EXPECT_TRUE(has_history(derived));
  }
  EXPECT_TRUE(has_history(any.to_host<Reproducible>()));
  merged.reset();
  EXPECT_FALSE(has_history(merged));
}

TEST_P(AnyHistograms, RefuseWrongArraysAndLoseNothing) {
  const Array x = array({0, 1, 1});
  const auto expect_refusals = [&](const AnyHistogram& any, const auto& fill) {
    fill(x, x);
    EXPECT_THAT([&] { fill(x.reshaped({3, 1, 1}), x); }, throws_with<ShapeError>("(3, 1, 1)"));
    EXPECT_THROW(fill(x.at(0, 0), x), ShapeError);
    EXPECT_THROW(fill(x, array({1})), ShapeError);
    EXPECT_THROW(fill(x, array({0.5, 1.0, 1.0})), TypeError);
    EXPECT_THROW(fill(any.values(), any.values()), OverlapError);
    if (GetParam().kind == DeviceKind::gpu) {
      EXPECT_THROW(fill(x, x.copy_to(Host())), UnreachableError);
      EXPECT_THROW(any.merge(any.copy_to(Host())), UnreachableError);
    }
    EXPECT_THROW(any.merge(any.rebin(0, 2)), AxisError);
    EXPECT_THAT(any.values().to_vector<std::int64_t>(), ElementsAre(0, 2));
  };
  const AnyHistogram any(exec, "any", {Axis::uniform(2, 0, 2)}, i64);
  expect_refusals(any, [&](const Array& a, const Array& b) { any.fill(a, b); });
  with_typed<std::int64_t, 1>(exec, any.axes(), {}, [&](const auto& space, const auto& typed) {
    expect_refusals({space, typed},
                    [&](const Array& a, const Array& b) { typed.fill(space, a, b); });
  });
}

TEST_P(AnyHistograms, FillOnlyAfterAnotherThreadHasWrittenTheArray) {
  const Array x = array({0, 0});
  const auto fill_during_a_write = [&](const auto& fill) {
    std::latch started(1);
    context.add("count_up", {.kind = GetParam().kind, .inputs = {i32}, .run = [&](Call& /*call*/) {
                               started.count_down();
                               std::this_thread::sleep_for(std::chrono::milliseconds(20));
                               context.call("add", {x, 1}, {.outputs = {x}});
                             }});
    std::thread other([&] {
      started.wait();
      fill();
    });
    context.call("count_up", {x}, {.outputs = {x}});
    other.join();
  };
  with_typed<std::int64_t, 1>(
      exec, {Axis::uniform(3, 0, 3)}, {}, [&](const auto& space, const auto& typed) {
        const AnyHistogram any(space, typed);
        fill_during_a_write([&] { typed.fill(space, x); });
        fill_during_a_write([&] { any.fill(x); });
        EXPECT_THAT(any.values().to_vector<std::int64_t>(), ElementsAre(0, 2, 2));
      });
}

}  // namespace
}  // namespace facet::test
