#pragma once

#include <facet/ops/opcode.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include "complex.hpp"
#include "numbers.hpp"
#include "routines.hpp"

// What each routine does to one element, on every back end.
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

/// Complex numbers are ordered by real part, then imaginary part, and NaN has no place.
template <Opcode Op, class T>
KOKKOS_FORCEINLINE_FUNCTION bool compared(T a, T b) {
  if constexpr (Op == Opcode::not_equal) {
    return !compared<Opcode::equal>(a, b);
  } else if constexpr (IsComplex<T>) {
    const bool by_real = Op != Opcode::equal && a.re < b.re && !is_nan(a) && !is_nan(b);
    return by_real || (a.re == b.re && compared<Op>(a.im, b.im));
  } else {
    return Op == Opcode::equal ? a == b : Op == Opcode::less ? a < b : a <= b;
  }
}

/// NaN wins.
template <Opcode Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T extreme(T a, T b) {
  const bool first =
      Op == Opcode::minimum ? compared<Opcode::less>(a, b) : compared<Opcode::less>(b, a);
  return (static_cast<int>(first) | static_cast<int>(is_nan(a))) != 0 ? a : b;
}

template <class T>
struct Division {
  T quotient, remainder;
};

/// As Python's `divmod`. Dividing by 0 gives 0 twice, and the one quotient too large wraps.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION Division<T> divided(T a, T b) {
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
KOKKOS_FORCEINLINE_FUNCTION Division<T> divided(T a, T b) {
  const T rest = Kokkos::fmod(a, b);
  if (b == 0) return {a / b, rest};
  const bool crosses = rest != 0 && (rest < 0) != (b < 0);
  const T nearly_whole = (a - rest) / b - (crosses ? T{1} : T{0});
  const T below = Kokkos::floor(nearly_whole);
  const T whole = nearly_whole - below > T{0.5} ? below + 1 : below;
  return {nearly_whole == 0 ? Kokkos::copysign(T{0}, a / b) : whole,
          rest == 0 ? Kokkos::copysign(T{0}, b) : (crosses ? rest + b : rest)};
}

/// As C's `%`, with the sign of `a`. It is 0 for a `b` of 0.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T truncated_remainder(T a, T b) {
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return 0;  // The quotient could overflow.
  }
  return b == 0 ? T{0} : static_cast<T>(a % b);
}

