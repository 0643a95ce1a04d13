#include "scalar.hpp"

#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "arithmetic.hpp"
#include "expression/evaluate.hpp"
#include "expression/opcodes.hpp"

namespace facet::detail {
namespace {

/// Computes a term of a program that has no inputs, with the evaluator that arrays go through.
Scalar value_of(Program& program, const Term& term) {
  program.output(term);
  const Bits128 bits = evaluate_constant(program);
  return visit(term.type, [&]<class T>(std::type_identity<T>) {
    T number;
    std::memcpy(static_cast<void*>(&number), &bits, sizeof(T));
    return Scalar{number, term.type};
  });
}

using Int128 = __int128;

std::optional<Int128> exact_integer(const Scalar& scalar) {
  if (scalar.wide != 0) return scalar.wide;
  if (scalar.value.type() == ElementType::u64) return scalar.value.impl_bits(ElementType::u64).low;
  return scalar.integer();
}

Scalar scalar_of(Int128 number) {
  if (number == static_cast<std::int64_t>(number)) return {static_cast<std::int64_t>(number)};
  if (number == static_cast<std::uint64_t>(number)) return {static_cast<std::uint64_t>(number)};
  return {static_cast<double>(number), std::nullopt, number};
}

/// Python's integers do not wrap around, so a result is exact up to 2^120, and a float beyond that.
std::optional<Scalar> fold_integers(Opcode opcode, Int128 a, Int128 b) {
  using enum Opcode;
  const auto x = static_cast<double>(a);
  const auto y = static_cast<double>(b);
  const double estimate = opcode == power        ? std::pow(x, y)
                          : opcode == left_shift ? (a == 0 ? 0 : x * std::exp2(y))
                          : opcode == multiply   ? x * y
                          : opcode == add        ? x + y
                          : opcode == subtract   ? x - y
                                                 : 0;
  if (std::abs(estimate) > 0x1p120 || (opcode == power && b < 0)) return Scalar{estimate};
  if ((opcode == left_shift || opcode == right_shift) && b < 0)
    throw ValueError("a shift is not negative");
  const Int128 rest = b == 0 ? 0 : (a % b + b) % b;
  if (opcode == add) return scalar_of(a + b);
  if (opcode == subtract) return scalar_of(a - b);
  if (opcode == multiply) return scalar_of(a * b);
  if (opcode == floor_divide) return scalar_of(b == 0 ? 0 : (a - rest) / b);
  if (opcode == remainder) return scalar_of(rest);
  if (opcode == negative) return scalar_of(-a);
  if (opcode == invert) return scalar_of(~a);
  if (opcode == bitwise_and) return scalar_of(a & b);
  if (opcode == bitwise_or) return scalar_of(a | b);
  if (opcode == bitwise_xor) return scalar_of(a ^ b);
  if (opcode == left_shift) return scalar_of(a == 0 ? 0 : a * (Int128{1} << b));
  if (opcode == right_shift) return scalar_of(a >> std::min<Int128>(b, 127));
  if (opcode != power) return std::nullopt;
  // Only the bases 0, 1 and -1 come here with a large exponent.
  Int128 product = 1;
  for (Int128 left = b > 128 ? 128 + b % 2 : b; left > 0; --left) product *= a;
  return scalar_of(product);
}

}  // namespace

Program::Argument Scalar::in(Program& program) const {
  if (type) return program.constant(value, *type);
  return value;
}

std::optional<std::int64_t> Scalar::integer() const {
  if (value.type() != ElementType::i64 && value.type() != ElementType::boolean) return std::nullopt;
  return static_cast<std::int64_t>(value.impl_bits(ElementType::i64).low);
}

std::optional<double> Scalar::real() const {
  if (value.type() == ElementType::c128) return std::nullopt;
  return std::bit_cast<double>(value.impl_bits(ElementType::f64).low);
}

RangeEnd Scalar::range_end() const {
  if (value.type() == ElementType::u64) return value.impl_bits(ElementType::u64).low;
  return integer() ? RangeEnd(*integer()) : RangeEnd(*real());
}

NumberList values_of(std::span<const Scalar> numbers) {
  const auto all_fit = [&](ElementType type) {
    return std::ranges::all_of(numbers, [&](const Scalar& one) { return one.value.fits(type); });
  };
  const auto as = [&]<class T>(T) {
    std::vector<T> values;
    values.reserve(numbers.size());
    for (const Scalar& one : numbers)
      values.push_back(std::bit_cast<T>(one.value.impl_bits(element_type_of<T>).low));
    return values;
  };
  if (all_fit(ElementType::i64)) return as(std::int64_t{});
  if (all_fit(ElementType::u64)) return as(std::uint64_t{});
  for (const Scalar& one : numbers) {
    const std::optional<Int128> whole = one.wide == 0 ? exact_integer(one) : std::nullopt;
    if (!whole || *whole == static_cast<Int128>(*one.real())) continue;
    throw ValueError(message(to_string(one),
                             " stays exact only in a list of integers that fit one ",
                             "64-bit type; write it as a real number to have it rounded"));
  }
  return as(0.0);
}

std::string to_string(const Scalar& scalar) {
  const ElementType type = scalar.value.type();
  const Bits128 bits = scalar.value.impl_bits(type);
  std::string text = to_text(std::bit_cast<double>(bits.low));
  if (type == ElementType::boolean) {
    text = bits.low != 0 ? "True" : "False";
  } else if (types::integers.has(type)) {
    text = type == ElementType::u64 ? message(bits.low) : message(*scalar.integer());
  } else if (type == ElementType::c128) {
    const auto imaginary = std::bit_cast<double>(bits.high);
    text += message(std::signbit(imaginary) ? "" : "+", imaginary, "j");
  } else if (text.find_first_not_of("-0123456789") == std::string::npos) {
    text += ".0";
  }
  if (scalar.wide != 0)
    text += message(" (low bits ", static_cast<std::uint64_t>(scalar.wide), ", ",
                    static_cast<std::int64_t>(scalar.wide >> 64), ")");
  return scalar.type ? message(name(*scalar.type), "(", text, ")") : text;
}

Scalar fold(Opcode opcode, std::span<const Scalar> operands) {
  const opcodes::Info& info = opcodes::info(opcode);
  const bool is_python =
      info.is(opcodes::python) &&
      std::ranges::none_of(operands, [](const Scalar& one) { return one.type.has_value(); });
  const bool is_bitwise = opcode == Opcode::bitwise_and || opcode == Opcode::bitwise_or ||
                          opcode == Opcode::bitwise_xor;
  const bool keeps_bools = is_bitwise && std::ranges::all_of(operands, [](const Scalar& one) {
                             return one.own_type() == ElementType::boolean;
                           });
  if (is_python && !keeps_bools) {
    const auto a = exact_integer(operands.front());
    const auto b = exact_integer(operands.back());
    if (a && b && info.is(opcodes::comparison) &&
        (operands[0].wide != 0 || operands[1].wide != 0)) {
      return fold(opcode, std::array{Scalar{*a > *b}, Scalar{*a < *b}});
    }
    if (const auto whole = a && b ? fold_integers(opcode, *a, *b) : std::nullopt) return *whole;
  }
  Program program;
  std::vector<Program::Argument> arguments;
  for (const Scalar& operand : operands) {
    const bool as_integer = is_python && !keeps_bools && operand.own_type() == ElementType::boolean;
    arguments.push_back(as_integer ? Literal(*operand.integer()) : operand.in(program));
  }
  const Scalar result =
      value_of(program, apply_widened(program, opcode, arguments, operands.back().is_natural()));
  return is_python ? Scalar{result.value} : result;
}

Scalar fold_cast(const Scalar& operand, ElementType type) {
  Program program;
  return value_of(program, program.cast(program.constant(operand.value, operand.own_type()), type));
}

}  // namespace facet::detail
