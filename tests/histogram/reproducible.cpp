#include "histogram/reference.hpp"

#include <bit>
#include <numeric>

namespace facet::test {
namespace {

using Limits = std::numeric_limits<double>;

/// The correctly rounded sum, by another method than Facet's: one counter for each power of two.
double correctly_rounded(const Doubles& weights) {
  constexpr int least = -1126;  // frexp's exponent of the least subnormal, less 53
  Counts bits(2300);
  for (const double weight : weights) {
    int exponent = 0;
    const auto significand =
        static_cast<std::int64_t>(std::ldexp(std::frexp(std::abs(weight), &exponent), 53));
    for (int i = 0; i < 53; ++i)
      bits[exponent - 53 - least + i] += (significand >> i & 1) * (weight < 0 ? -1 : 1);
  }
  const auto carry = [&] {
    for (std::size_t i = 0; i + 1 < bits.size(); ++i) {
      bits[i + 1] += bits[i] >> 1;
      bits[i] &= 1;
    }
  };
  carry();
  const double sign = bits.back() < 0 ? -1 : 1;
  for (std::int64_t& bit : bits) bit *= static_cast<int>(sign);
  carry();
  int top = static_cast<int>(bits.size()) - 1;
  while (top > 53 && bits[top] == 0) --top;
  double kept = 0;
  for (int i = top; i > top - 53; --i) kept = 2 * kept + static_cast<double>(bits[i]);
  const bool more = std::count(bits.begin(), bits.begin() + top - 53, 1) > 0;
  if (bits[top - 53] == 1 && (more || bits[top - 52] == 1)) kept += 1;
  return sign * std::ldexp(kept, top - 52 + least);
}

template <class Exec>
double sum_of(const Doubles& weights) {
  const Exec exec;
  const HistogramOn<Exec, Reproducible> kept(exec, "sum", {Axis::uniform(1, 0, 1)});
  kept.fill(exec, on<Exec>(Doubles(weights.size(), 0.5)), on<Exec>(weights));
  return read(kept.rounded(exec).values())[0];
}

FACET_SUITE(ReproducibleSums);

TYPED_TEST(ReproducibleSums, RoundOnce) {
  const auto sum = sum_of<TypeParam>;
  EXPECT_EQ(sum({}), 0);
  EXPECT_EQ(sum({1e300, 1e-300, -1e300}), 1e-300);
  EXPECT_EQ(sum({1, 0x1p-53}), 1);
  EXPECT_EQ(sum({1, 0x1p-53, Limits::denorm_min()}), 1 + 0x1p-52);
  EXPECT_EQ(sum({-1 - 0x1p-52, -0x1p-53}), -1 - 0x1p-51);
  EXPECT_EQ(sum({0x1p32, -Limits::denorm_min()}), 0x1p32);
  EXPECT_EQ(sum({Limits::min(), -Limits::denorm_min()}), std::nextafter(Limits::min(), 0));
  EXPECT_EQ(sum({Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
  EXPECT_EQ(sum({-Limits::max(), -Limits::max()}), -inf);
  EXPECT_EQ(sum({1, inf, inf}), inf);
  EXPECT_EQ(sum({1, -inf}), -inf);
  EXPECT_TRUE(std::isnan(sum({inf, -inf})));
  EXPECT_TRUE(std::isnan(sum({1, nan})));
}

TYPED_TEST(ReproducibleSums, HaveTheSameBitsForAnyStrategyOrderAndMerge) {
  const auto& exec = this->exec;
  constexpr std::size_t bins = 8;
  constexpr std::size_t size = 80'000;
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> flat(1, 2);
  std::vector<std::pair<double, double>> samples;
  std::vector<Doubles> by_bin(bins);
  for (std::size_t i = 0; i < size; ++i) {
    // Each bin has weights of another kind: from all magnitudes to all just below a digit's end.
    const std::size_t bin = i < size / 2 ? i % bins : 7 - i * 2 % size * bins / size % 2;
    constexpr std::array<int, bins> lowest{-1074, -1074, -40, -3, 900, -100, 31, 31};
    constexpr std::array<int, bins> spread{2000, 60, 80, 4, 100, 200, 1, 1};
    const bool negative = bin == 7 || (bin != 6 && random() % 2 == 0);
    const double weight = std::ldexp(negative ? -flat(random) : flat(random),
                                     lowest[bin] + static_cast<int>(random() % spread[bin]));
    samples.emplace_back(bin, weight);
    by_bin[bin].push_back(weight);
  }
  Doubles expected(bins);
  std::ranges::transform(by_bin, expected.begin(), correctly_rounded);

  for (const Strategy strategy : strategies_of<TypeParam>()) {
    SCOPED_TRACE(static_cast<int>(strategy));
    for (const bool shuffled : {false, true}) {
      auto order = samples;
      if (shuffled) std::ranges::shuffle(order, random);
      const HistogramOn<TypeParam, Reproducible> total(
          exec, "total", {Axis::uniform(bins, 0, bins)}, {.strategy = strategy});
      const std::size_t cut = random() % size;
      for (const auto part : {std::span(order).subspan(cut), std::span(order).first(cut)}) {
        Doubles x;
        Doubles w;
        for (const auto& [sample, weight] : part) {
          x.push_back(sample);
          w.push_back(weight);
        }
        const auto local = total.empty_like(exec);
        fill_by_any_strategy(exec, local, on<TypeParam>(x), on<TypeParam>(w));
        total.merge(exec, local);
      }
      EXPECT_EQ(read(total.template values_as<double>(exec)), expected);
    }
  }
}

TYPED_TEST(ReproducibleSums, SurviveRepeatedDoubling) {
  const auto& exec = this->exec;
  const HistogramOn<TypeParam, Reproducible> kept(exec, "doubled", {Axis::uniform(3, 0, 3)});
  kept.fill(exec, on<TypeParam>({0, 1, 2}), on<TypeParam>({-0.1, Limits::max(), -inf}));
  for (int i = 0; i < 200; ++i) kept.merge(exec, kept);
  EXPECT_EQ(read(kept.template values_as<double>(exec)), (Doubles{-0.1 * 0x1p200, inf, -inf}));
}

}  // namespace
}  // namespace facet::test
