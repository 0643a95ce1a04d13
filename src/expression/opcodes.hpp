#pragma once

#include <facet/ops/opcode.hpp>
#include <facet/ops/types.hpp>

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "arithmetic.hpp"

// The table of opcodes. Each has one row, which holds all that Facet knows about it.
namespace facet::detail::opcodes {

/// What `Program` does with operands of a type that the opcode takes, but is not compiled for.
/// Arithmetic on f16 needs none of these, since it always goes through f32.
enum Fallback : std::uint8_t {
  same_bits,  ///< It uses the routine for unsigned integers of that size.
  to_float,   ///< It converts each integer to the smallest float that NumPy allows for it.
  to_f64,     ///< It converts integers to f64.
  unchanged,  ///< The result is the operand.
  gives_0,
  gives_1
};

enum Property : std::uint16_t {
  none = 0,
  python = 1U << 0U,        ///< Python has an operator for it, which folds constants in its way.
  predicate = 1U << 1U,     ///< Its result is a bool.
  comparison = 1U << 2U,    ///< It compares any two integers exactly, whatever their types.
  logical = 1U << 3U,       ///< Its operands are converted to bool.
  real_result = 1U << 4U,   ///< It gives a real number for a complex one.
  no_bool = 1U << 5U,       ///< It refuses operands that are all bool.
  bool_as_i8 = 1U << 6U,    ///< It converts operands that are all bool to i8.
  slow = 1U << 7U,          ///< Its code is long, so it is neither unrolled nor vectorised.
  slow_complex = 1U << 8U,  ///< It is `slow` for complex numbers.
  relation = python | predicate | comparison
};

enum class Argument : std::uint8_t { a, b, zero };

/// Another opcode that does the work, and the arguments that it is given.
struct Rewrite {
  Opcode opcode;
  Argument first, second;
};

struct Info {
  std::string_view name;
  int arity = 0;
  TypeSet compiled{};  ///< The types of operands that it has a routine for.
  Fallback fallback = same_bits;
  unsigned properties = none;
  std::optional<Rewrite> rewrite{};

