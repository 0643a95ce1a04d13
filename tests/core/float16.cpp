#include <facet/core/float16.hpp>

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <limits>
#include <support/spaces.hpp>
#include <vector>

namespace facet {
namespace {

constexpr int sign_bit = 0x8000;
constexpr int infinity_bits = 0x7c00;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The standard's formula for a positive finite number. It gives 2^16 for the bits of infinity.
double by_formula(int bits) {
  const int exponent = bits / 1024;
  const int fraction = bits % 1024;
  return exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
}

template <class Exec>
Kokkos::View<float*, Kokkos::HostSpace> widen_all() {
  const Kokkos::View<float*, Exec> values("values", 2 * sign_bit);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, values.size()), KOKKOS_LAMBDA(int bits) {
        values(bits) = Kokkos::bit_cast<Float16>(static_cast<std::uint16_t>(bits));
      });
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, values);
}

template <class Exec>
Kokkos::View<int*, Kokkos::HostSpace> round_all(const std::vector<double>& inputs) {
  const auto values = Kokkos::create_mirror_view_and_copy(
      Exec{}, Kokkos::View<const double*, Kokkos::HostSpace>(inputs.data(), inputs.size()));
  const Kokkos::View<int*, Exec> bits("bits", inputs.size());
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(0, bits.size()),
      KOKKOS_LAMBDA(int i) { bits(i) = Float16(values(i)).bits; });
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, bits);
}

template <class Exec>
class Float16Test : public testing::Test {};
TYPED_TEST_SUITE(Float16Test, test::Spaces, test::SpaceNames);

TYPED_TEST(Float16Test, WidensEveryValueExactly) {
  const auto values = widen_all<TypeParam>();
  for (int bits = 0; bits < 2 * sign_bit; ++bits) {
    const int magnitude = bits % sign_bit;
    if (magnitude > infinity_bits) {
      ASSERT_TRUE(std::isnan(values(bits))) << bits;
      continue;
    }
    const double expected = magnitude == infinity_bits ? infinity : by_formula(magnitude);
    ASSERT_EQ(std::abs(values(bits)), expected) << bits;
    ASSERT_EQ(std::signbit(values(bits)), bits >= sign_bit) << bits;
  }
}

TYPED_TEST(Float16Test, RoundsToNearestEvenAroundEveryValue) {
  std::vector<double> inputs;
  std::vector<int> expected;
  const auto expect = [&](double value, int bits) {
    inputs.insert(inputs.end(), {value, -value});
    expected.insert(expected.end(), {bits, bits + sign_bit});
  };
  for (int bits = 0; bits < infinity_bits; ++bits) {
    const double tie = (by_formula(bits) + by_formula(bits + 1)) / 2;
    expect(by_formula(bits), bits);
    expect(std::nextafter(tie, 0.0), bits);
    expect(tie, bits + bits % 2);
    expect(std::nextafter(tie, infinity), bits + 1);
  }
  expect(std::numeric_limits<double>::denorm_min(), 0);
  expect(std::numeric_limits<double>::max(), infinity_bits);
  expect(infinity, infinity_bits);

  const auto bits = round_all<TypeParam>(inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) ASSERT_EQ(bits(i), expected[i]) << inputs[i];
}

TYPED_TEST(Float16Test, KeepsNan) {
  EXPECT_GT(round_all<TypeParam>({std::nan("")})(0) % sign_bit, infinity_bits);
}

}  // namespace
}  // namespace facet
