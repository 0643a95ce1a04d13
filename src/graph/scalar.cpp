#include "scalar.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "../ops/machines.hpp"
#include "../ops/routines.hpp"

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

std::optional<long double> whole_number(const Scalar& scalar) {
  if (scalar.value.type() == ElementType::u64) return scalar.value.impl_bits(ElementType::u64).low;
  return scalar.integer();
}

/// Python's integers do not wrap around. Past 64 bits, these become floats.
std::optional<Literal> fold_whole(Opcode opcode, long double a, long double b) {
  using enum Opcode;
  if (opcode == power && b < 0) return static_cast<double>(std::pow(a, b));
  long double result = 0;
  switch (opcode) {
    case add:
      result = a + b;
      break;
    case subtract:
      result = a - b;
      break;
    case multiply:
      result = a * b;
      break;
    case power:
      result = std::pow(a, b);
      break;
    case negative:
      result = -a;
      break;
    case left_shift:
      result = std::floor(a * std::exp2(b));
      break;
    default:
      return std::nullopt;
  }
  if (!(result >= -0x1p63L && result < 0x1p64L)) return static_cast<double>(result);
  return result < 0 ? Literal(static_cast<std::int64_t>(result))
                    : Literal(static_cast<std::uint64_t>(result));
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

bool are_whole(std::span<const Scalar> numbers) {
  return std::ranges::all_of(numbers, [](const Scalar& one) { return one.integer().has_value(); });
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
  return scalar.type ? message(name(*scalar.type), "(", text, ")") : text;
}

Scalar fold(Opcode opcode, std::span<const Scalar> operands) {
  const bool is_python =
      is_operator(opcode) &&
      std::ranges::none_of(operands, [](const Scalar& one) { return one.type.has_value(); });
  if (is_python) {
    const auto a = whole_number(operands.front());
    const auto b = whole_number(operands.back());
    if (const auto whole = a && b ? fold_whole(opcode, *a, *b) : std::nullopt) return {*whole};
  }
  const bool keeps_bools = opcode >= Opcode::bitwise_and && opcode <= Opcode::bitwise_xor;
  Program program;
  std::vector<Program::Argument> arguments;
  for (const Scalar& operand : operands) {
    const bool counts = is_python && !keeps_bools && operand.own_type() == ElementType::boolean;
    arguments.push_back(counts ? Literal(*operand.integer()) : operand.in(program));
  }
  const Scalar result = value_of(program, program.apply(opcode, arguments));
  return is_python ? Scalar{result.value} : result;
}

Scalar fold_cast(const Scalar& operand, ElementType type) {
  Program program;
  return value_of(program, program.cast(program.constant(operand.value, operand.own_type()), type));
}

}  // namespace facet::detail
