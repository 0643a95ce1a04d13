#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

namespace facet {

/// An IEEE 754 binary16 number as it is stored: two bytes on every back end, whereas Kokkos's
/// `half_t` is a `float` in a host-only build. Arithmetic on it happens in `float`.
struct Float16 {
  std::uint16_t bits;

  Float16() = default;

  /// Rounds once, to the nearest and ties to even.
  KOKKOS_FUNCTION explicit Float16(double value) : bits(round(value)) {}

  /// Exact, and free of branches so that loops over it vectorise.
  KOKKOS_FUNCTION operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    const std::uint32_t bias = magnitude >= 0x7c00U ? 224U : 112U;
    const auto normal = Kokkos::bit_cast<float>((magnitude << 13U) + (bias << 23U));
    const float subnormal = static_cast<float>(static_cast<std::int32_t>(magnitude)) * 0x1p-24F;
    const float absolute = magnitude < 0x400U ? subnormal : normal;
    return (bits & 0x8000U) != 0 ? -absolute : absolute;
  }

 private:
  KOKKOS_FUNCTION static std::uint16_t round(double value) {
    const auto word = Kokkos::bit_cast<std::uint64_t>(value);
    const auto sign = static_cast<int>(word >> 48U & 0x8000U);
    const double absolute = Kokkos::fabs(value);
    if (!(absolute < 65520.0)) {
      return static_cast<std::uint16_t>(sign | (Kokkos::isnan(value) ? 0x7e00 : 0x7c00));
    }
    const int exponent = Kokkos::max(static_cast<int>(word >> 52U & 0x7ffU) - 1023, -14);
    const auto per_unit =
        Kokkos::bit_cast<double>(static_cast<std::uint64_t>(1033 - exponent) << 52U);
    // A significand that rounds up to 2048 carries into the exponent, as it should.
    const auto significand = static_cast<int>(std::rint(absolute * per_unit));
    return static_cast<std::uint16_t>(sign | ((exponent + 14) * 1024 + significand));
  }
};

}  // namespace facet
