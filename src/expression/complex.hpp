#pragma once

#include <facet/ops/opcode.hpp>

#include <Kokkos_Core.hpp>

#include "numbers.hpp"

// Complex arithmetic with NumPy's answers. Kokkos's own loses the side of the square root's cut,
// and overflows in `tan` and `tanh`.
namespace facet::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Complex<T> product(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// Smith's method, which scales by the larger part of the divisor.
template <class T>
KOKKOS_FUNCTION Complex<T> quotient(Complex<T> a, Complex<T> b) {
  if (b.re == 0 && b.im == 0) return {a.re / Kokkos::fabs(b.re), a.im / Kokkos::fabs(b.im)};
  if (Kokkos::fabs(b.re) >= Kokkos::fabs(b.im)) {
    const T ratio = b.im / b.re;
    const T scale = 1 / (b.re + b.im * ratio);
    return {(a.re + a.im * ratio) * scale, (a.im - a.re * ratio) * scale};
  }
  const T ratio = b.re / b.im;
  const T scale = 1 / (b.im + b.re * ratio);
  return {(a.re * ratio + a.im) * scale, (a.im * ratio - a.re) * scale};
}

using Complex128 = Complex<double>;

KOKKOS_INLINE_FUNCTION Complex128 complex_sqrt(Complex128 z) {
  if (z.re == 0 && z.im == 0) return {0, z.im};
  if (Kokkos::isinf(z.im)) return {Kokkos::fabs(z.im), z.im};
  // Scaled by an even power of two, so that the sum neither overflows nor loses digits.
  const double scale = Kokkos::fabs(z.re) + Kokkos::fabs(z.im) > 1 ? 0.25 : 0x1p54;
  const double re = Kokkos::fabs(z.re) * (scale * scale);
  const double larger = Kokkos::sqrt((re + Kokkos::hypot(re, z.im * (scale * scale))) / 2) / scale;
  const double smaller = Kokkos::fabs(z.im) / (2 * larger);
  return {z.re >= 0 ? larger : smaller, Kokkos::copysign(z.re >= 0 ? smaller : larger, z.im)};
}

/// `size * factor`, where a factor of 0 also cancels a size that has overflowed.
KOKKOS_INLINE_FUNCTION double scaled(double size, double factor) {
  return factor == 0 ? Kokkos::copysign(1.0, size) * factor : size * factor;
}

KOKKOS_INLINE_FUNCTION Complex128 complex_exp(Complex128 z) {
  const double size = Kokkos::exp(z.re);
  return {size * Kokkos::cos(z.im), scaled(size, Kokkos::sin(z.im))};
}

KOKKOS_INLINE_FUNCTION Complex128 complex_log(Complex128 z) {
  const double size = Kokkos::hypot(z.re, z.im);
  const double larger = Kokkos::fmax(Kokkos::fabs(z.re), Kokkos::fabs(z.im));
  const double smaller = Kokkos::fmin(Kokkos::fabs(z.re), Kokkos::fabs(z.im));
  // Near the unit circle, the rounding of the size would be all that is left.
  const double re = size > 0.7 && size < 1.4
                        ? Kokkos::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
                        : Kokkos::log(size);
  return {re, Kokkos::atan2(z.im, z.re)};
}

template <Opcode Op>
KOKKOS_FUNCTION Complex128 complex_hyperbolic(Complex128 z) {
  const double sine = Kokkos::sin(z.im);
  const double cosine = Kokkos::cos(z.im);
  if (Op == Opcode::tanh && Kokkos::fabs(z.re) > 20) {
    return {Kokkos::copysign(1.0, z.re), 4 * sine * cosine * Kokkos::exp(-2 * Kokkos::fabs(z.re))};
  }
  const double odd = Kokkos::sinh(z.re);
  const double even = Kokkos::cosh(z.re);
  if (Op == Opcode::sinh) return {odd * cosine, scaled(even, sine)};
  if (Op == Opcode::cosh) return {even * cosine, scaled(odd, sine)};
  const double divisor = odd * odd + cosine * cosine;
  return {odd * even / divisor, sine * cosine / divisor};
}

/// Small whole powers are products, and so exact where those are.
KOKKOS_INLINE_FUNCTION Complex128 complex_power(Complex128 base, Complex128 exponent) {
  if (exponent.re == 0 && exponent.im == 0) return {1, 0};
  if (base.re == 0 && base.im == 0) {
    const double part = exponent.re > 0 ? 0 : Kokkos::Experimental::quiet_NaN_v<double>;
    return {part, part};
  }
  const double count = Kokkos::fabs(exponent.re);
  if (exponent.im != 0 || !(count < 100) || count != Kokkos::floor(count)) {
    return complex_exp(product(exponent, complex_log(base)));
  }
  Complex128 result = base;
  for (auto rest = static_cast<unsigned>(count) - 1; rest != 0; rest >>= 1U) {
    if ((rest & 1U) != 0) result = product(result, base);
    base = product(base, base);
  }
  return exponent.re < 0 ? quotient(Complex128{1, 0}, result) : result;
}

template <Opcode Op>
KOKKOS_FUNCTION Complex128 complex_function(Complex128 z, [[maybe_unused]] Complex128 second) {
  if constexpr (Op == Opcode::power) {
    return complex_power(z, second);
  } else if constexpr (Op == Opcode::sqrt) {
    return complex_sqrt(z);
  } else if constexpr (Op == Opcode::exp) {
    return complex_exp(z);
  } else if constexpr (Op == Opcode::log) {
    return complex_log(z);
  } else if constexpr (Op == Opcode::cos) {
    return complex_hyperbolic<Opcode::cosh>({-z.im, z.re});
  } else if constexpr (Op == Opcode::sin || Op == Opcode::tan) {
    constexpr Opcode hyperbolic = Op == Opcode::sin ? Opcode::sinh : Opcode::tanh;
    const Complex128 turned = complex_hyperbolic<hyperbolic>({-z.im, z.re});
    return {turned.im, -turned.re};
  } else {
    return complex_hyperbolic<Op>(z);
  }
}

}  // namespace facet::detail
