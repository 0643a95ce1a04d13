#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "complex.hpp"
#include "numbers.hpp"

// The functions of single elements that the table of opcodes uses. They give NumPy's answers.
namespace facet::detail::math {

/// An integer as an unsigned one that C++ does not promote to `int`, so that overflow wraps around.
/// Any other number stays as it is.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto wrapping(T a) {
  using Unsigned = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return static_cast<std::conditional_t<std::integral<T>, Unsigned, T>>(a);
}

template <class T>
inline constexpr unsigned last_bit = 8 * sizeof(T) - 1;

/// As `a < 0`, of which nvcc warns for an unsigned type.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION bool is_negative(T a) {
  return std::is_signed_v<T> && (wrapping(a) >> last_bit<T> & 1U) != 0;
}

/// Returns `a` if it is NaN or `a_wins`, and otherwise `b`. It does not branch.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T extreme(bool a_wins, T a, T b) {
  return (static_cast<int>(a_wins) | static_cast<int>(is_nan(a))) != 0 ? a : b;
}

template <class T>
struct Division {
  T quotient, remainder;
};

/// As Python's `divmod`. Dividing by 0 gives two zeros, and a quotient that overflows wraps around.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION Division<T> divmod(T a, T b) {
  if (b == 0) return {0, 0};
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return {static_cast<T>(0 - static_cast<std::uint64_t>(a)), 0};
    if (a % b != 0 && (a < 0) != (b < 0)) {
      return {static_cast<T>(a / b - 1), static_cast<T>(a % b + b)};
    }
  }
  return {static_cast<T>(a / b), static_cast<T>(a % b)};
}

template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION Division<T> divmod(T a, T b) {
  const T rest = Kokkos::fmod(a, b);
  if (b == 0) return {a / b, rest};
  const bool crosses = rest != 0 && (rest < 0) != (b < 0);
  const T nearly_whole = (a - rest) / b - (crosses ? T{1} : T{0});
  const T below = Kokkos::floor(nearly_whole);
  const T whole = nearly_whole - below > T{0.5} ? below + 1 : below;
  return {nearly_whole == 0 ? Kokkos::copysign(T{0}, a / b) : whole,
          rest == 0 ? Kokkos::copysign(T{0}, b) : (crosses ? rest + b : rest)};
}

/// As C's `%`, with the sign of `a`. The result is 0 if `b` is 0.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T fmod(T a, T b) {
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return 0;  // The quotient could overflow.
  }
  return b == 0 ? T{0} : static_cast<T>(a % b);
}

/// Overflow wraps around. A negative exponent gives the truncated result, or 0 for a base of 0.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T power(T base, T exponent) {
  if constexpr (std::is_signed_v<T>) {
    if (exponent < 0) return base != 1 && base != -1 ? T{0} : exponent % 2 == 0 ? T{1} : base;
  }
  std::uint64_t result = 1;
  auto factor = static_cast<std::uint64_t>(base);
  for (auto rest = static_cast<std::uint64_t>(exponent); rest != 0; rest >>= 1U) {
    if ((rest & 1U) != 0) result *= factor;
    factor *= factor;
  }
  return static_cast<T>(result);
}

template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T power(T base, T exponent) {
  return Kokkos::pow(base, exponent);
}

template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T fmod(T a, T b) {
  return Kokkos::fmod(a, b);
}

/// A shift by the width of the type or more, or by a negative number, shifts all bits out.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T left_shift(T a, T b) {
  return static_cast<T>(wrapping(b) > last_bit<T> ? 0 : wrapping(a) << wrapping(b));
}

template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T right_shift(T a, T b) {
  return static_cast<T>(wrapping(b) > last_bit<T> ? (is_negative(a) ? -1 : 0) : a >> wrapping(b));
}

template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T heaviside(T a, T at_zero) {
  return a > 0 ? T{1} : a < 0 ? T{0} : a == 0 ? at_zero : a;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T sign(T a) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(is_negative(a) ? -1 : a != 0 ? 1 : 0);
  } else {
    return a > 0 ? T{1} : a < 0 ? T{-1} : a == 0 ? T{0} : a;
  }
}

/// CUDA's `hypot` may round the greatest finite number up to infinity, however small the other is.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T hypotenuse(T a, T b) {
  const T length = Kokkos::hypot(a, b);
  if (!Kokkos::isinf(length)) return length;
  const T longer = Kokkos::fmax(Kokkos::fabs(a), Kokkos::fabs(b));
  const T shorter = Kokkos::fmin(Kokkos::fabs(a), Kokkos::fabs(b));
  return shorter < longer * Kokkos::Experimental::epsilon_v<T> ? longer : length;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto absolute(T a) {
  if constexpr (IsComplex<T>) {
    return hypotenuse(a.re, a.im);
  } else if constexpr (std::integral<T>) {
    return static_cast<T>(a < 0 ? 0 - wrapping(a) : wrapping(a));
  } else {
    return Kokkos::fabs(a);
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_infinite(T a) {
  if constexpr (IsComplex<T>) {
    return is_infinite(a.re) || is_infinite(a.im);
  } else {
    constexpr T infinity = Kokkos::Experimental::infinity_v<T>;
    return Kokkos::fabs(a) == infinity;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(T a) {
  if constexpr (IsComplex<T>) {
    return is_finite(a.re) && is_finite(a.im);
  } else {
    constexpr T infinity = Kokkos::Experimental::infinity_v<T>;
    return Kokkos::fabs(a) < infinity;
  }
}

}  // namespace facet::detail::math
