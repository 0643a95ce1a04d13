#pragma once

#include <facet/histogram/axis.hpp>
#include <facet/ops/opcode.hpp>
#include <facet/ops/program.hpp>
#include <facet/ops/types.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// The constants of a graph, and folding them.
namespace facet::detail {

/// With no type it is like a Python number, which widens no array; with one, like a NumPy scalar.
struct Scalar {
  Literal value = 0;
  std::optional<ElementType> type{};

  /// A whole number beyond 64 bits, of which `value` is the nearest double; otherwise 0.
  __int128 wide = 0;

  [[nodiscard]] ElementType own_type() const { return type.value_or(value.type()); }
  [[nodiscard]] Program::Argument in(Program& program) const;

  /// Whether it is a whole number that is not negative.
  [[nodiscard]] bool is_natural() const { return value.fits(ElementType::u64); }

  /// Nothing unless it is of that kind.
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  [[nodiscard]] std::optional<double> real() const;

  /// A real number as the end of a range, which keeps all the bits of an integer.
  [[nodiscard]] RangeEnd range_end() const;
};

/// Real numbers in the first 64-bit integer type that holds them all, or else as doubles. Throws
/// `ValueError` if that would round a 64-bit integer.
std::variant<std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<double>> values_of(
    std::span<const Scalar> numbers);

/// Scalars with one text are equal.
std::string to_string(const Scalar& scalar);

/// Python's operators on its own numbers give such a number; all else is as for arrays.
Scalar fold(Opcode opcode, std::span<const Scalar> operands);
Scalar fold_cast(const Scalar& operand, ElementType type);

}  // namespace facet::detail
