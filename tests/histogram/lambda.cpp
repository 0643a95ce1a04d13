#include "histogram/reference.hpp"

// Fills from a caller's lambda. nvcc takes no KOKKOS_LAMBDA in the body of a test, so each test is
// a function template.

namespace facet::test {

template <class Exec>
void any_number_of_samples_per_item() {
  const Exec exec;
  constexpr std::size_t size = 30'011;
  const Doubles x = mixed_samples(size, 1);
  const Doubles wide = mixed_samples(size + 2000, 2);
  const std::vector<float> y(wide.begin() + 2000, wide.end());
  const Doubles mass = exact_weights(size, 3);
  const auto x_view = on<Exec>(x);
  const auto y_view = on<Exec>(y);
  const auto mass_view = on<Exec>(mass);
  for (const int bins : {6, 900}) {
    const std::vector axes{Axis::log(bins, 0.01, 1, {Outside::flow}), Axis::uniform(9, 0, 1)};
    const Reference expected(axes, {widen(x), widen(y)});
    for (const Strategy strategy : strategies_of<Exec>(true)) {
      if (strategy == Strategy::team_copies && bins > 6) continue;
      SCOPED_TRACE(static_cast<int>(strategy));
      using Kept = HistogramOn<Exec, double, 2>;
      const Kept kept(exec, "lambda", axes, {.weights = 2, .squares = true, .strategy = strategy});
      const auto calls = on<Exec>(Counts(size));
      kept.fill(
          exec, size, KOKKOS_LAMBDA(std::int64_t i, typename Kept::Sink& sink) {
            ++calls(i);
            for (int copy = 0; copy < i % 3; ++copy)
              sink.add({x_view(i), y_view(i)}, mass_view(i), copy);
          });
      const auto times = [&](const auto& weight) {
        return expected.sums<double>(
            [&](std::size_t i) { return static_cast<double>(i % 3) * weight(i); });
      };
      EXPECT_EQ(read(kept.values_with_flow(0)), times([&](std::size_t i) { return mass[i]; }));
      EXPECT_EQ(read(kept.squares_with_flow(0)),
                times([&](std::size_t i) { return mass[i] * mass[i]; }));
      EXPECT_EQ(read(kept.values_with_flow(1)),
                times([](std::size_t i) { return i % 3 == 2 ? 0.5 : 0; }));
      EXPECT_EQ(read(calls), Counts(size, 1));
      std::int64_t lost = 0;
      for (std::size_t i = 0; i < size; ++i)
        lost += expected.cells[i] < 0 ? static_cast<int>(i % 3) : 0;
      const Tallies tallies = kept.tallies(exec);
      EXPECT_EQ(tallies.dropped + tallies.nan, lost);
    }
  }
}

template <class Exec>
void boxes_of_items() {
  const Exec exec;
  using Kept = HistogramOn<Exec, std::int64_t, 4>;
  const Kept kept(exec, "mesh",
                  {Axis::uniform(3, -1, 2), Axis::uniform(5, 2, 7), Axis::uniform(70, 0, 70),
                   Axis::uniform(33, 4, 37)});
  kept.fill(
      exec, Box<4>{{-1, 2, 0, 4}, {2, 7, 70, 37}},
      KOKKOS_LAMBDA(int block, int k, int j, int i, typename Kept::Sink& sink) {
        sink.add({block, k, j, i});
      });
  EXPECT_EQ(read(kept.values()), Counts(3 * 5 * 70 * 33, 1));

  const auto along_a_row =
      KOKKOS_LAMBDA(std::int64_t j, std::int64_t i, typename Kept::Sink& sink) {
    sink.add({-1, 2, 0, 4}, 10 * j + i);
  };
  kept.fill(exec, Box<2>{{1, 1}, {3, 4}}, along_a_row);
  kept.fill(exec, Box<2>{{1, 1}, {3, 1}}, along_a_row);
  EXPECT_EQ(read(kept.values())[0], 1 + 11 + 12 + 13 + 21 + 22 + 23);
  EXPECT_EQ(kept.tallies(exec), Tallies{});
  EXPECT_THROW(kept.fill(exec, Box<2>{{1, 1}, {0, 4}}, along_a_row), ValueError);
  EXPECT_THROW(kept.fill(exec, Box<2>{{0, 0}, {1LL << 40, 1LL << 40}}, along_a_row), LimitError);
}

template <class Exec>
void wide_integers_are_not_rounded() {
  const Exec exec;
  constexpr std::int64_t big = std::int64_t{1} << 60;
  using Kept = HistogramOn<Exec, std::int64_t>;
  const auto around = KOKKOS_LAMBDA(std::int64_t i, typename Kept::Sink& sink) {
    sink.add(big - 2 + i);
  };
  const Kept paired(exec, "paired", {Axis::from_edges({big - 1, big + 1, big + 2})});
  paired.fill(exec, 6, around);
  EXPECT_EQ(read(paired.values()), (Counts{2, 2}));
  const Kept doubles(exec, "doubles", {Axis::uniform(2, 0, 0x1p60)});
  doubles.fill(exec, 6, around);
  EXPECT_EQ(read(doubles.values()), (Counts{0, 3}));
}

template <class Exec>
void a_rank_chosen_at_run_time() {
  const Exec exec;
  using Kept = HistogramOn<Exec, Kokkos::complex<double>, dynamic_rank>;
  const Kept kept(exec, "deck", std::vector(3, Axis::uniform(2, 0, 2)));
  const auto add = [&](int rank) {
    kept.fill(
        exec, 8, KOKKOS_LAMBDA(std::int64_t i, typename Kept::Sink& sink) {
          const std::int64_t point[4] = {i / 4, i / 2 % 2, i % 2, 0};
          sink.add({point, rank}, Kokkos::complex<float>(1, static_cast<float>(i)));
          sink.add({point, rank});
        });
  };
  add(3);
  const auto sums = read(kept.values());
  for (int i = 0; i < 8; ++i) EXPECT_EQ(sums[i], Kokkos::complex<double>(2, i));
  add(4);
  EXPECT_EQ(read(kept.values()), sums);
  EXPECT_THAT([&] { (void)kept.to_host(exec); }, throws<ShapeError>("added 16 samples"));
  kept.reset(exec);
  EXPECT_EQ(kept.tallies(exec), Tallies{});
}

template <class Exec>
void a_few_heavy_items() {
  const Exec exec;
  using Kept = HistogramOn<Exec, Reproducible>;
  for (const int bins : {10, 50'000}) {
    const Kept kept(exec, "blocks", {Axis::uniform(bins, 0, bins)});
    kept.fill(
        exec, 9, KOKKOS_LAMBDA(std::int64_t /*block*/, typename Kept::Sink& sink) {
          for (int i = 0; i < 100'000; ++i) sink.add(i % bins, 0.25);
        });
    EXPECT_EQ(read(kept.template values_as<double>(exec)), Doubles(bins, 225'000.0 / bins));
  }
}

FACET_SUITE(Lambda);

TYPED_TEST(Lambda, AnyNumberOfSamplesPerItem) { any_number_of_samples_per_item<TypeParam>(); }
TYPED_TEST(Lambda, BoxesOfItems) { boxes_of_items<TypeParam>(); }
TYPED_TEST(Lambda, WideIntegersAreNotRounded) { wide_integers_are_not_rounded<TypeParam>(); }
TYPED_TEST(Lambda, ARankChosenAtRunTime) { a_rank_chosen_at_run_time<TypeParam>(); }
TYPED_TEST(Lambda, AFewHeavyItems) { a_few_heavy_items<TypeParam>(); }

template <class Target, class... Weights>
concept Adds = requires(Target& sink, Weights... weights) { sink.add({1.0}, weights...); };

static_assert(Adds<Sink<double, 1>, int, float>);
static_assert(!Adds<Sink<std::int64_t, 1>, double>, "a fraction would be lost");
static_assert(!Adds<Sink<double, 1>, Kokkos::complex<double>>, "an imaginary part would be lost");
static_assert(!Adds<Sink<double, 2>>, "a coordinate is missing");

}  // namespace facet::test
