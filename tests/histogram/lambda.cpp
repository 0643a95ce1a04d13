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

/// Enough items that each thread of a GPU takes whole batches of them, and then a few more.
template <class Exec>
constexpr std::int64_t many_rows = detail::runs_on_host<Exec> ? 3 : 251;

template <class Exec>
void many_items_with_one_weight() {
  const Exec exec;
  constexpr std::int64_t rows = many_rows<Exec>;
  constexpr std::size_t size = rows * 97 * 103;
  const Doubles wide = mixed_samples(size, 4);
  const std::vector<float> narrow(wide.rbegin(), wide.rend());
  const Doubles mass = exact_weights(size, 5);
  const auto x = on<Exec>(narrow);
  const auto y = on<Exec>(wide);
  const auto w = on<Exec>(mass);

  for (const Axis& axis : {Axis::uniform(10, 0, 1), Axis::log(70, 0.01, 1, {Outside::clamp}),
                           Axis::uniform(20'000, 0, 1), Axis::uniform(70'000, 0, 1)}) {
    SCOPED_TRACE(axis.describe());
    const Reference floats({axis}, {widen(narrow)});
    const HistogramOn<Exec, std::int64_t> counts(exec, "counts", {axis});
    counts.fill(
        exec, size, KOKKOS_LAMBDA(std::int64_t i, Sink<std::int64_t, 1>& sink) { sink.add(x(i)); });
    EXPECT_TRUE(read(counts.values()) == floats.counts());
    EXPECT_EQ(counts.tallies(exec), floats.tallies);

    // None, one or two samples of an item, and the first of either type.
    const Reference doubles({axis}, {widen(wide)});
    const HistogramOn<Exec, double> sums(exec, "sums", {axis}, {.squares = true});
    sums.fill(
        exec, size, KOKKOS_LAMBDA(std::int64_t i, Sink<double, 1>& sink) {
          if (i % 3 == 0) sink.add(x(i), w(i));
          if (i % 5 == 0) sink.add(y(i));
        });
    const auto expected = [&](int power) {
      Doubles all = floats.sums<double>(
          [&](std::size_t i) { return i % 3 == 0 ? std::pow(mass[i], power) : 0; });
      const Doubles more = doubles.sums<double>([](std::size_t i) { return i % 5 == 0 ? 1 : 0; });
      std::ranges::transform(all, more, all.begin(), std::plus());
      return all;
    };
    EXPECT_TRUE(read(sums.values()) == expected(1));
    EXPECT_TRUE(read(sums.squares()) == expected(2));
  }

  using Complex = Kokkos::complex<double>;
  const std::vector axes{Axis::uniform(30, 0, 1), Axis::log(20, 0.01, 1, {Outside::flow})};
  const Reference pairs(axes, {widen(narrow), widen(wide)});
  const HistogramOn<Exec, Complex, 2> mesh(exec, "mesh", axes);
  mesh.fill(
      exec, Box<3>{{-1, 0, 2}, {rows - 1, 97, 105}},
      KOKKOS_LAMBDA(std::int64_t k, std::int64_t j, std::int64_t i, Sink<Complex, 2>& sink) {
        const std::int64_t item = ((k + 1) * 97 + j) * 103 + i - 2;
        sink.add({x(item), y(item)}, Complex(w(item), 1));
      });
  EXPECT_EQ(read(mesh.values_with_flow()),
            pairs.sums<Complex>([&](std::size_t i) { return Complex(mass[i], 1); }));
  EXPECT_EQ(mesh.tallies(exec), pairs.tallies);
}

template <class Exec>
void no_weight_makes_each_one() {
  const Exec exec;
  using Kept = HistogramOn<Exec, double>;
  const Kept kept(exec, "ones", {Axis::uniform(2, 0, 2)}, {.weights = 3, .squares = true});
  kept.fill(
      exec, 1001, KOKKOS_LAMBDA(std::int64_t i, typename Kept::Sink& sink) {
        sink.add(i % 2);
        if (i == 7) sink.add(0, 2, 3, 4);
      });
  for (int k = 0; k < 3; ++k) {
    EXPECT_EQ(read(kept.values(k)), (Doubles{503.0 + k, 500}));
    EXPECT_EQ(read(kept.squares(k)), (Doubles{501.0 + (k + 2) * (k + 2), 500}));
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
TYPED_TEST(Lambda, ManyItemsWithOneWeight) { many_items_with_one_weight<TypeParam>(); }
TYPED_TEST(Lambda, NoWeightMakesEachOne) { no_weight_makes_each_one<TypeParam>(); }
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
