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
#include "expression/machines.hpp"
#include "expression/routines.hpp"

namespace facet::detail {
namespace {

/// Runs a program that has no inputs, through the routines that arrays go through.
Scalar value_of(const Program& program, const Term& term) {
  Bits128 results[limits::program_steps]{};
  const auto place = [&](Operand operand) -> const Bits128* {
    return operand.source == Source::step ? &results[operand.index]
                                          : &program.impl_constants()[operand.index].bits;
  };
  Bits128* result = results;
  for (const Instruction& step : program.impl_steps()) {
    const void* operands[3]{};
    std::transform(step.operands, step.operands + step.arity, operands, place);
    block_routine(step.routine)(result++, operands[0], operands[1], operands[2], 1);
  }
  return visit(term.type, [&]<class T>(std::type_identity<T>) {
    T number;
    std::memcpy(static_cast<void*>(&number), place(term.place), sizeof(T));
    return Scalar{number, term.type};
  });
}

bool is_operator(Opcode opcode) {
  using enum Opcode;
  return opcode <= positive || is_comparison(opcode) ||
         (opcode >= bitwise_and && opcode <= right_shift);
}

using Whole = __int128;

std::optional<Whole> whole_number(const Scalar& scalar) {
  if (scalar.wide != 0) return scalar.wide;
  if (scalar.value.type() == ElementType::u64) return scalar.value.impl_bits(ElementType::u64).low;
  return scalar.integer();
}

Scalar scalar_of(Whole number) {
  if (number == static_cast<std::int64_t>(number)) return {static_cast<std::int64_t>(number)};
  if (number == static_cast<std::uint64_t>(number)) return {static_cast<std::uint64_t>(number)};
  return {static_cast<double>(number), std::nullopt, number};
}

/// Python's integers do not wrap around. These are exact up to 2^120, and floats beyond.
std::optional<Scalar> fold_whole(Opcode opcode, Whole a, Whole b) {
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
  const Whole rest = b == 0 ? 0 : (a % b + b) % b;
  Whole product = 1;
  switch (opcode) {
    case add:
      return scalar_of(a + b);
    case subtract:
      return scalar_of(a - b);
    case multiply:
      return scalar_of(a * b);
    case floor_divide:
      return scalar_of(b == 0 ? 0 : (a - rest) / b);
    case remainder:
      return scalar_of(rest);
    case negative:
      return scalar_of(-a);
    case invert:
      return scalar_of(~a);
    case bitwise_and:
      return scalar_of(a & b);
    case bitwise_or:
      return scalar_of(a | b);
    case bitwise_xor:
      return scalar_of(a ^ b);
    case left_shift:
      return scalar_of(a == 0 ? 0 : a * (Whole{1} << b));
    case right_shift:
      return scalar_of(a >> std::min<Whole>(b, 127));
    case power:
      // Only 0, 1 and -1 come here with a large exponent.
      for (Whole left = b > 128 ? 128 + b % 2 : b; left > 0; --left) product *= a;
      return scalar_of(product);
    default:
      return std::nullopt;
  }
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

std::variant<std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<double>> values_of(
    std::span<const Scalar> numbers) {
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
    const std::optional<Whole> whole = one.wide == 0 ? whole_number(one) : std::nullopt;
    if (!whole || *whole == static_cast<Whole>(*one.real())) continue;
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
  const bool is_python =
      is_operator(opcode) &&
      std::ranges::none_of(operands, [](const Scalar& one) { return one.type.has_value(); });
  const bool is_bitwise = opcode >= Opcode::bitwise_and && opcode <= Opcode::bitwise_xor;
  const bool keeps_bools = is_bitwise && std::ranges::all_of(operands, [](const Scalar& one) {
                             return one.own_type() == ElementType::boolean;
                           });
  if (is_python && !keeps_bools) {
    const auto a = whole_number(operands.front());
    const auto b = whole_number(operands.back());
    if (a && b && is_comparison(opcode) && (operands[0].wide != 0 || operands[1].wide != 0)) {
      return fold(opcode, std::array{Scalar{*a > *b}, Scalar{*a < *b}});
    }
    if (const auto whole = a && b ? fold_whole(opcode, *a, *b) : std::nullopt) return *whole;
  }
  Program program;
  std::vector<Program::Argument> arguments;
  for (const Scalar& operand : operands) {
    const bool counts = is_python && !keeps_bools && operand.own_type() == ElementType::boolean;
    arguments.push_back(counts ? Literal(*operand.integer()) : operand.in(program));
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
