#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <type_traits>

#include "numbers.hpp"

// Complex functions with NumPy's answers. Those of Kokkos lose the side of the square root's branch
// cut, and overflow in `tan` and `tanh`.
namespace facet::detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_nan([[maybe_unused]] T a) {
  if constexpr (IsComplex<T>) {
    return is_nan(a.re) || is_nan(a.im);
  } else if constexpr (std::floating_point<T>) {
    return a != a;  // NOLINT(misc-redundant-expression)
  } else {
    return false;
  }
}

template <IsComplex T>
KOKKOS_FORCEINLINE_FUNCTION bool operator==(T a, T b) {
  return a.re == b.re && a.im == b.im;
}

/// Complex numbers are ordered by their real parts first. Those with a NaN are unordered.
template <IsComplex T>
KOKKOS_FORCEINLINE_FUNCTION bool operator<(T a, T b) {
  return (a.re < b.re && !is_nan(a) && !is_nan(b)) || (a.re == b.re && a.im < b.im);
}

template <IsComplex T>
KOKKOS_FORCEINLINE_FUNCTION bool operator<=(T a, T b) {
  return (a.re < b.re && !is_nan(a) && !is_nan(b)) || (a.re == b.re && a.im <= b.im);
}

template <IsComplex T>
KOKKOS_FORCEINLINE_FUNCTION T operator+(T a, T b) {
  return {a.re + b.re, a.im + b.im};
}

template <IsComplex T>
KOKKOS_FORCEINLINE_FUNCTION T operator-(T a, T b) {
  return {a.re - b.re, a.im - b.im};
}

template <IsComplex T>
KOKKOS_FORCEINLINE_FUNCTION T operator-(T a) {
  return {-a.re, -a.im};
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// Smith's method, which scales by the larger part of the divisor.
template <class T>
KOKKOS_FUNCTION Complex<T> operator/(Complex<T> a, Complex<T> b) {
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

namespace math {

using Complex128 = Complex<double>;

/// The complex functions below work in double precision alone. A real number stays as it is.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto widened(T a) {
  return convert<std::conditional_t<IsComplex<T>, Complex128, T>>(a);
}

using Kokkos::cos, Kokkos::cosh, Kokkos::exp, Kokkos::log, Kokkos::sin, Kokkos::sinh, Kokkos::sqrt,
    Kokkos::tan, Kokkos::tanh;

KOKKOS_INLINE_FUNCTION Complex128 sqrt(Complex128 z) {
  if (z.re == 0 && z.im == 0) return {0, z.im};
  if (Kokkos::isinf(z.im)) return {Kokkos::fabs(z.im), z.im};
  // The parts are scaled by an even power of two, so that the sum neither overflows nor loses
  // digits.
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

KOKKOS_INLINE_FUNCTION Complex128 exp(Complex128 z) {
  const double size = Kokkos::exp(z.re);
  return {size * Kokkos::cos(z.im), scaled(size, Kokkos::sin(z.im))};
}

KOKKOS_INLINE_FUNCTION Complex128 log(Complex128 z) {
  const double size = Kokkos::hypot(z.re, z.im);
  const double larger = Kokkos::fmax(Kokkos::fabs(z.re), Kokkos::fabs(z.im));
  const double smaller = Kokkos::fmin(Kokkos::fabs(z.re), Kokkos::fabs(z.im));
  // Near the unit circle, the logarithm of the rounded size would be mostly rounding error.
  const double re = size > 0.7 && size < 1.4
                        ? Kokkos::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2
                        : Kokkos::log(size);
  return {re, Kokkos::atan2(z.im, z.re)};
}

KOKKOS_INLINE_FUNCTION Complex128 sinh(Complex128 z) {
  return {sinh(z.re) * cos(z.im), scaled(cosh(z.re), sin(z.im))};
}

KOKKOS_INLINE_FUNCTION Complex128 cosh(Complex128 z) {
  return {cosh(z.re) * cos(z.im), scaled(sinh(z.re), sin(z.im))};
}

KOKKOS_INLINE_FUNCTION Complex128 tanh(Complex128 z) {
  const double sine = sin(z.im);
  const double cosine = cos(z.im);
  if (Kokkos::fabs(z.re) > 20) {
    return {Kokkos::copysign(1.0, z.re), 4 * sine * cosine * exp(-2 * Kokkos::fabs(z.re))};
  }
  const double odd = sinh(z.re);
  const double divisor = odd * odd + cosine * cosine;
  return {odd * cosh(z.re) / divisor, sine * cosine / divisor};
}

KOKKOS_INLINE_FUNCTION Complex128 times_i(Complex128 z) { return {-z.im, z.re}; }
KOKKOS_INLINE_FUNCTION Complex128 over_i(Complex128 z) { return {z.im, -z.re}; }

KOKKOS_INLINE_FUNCTION Complex128 sin(Complex128 z) { return over_i(sinh(times_i(z))); }
KOKKOS_INLINE_FUNCTION Complex128 cos(Complex128 z) { return cosh(times_i(z)); }
KOKKOS_INLINE_FUNCTION Complex128 tan(Complex128 z) { return over_i(tanh(times_i(z))); }

/// A small integer power is computed by multiplying, so it is exact wherever the products are.
KOKKOS_INLINE_FUNCTION Complex128 power(Complex128 base, Complex128 exponent) {
  if (exponent.re == 0 && exponent.im == 0) return {1, 0};
  if (base.re == 0 && base.im == 0) {
    const double part = exponent.re > 0 ? 0 : Kokkos::Experimental::quiet_NaN_v<double>;
    return {part, part};
  }
  const double count = Kokkos::fabs(exponent.re);
  if (exponent.im != 0 || !(count < 100) || count != Kokkos::floor(count)) {
    return exp(exponent * log(base));
  }
  Complex128 result = base;
  for (auto rest = static_cast<unsigned>(count) - 1; rest != 0; rest >>= 1U) {
    if ((rest & 1U) != 0) result = result * base;
    base = base * base;
  }
  return exponent.re < 0 ? Complex128{1, 0} / result : result;
}

}  // namespace math
}  // namespace facet::detail