/// It wraps. A negative power is the true one, truncated; of 0, it is 0.
template <std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T integer_power(T base, T exponent) {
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

// Each function below is compiled only for the types of `compiled_types`.

template <Opcode Op, std::integral T>
KOKKOS_FORCEINLINE_FUNCTION T on_numbers(T a, [[maybe_unused]] T b) {
  using enum Opcode;
  using Wrapping = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  [[maybe_unused]] constexpr Wrapping last_bit = 8 * sizeof(T) - 1;
  [[maybe_unused]] const auto x = static_cast<Wrapping>(a);
  [[maybe_unused]] const auto y = static_cast<Wrapping>(b);
  [[maybe_unused]] const bool below_zero = std::is_signed_v<T> && (x >> last_bit & 1U) != 0;
  // clang-format off
  if constexpr (Op == add) return static_cast<T>(x + y);
  else if constexpr (Op == subtract) return static_cast<T>(x - y);
  else if constexpr (Op == multiply) return static_cast<T>(x * y);
  else if constexpr (Op == floor_divide) return divided(a, b).quotient;
  else if constexpr (Op == remainder) return divided(a, b).remainder;
  else if constexpr (Op == fmod) return truncated_remainder(a, b);
  else if constexpr (Op == power) return integer_power(a, b);
  else if constexpr (Op == negative) return static_cast<T>(0 - x);
  else if constexpr (Op == absolute) return static_cast<T>(below_zero ? 0 - x : x);
  else if constexpr (Op == sign) return static_cast<T>(below_zero ? -1 : a != 0 ? 1 : 0);
  else if constexpr (Op == bitwise_and) return static_cast<T>(x & y);
  else if constexpr (Op == bitwise_or) return static_cast<T>(x | y);
  else if constexpr (Op == bitwise_xor) return static_cast<T>(x ^ y);
  else if constexpr (Op == invert) return static_cast<T>(~x);
  else if constexpr (Op == left_shift) return static_cast<T>(y > last_bit ? 0 : x << y);
  else return static_cast<T>(y > last_bit ? (below_zero ? -1 : 0) : a >> y);
  // clang-format on
}

/// CUDA's may round the greatest finite number up to infinity, however small the other side is.
template <std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T hypotenuse(T a, T b) {
  const T length = Kokkos::hypot(a, b);
  if (!Kokkos::isinf(length)) return length;
  const T longer = Kokkos::fmax(Kokkos::fabs(a), Kokkos::fabs(b));
  const T shorter = Kokkos::fmin(Kokkos::fabs(a), Kokkos::fabs(b));
  return shorter < longer * Kokkos::Experimental::epsilon_v<T> ? longer : length;
}

template <Opcode Op, std::floating_point T>
KOKKOS_FORCEINLINE_FUNCTION T on_numbers(T a, [[maybe_unused]] T b) {
  using enum Opcode;
  // clang-format off
  if constexpr (Op == add) return a + b;
  else if constexpr (Op == subtract) return a - b;
  else if constexpr (Op == multiply) return a * b;
  else if constexpr (Op == divide) return a / b;
  else if constexpr (Op == floor_divide) return divided(a, b).quotient;
  else if constexpr (Op == remainder) return divided(a, b).remainder;
  else if constexpr (Op == power) return Kokkos::pow(a, b);
  else if constexpr (Op == negative) return -a;
  else if constexpr (Op == absolute) return Kokkos::fabs(a);
  else if constexpr (Op == sign) return a > 0 ? T{1} : a < 0 ? T{-1} : a == 0 ? T{0} : a;
  else if constexpr (Op == floor) return Kokkos::floor(a);
  else if constexpr (Op == ceil) return Kokkos::ceil(a);
  else if constexpr (Op == trunc) return Kokkos::trunc(a);
  else if constexpr (Op == rint || Op == round) return std::rint(a);
  else if constexpr (Op == fmod) return Kokkos::fmod(a, b);
  else if constexpr (Op == heaviside) return a > 0 ? T{1} : a < 0 ? T{0} : a == 0 ? b : a;
  else if constexpr (Op == copysign) return Kokkos::copysign(a, b);
  else if constexpr (Op == sqrt) return Kokkos::sqrt(a);
  else if constexpr (Op == cbrt) return Kokkos::cbrt(a);
  else if constexpr (Op == hypot) return hypotenuse(a, b);
  else if constexpr (Op == exp) return Kokkos::exp(a);
  else if constexpr (Op == exp2) return Kokkos::exp2(a);
  else if constexpr (Op == expm1) return Kokkos::expm1(a);
  else if constexpr (Op == log) return Kokkos::log(a);
  else if constexpr (Op == log2) return Kokkos::log2(a);
  else if constexpr (Op == log10) return Kokkos::log10(a);
  else if constexpr (Op == log1p) return Kokkos::log1p(a);
  else if constexpr (Op == erf) return Kokkos::erf(a);
  else if constexpr (Op == sin) return Kokkos::sin(a);
  else if constexpr (Op == cos) return Kokkos::cos(a);
  else if constexpr (Op == tan) return Kokkos::tan(a);
  else if constexpr (Op == arcsin) return Kokkos::asin(a);
  else if constexpr (Op == arccos) return Kokkos::acos(a);
  else if constexpr (Op == arctan) return Kokkos::atan(a);
  else if constexpr (Op == arctan2) return Kokkos::atan2(a, b);
  else if constexpr (Op == sinh) return Kokkos::sinh(a);
  else if constexpr (Op == cosh) return Kokkos::cosh(a);
  else if constexpr (Op == tanh) return Kokkos::tanh(a);
  else if constexpr (Op == arcsinh) return Kokkos::asinh(a);
  else if constexpr (Op == arccosh) return Kokkos::acosh(a);
  else if constexpr (Op == arctanh) return Kokkos::atanh(a);
  else static_assert(Op == arctanh, "this opcode has no arithmetic for real numbers");
  // clang-format on
}

template <Opcode Op, IsComplex T>
KOKKOS_FORCEINLINE_FUNCTION auto on_numbers(T a, [[maybe_unused]] T b) {
  using enum Opcode;
  // clang-format off
  if constexpr (Op == add) return T{a.re + b.re, a.im + b.im};
  else if constexpr (Op == subtract) return T{a.re - b.re, a.im - b.im};
  else if constexpr (Op == multiply) return product(a, b);
  else if constexpr (Op == divide) return quotient(a, b);
  else if constexpr (Op == negative) return T{-a.re, -a.im};
  else if constexpr (Op == conjugate) return T{a.re, -a.im};
  else if constexpr (Op == absolute) return hypotenuse(a.re, a.im);
  else if constexpr (Op == real) return a.re;
  else if constexpr (Op == imag) return a.im;
  else return convert<T>(complex_function<Op>(convert<Complex128>(a), convert<Complex128>(b)));
  // clang-format on
}

template <Opcode Op, class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_of_class(T a) {
  if constexpr (IsComplex<T>) {
    return Op == Opcode::isinf ? is_of_class<Op>(a.re) || is_of_class<Op>(a.im)
                               : is_of_class<Op>(a.re) && is_of_class<Op>(a.im);
  } else {
    constexpr T infinity = Kokkos::Experimental::infinity_v<T>;
    return Op == Opcode::isinf ? Kokkos::fabs(a) == infinity : Kokkos::fabs(a) < infinity;
  }
}

/// A routine with its types.
template <int Index>
struct Typed {
  static constexpr Opcode opcode = routines.list[Index].opcode;
  static constexpr bool is_cast = opcode == cast_opcode;
  static constexpr bool is_ordering = is_comparison(opcode);
  static constexpr int arity = operand_count(opcode);

  using Operand = Stored<routines.list[Index].type>;
  using First = std::conditional_t<opcode == Opcode::where, std::uint8_t, Operand>;
  using Result = Stored<routines.list[Index].result>;

  /// Its code is long, so a GPU calls it where it would repeat others.
  static constexpr bool is_long =
      (opcode >= Opcode::floor_divide && opcode <= Opcode::power) || opcode == Opcode::fmod ||
      (opcode >= Opcode::cbrt && !is_cast) ||
      (IsComplex<Operand> &&
       (opcode == Opcode::divide || opcode == Opcode::absolute || opcode == Opcode::sqrt));

  /// Operands beyond its arity are ignored.
  KOKKOS_FORCEINLINE_FUNCTION static Result apply(First a, [[maybe_unused]] Operand b,
                                                  [[maybe_unused]] Operand c) {
    using enum Opcode;
    // clang-format off
    if constexpr (is_cast) return convert<Result>(a);
    else if constexpr (opcode == positive) return a;
    else if constexpr (opcode == where) return a != 0 ? b : c;
    else if constexpr (is_ordering) return compared<opcode>(a, b) ? 1 : 0;
    else if constexpr (opcode == minimum || opcode == maximum) return extreme<opcode>(a, b);
    else if constexpr (opcode == isinf || opcode == isfinite) return is_of_class<opcode>(a) ? 1 : 0;
    else return on_numbers<opcode>(a, b);
    // clang-format on
  }
};

}  // namespace facet::detail