  /// Whether it has any of the properties.
  [[nodiscard]] constexpr bool is(unsigned some) const { return (properties & some) != 0; }
};

template <Opcode Op>
struct Row {};

/// A row. Its arithmetic is an expression in the operands `a`, `b` and `c`, of type `T`. An
/// integer result is best narrowed there, so that GCC vectorises the loop at the width of `T`.
#define FACET_OPCODE(name, arity, compiled, fallback, properties, ...)                             \
  template <>                                                                                      \
  struct Row<Opcode::name> {                                                                       \
    static constexpr Info info{#name, arity, compiled, fallback, properties};                      \
    template <class First, class T>                                                                \
    KOKKOS_FORCEINLINE_FUNCTION static auto apply(First a, [[maybe_unused]] T b,                   \
                                                  [[maybe_unused]] T c) -> decltype(__VA_ARGS__) { \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  };

/// A row whose arithmetic is that of another opcode, which saves compiling it for each type.
#define FACET_REWRITE(name, arity, properties, other, first, second)                       \
  template <>                                                                              \
  struct Row<Opcode::name> {                                                               \
    static constexpr Info info{                                                            \
        #name,     arity,      TypeSet(),                                                  \
        same_bits, properties, Rewrite{Opcode::other, Argument::first, Argument::second}}; \
  };

using math::widened;
using math::wrapping;
using types::complex;
using types::integers;
using types::signed_integers;
inline constexpr TypeSet uints = unsigned_types;
inline constexpr TypeSet reals = real_types;
inline constexpr TypeSet inexact = reals | complex;

// clang-format off
//           name, arity, compiled types, fallback, properties, arithmetic
FACET_OPCODE(add, 2, uints | inexact, same_bits, python, T(wrapping(a) + wrapping(b)))
FACET_OPCODE(subtract, 2, uints | inexact, same_bits, python | no_bool,
             T(wrapping(a) - wrapping(b)))
FACET_OPCODE(multiply, 2, uints | inexact, same_bits, python, T(wrapping(a) * wrapping(b)))
FACET_OPCODE(divide, 2, inexact, to_f64, python | slow_complex, a / b)
FACET_OPCODE(floor_divide, 2, integers | reals, same_bits, python | bool_as_i8 | slow,
             math::divmod(a, b).quotient)
FACET_OPCODE(remainder, 2, integers | reals, same_bits, python | bool_as_i8 | slow,
             math::divmod(a, b).remainder)
FACET_OPCODE(fmod, 2, integers | reals, same_bits, bool_as_i8 | slow, math::fmod(a, b))
FACET_OPCODE(power, 2, integers | inexact, same_bits, python | bool_as_i8 | slow,
             math::power(widened(a), widened(b)))
FACET_OPCODE(negative, 1, uints | inexact, same_bits, python | no_bool, T(-wrapping(a)))
FACET_OPCODE(positive, 1, uints | complex, same_bits, python | no_bool, a)
FACET_OPCODE(absolute, 1, signed_integers | inexact, unchanged, real_result | slow_complex,
             math::absolute(a))
FACET_OPCODE(sign, 1, integers | reals, same_bits, no_bool, math::sign(a))
FACET_OPCODE(minimum, 2, integers | inexact, same_bits, none, math::extreme((a < b), a, b))
FACET_OPCODE(maximum, 2, integers | inexact, same_bits, none, math::extreme((b < a), a, b))
FACET_OPCODE(where, 3, uints | complex, same_bits, none, T(a != 0 ? b : c))

FACET_OPCODE(equal, 2, uints | inexact, same_bits, relation, a == b)
FACET_OPCODE(not_equal, 2, uints | inexact, same_bits, relation, !(a == b))
FACET_OPCODE(less, 2, integers | inexact, same_bits, relation, a < b)
FACET_OPCODE(less_equal, 2, integers | inexact, same_bits, relation, a <= b)
FACET_OPCODE(isinf, 1, inexact, gives_0, predicate, math::is_infinite(a))
FACET_OPCODE(isfinite, 1, inexact, gives_1, predicate, math::is_finite(a))

FACET_OPCODE(bitwise_and, 2, uints, same_bits, python, a & b)
FACET_OPCODE(bitwise_or, 2, uints, same_bits, python, a | b)
FACET_OPCODE(bitwise_xor, 2, uints, same_bits, python, a ^ b)
FACET_OPCODE(invert, 1, uints, same_bits, python, T(~a))
FACET_OPCODE(left_shift, 2, uints, same_bits, python | bool_as_i8, math::left_shift(a, b))
FACET_OPCODE(right_shift, 2, integers, same_bits, python | bool_as_i8, math::right_shift(a, b))

FACET_OPCODE(real, 1, complex, unchanged, real_result, a.re)
FACET_OPCODE(imag, 1, complex, gives_0, real_result, a.im)
FACET_OPCODE(conjugate, 1, complex, unchanged, bool_as_i8, T{a.re, -a.im})

FACET_OPCODE(floor, 1, reals, unchanged, none, Kokkos::floor(a))
FACET_OPCODE(ceil, 1, reals, unchanged, none, Kokkos::ceil(a))
FACET_OPCODE(trunc, 1, reals, unchanged, none, Kokkos::trunc(a))
FACET_OPCODE(round, 1, reals, unchanged, none, std::rint(a))
FACET_OPCODE(rint, 1, reals, to_float, none, std::rint(a))
FACET_OPCODE(copysign, 2, reals, to_float, none, Kokkos::copysign(a, b))
FACET_OPCODE(heaviside, 2, reals, to_float, none, math::heaviside(a, b))
FACET_OPCODE(sqrt, 1, inexact, to_float, slow_complex, math::sqrt(widened(a)))
FACET_OPCODE(cbrt, 1, reals, to_float, slow, Kokkos::cbrt(a))
FACET_OPCODE(hypot, 2, reals, to_float, slow, math::hypotenuse(a, b))
FACET_OPCODE(exp, 1, inexact, to_float, slow, math::exp(widened(a)))
FACET_OPCODE(exp2, 1, reals, to_float, slow, Kokkos::exp2(a))
FACET_OPCODE(expm1, 1, reals, to_float, slow, Kokkos::expm1(a))
FACET_OPCODE(log, 1, inexact, to_float, slow, math::log(widened(a)))
FACET_OPCODE(log2, 1, reals, to_float, slow, Kokkos::log2(a))
FACET_OPCODE(log10, 1, reals, to_float, slow, Kokkos::log10(a))
FACET_OPCODE(log1p, 1, reals, to_float, slow, Kokkos::log1p(a))
FACET_OPCODE(erf, 1, reals, to_float, slow, Kokkos::erf(a))
FACET_OPCODE(sin, 1, inexact, to_float, slow, math::sin(widened(a)))
FACET_OPCODE(cos, 1, inexact, to_float, slow, math::cos(widened(a)))
FACET_OPCODE(tan, 1, inexact, to_float, slow, math::tan(widened(a)))
FACET_OPCODE(arcsin, 1, reals, to_float, slow, Kokkos::asin(a))
FACET_OPCODE(arccos, 1, reals, to_float, slow, Kokkos::acos(a))
FACET_OPCODE(arctan, 1, reals, to_float, slow, Kokkos::atan(a))
FACET_OPCODE(arctan2, 2, reals, to_float, slow, Kokkos::atan2(a, b))
FACET_OPCODE(sinh, 1, inexact, to_float, slow, math::sinh(widened(a)))
FACET_OPCODE(cosh, 1, inexact, to_float, slow, math::cosh(widened(a)))
FACET_OPCODE(tanh, 1, inexact, to_float, slow, math::tanh(widened(a)))
FACET_OPCODE(arcsinh, 1, reals, to_float, slow, Kokkos::asinh(a))
FACET_OPCODE(arccosh, 1, reals, to_float, slow, Kokkos::acosh(a))
FACET_OPCODE(arctanh, 1, reals, to_float, slow, Kokkos::atanh(a))

//            name, arity, properties, the other opcode and its arguments
FACET_REWRITE(square, 1, bool_as_i8, multiply, a, a)
FACET_REWRITE(greater, 2, relation, less, b, a)
FACET_REWRITE(greater_equal, 2, relation, less_equal, b, a)
FACET_REWRITE(isnan, 1, predicate, not_equal, a, a)
FACET_REWRITE(logical_and, 2, predicate | logical, bitwise_and, a, b)
FACET_REWRITE(logical_or, 2, predicate | logical, bitwise_or, a, b)
FACET_REWRITE(logical_xor, 2, predicate | logical, bitwise_xor, a, b)
FACET_REWRITE(logical_not, 1, predicate | logical, equal, a, zero)
// clang-format on

#undef FACET_OPCODE
#undef FACET_REWRITE

/// The type of the first operand, where the others have type `T`. Only `where` has three.
template <int Arity, class T>
using FirstOperand = std::conditional_t<Arity == 3, std::uint8_t, T>;

/// The row is not compiled for that type, or its arithmetic takes it.
template <class R, ElementType Type, class T = Stored<Type>>
concept Handles = !R::info.compiled.has(Type) ||
                  requires(FirstOperand<R::info.arity, T> a, T b) { R::apply(a, b, b); };

/// Whether each type that the opcode takes leads to a routine or to a known result.
constexpr bool covers_its_types(const Info& info) {
  if (info.rewrite) return true;
  const TypeSet needed = info.fallback == same_bits                             ? uints
                         : info.fallback == to_float || info.fallback == to_f64 ? reals
                                                                                : TypeSet();
  return !info.compiled.empty() && (needed - info.compiled).empty();
}

template <class R, class... Types>
constexpr bool handles_all(TypeList<Types...> /*list*/) {
  return (Handles<R, element_type_of<Types>> && ...);
}

template <class R>
concept CompleteRow = (covers_its_types(R::info)) && (handles_all<R>(ElementTypes{}));

template <std::size_t... Values>
constexpr auto make_table(std::index_sequence<Values...> /*values*/) {
  static_assert((CompleteRow<Row<static_cast<Opcode>(Values)>> && ...),
                "each opcode needs a row, with arithmetic for all its types");
  return std::array<Info, opcode_count>{Row<static_cast<Opcode>(Values)>::info...};
}

inline constexpr auto table = make_table(std::make_index_sequence<opcode_count>{});

constexpr const Info& info(Opcode opcode) { return table.at(static_cast<std::size_t>(opcode)); }

}  // namespace facet::detail::opcodes
