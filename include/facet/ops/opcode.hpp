#pragma once

#include <cstdint>
#include <string_view>

namespace facet {

/// The operations on elements, with NumPy's names and types.
// clang-format off
enum class Opcode : std::uint8_t {
  add, subtract, multiply, divide, floor_divide, remainder, power,
  negative, positive, absolute, sign, square, minimum, maximum,
  equal, not_equal, less, less_equal, greater, greater_equal,
  logical_and, logical_or, logical_xor, logical_not,
  bitwise_and, bitwise_or, bitwise_xor, invert, left_shift, right_shift,
  where, isnan, isinf, isfinite, real, imag, conjugate,
  floor, ceil, trunc, rint, copysign, sqrt, cbrt, hypot,
  exp, exp2, expm1, log, log2, log10, log1p,
  sin, cos, tan, arcsin, arccos, arctan, arctan2,
  sinh, cosh, tanh, arcsinh, arccosh, arctanh,
  round, fmod, heaviside, erf,
  impl_count  ///< No operation. New ones go just before it, so that the others keep their values.
};
// clang-format on

inline constexpr int opcode_count = static_cast<int>(Opcode::impl_count);

/// The enumerator's name, which is also that of its operation in the table.
std::string_view name(Opcode opcode);

/// The number of its operands.
int arity(Opcode opcode);

enum class Reduction : std::uint8_t { sum, min, max, mean };

std::string_view name(Reduction reduction);

}  // namespace facet
