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

// The constants of a graph, and constant folding.
namespace facet::detail {

/// A scalar with a type behaves as NumPy's do. One without is a Python number, and widens no array.
struct Scalar {
  Literal value = 0;
  std::optional<ElementType> type{};

  /// This is 0, except for an integer beyond 64 bits. `value` is then the nearest double.
  __int128 wide = 0;

  [[nodiscard]] ElementType own_type() const { return type.value_or(value.type()); }
  [[nodiscard]] Program::Argument in(Program& program) const;

  /// Whether it is a whole number that is not negative.
  [[nodiscard]] bool is_natural() const { return value.fits(ElementType::u64); }

  /// Each is empty unless the scalar is a number of that kind.
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  [[nodiscard]] std::optional<double> real() const;

  /// A real number as the end of a range, which keeps all the bits of an integer.
  [[nodiscard]] RangeEnd range_end() const;
};

using NumberList =
    std::variant<std::vector<std::int64_t>, std::vector<std::uint64_t>, std::vector<double>>;

/// Converts real numbers to the first of i64, u64 and f64 that holds them all. Throws
/// `ValueError` if that would round a 64-bit integer.
NumberList values_of(std::span<const Scalar> numbers);

/// Two scalars have the same text only if they are equal.
std::string to_string(const Scalar& scalar);

/// An operator on Python numbers follows Python's rules. All else follows the rules for arrays.
Scalar fold(Opcode opcode, std::span<const Scalar> operands);
Scalar fold_cast(const Scalar& operand, ElementType type);

}  // namespace facet::detail
