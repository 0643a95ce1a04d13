#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "numbers.hpp"
#include "opcodes.hpp"

// A *routine* is an opcode that is compiled for one type, or a cast between two types. `Program`
// lowers all other operations to routines, and its instructions name them by number.
namespace facet::detail {

/// A cast is the opcode `positive` with another type of result.
struct Signature {
  Opcode opcode;
  ElementType type;  ///< The type of all operands, but the condition of `where`.
  ElementType result;

  [[nodiscard]] constexpr bool is_copy() const {
    return opcode == Opcode::positive && type == result;
  }
};

constexpr ElementType result_of(Opcode opcode, ElementType type) {
  if (opcodes::info(opcode).is(opcodes::predicate)) return ElementType::boolean;
  return opcodes::info(opcode).is(opcodes::real_result) ? component_type(type) : type;
}

/// Other casts are chains of these, or only give the same bits another type.
constexpr bool is_compiled_cast(ElementType from, ElementType to) {
  using enum ElementType;
  if (types::integers.has(from)) {
    if (!unsigned_types.has(to)) return real_types.has(to);
    return bytes_of(from) < bytes_of(to) ||
           (bytes_of(from) > bytes_of(to) && unsigned_types.has(from));
  }
  if (from == to || to == boolean) return false;
  if (real_types.has(from)) return !types::complex.has(to) || component_type(to) == from;
  return from == f16 ? to == f32 : types::complex.has(from) && types::complex.has(to);
}

struct Routines {
  Signature list[(opcode_count + ElementTypes::size) * ElementTypes::size]{};
  int size = 0;

  /// Positions in the list, or -1.
  std::int16_t operations[opcode_count][ElementTypes::size]{};
  std::int16_t casts[ElementTypes::size][ElementTypes::size]{};

  constexpr Routines() {
    const auto add = [this](bool wanted, Signature signature) {
      if (wanted) list[size++] = signature;
      return static_cast<std::int16_t>(wanted ? size - 1 : -1);
    };
    for (int t = 0; t < ElementTypes::size; ++t) {
      const auto type = static_cast<ElementType>(t);
      for (int o = 0; o < opcode_count; ++o) {
        const auto opcode = static_cast<Opcode>(o);
        operations[o][t] =
            add(opcodes::info(opcode).compiled.has(type), {opcode, type, result_of(opcode, type)});
      }
      for (int r = 0; r < ElementTypes::size; ++r) {
        const auto result = static_cast<ElementType>(r);
        casts[t][r] = add(is_compiled_cast(type, result), {Opcode::positive, type, result});
      }
    }
  }

  /// A type that has no routine of its own uses that of the unsigned type of its size.
  [[nodiscard]] constexpr int find(Opcode opcode, ElementType type) const {
    const std::int16_t* row = operations[static_cast<int>(opcode)];
    const int own = row[static_cast<int>(type)];
    return own >= 0 ? own : row[static_cast<int>(unsigned_of(bytes_of(type)))];
  }

  /// The routine for floats of that many bytes.
  [[nodiscard]] constexpr int find_real(Opcode opcode, int bytes) const {
    return find(opcode, bytes == sizeof(float) ? ElementType::f32 : ElementType::f64);
  }

  [[nodiscard]] constexpr int find_cast(ElementType from, ElementType to) const {
    return casts[static_cast<int>(from)][static_cast<int>(to)];
  }
};

inline constexpr Routines routines;

/// The routine with that number. Both evaluators compute each element with its `apply`.
template <int Index>
struct Routine {
  static constexpr Opcode opcode = routines.list[Index].opcode;
  static constexpr int arity = opcodes::info(opcode).arity;
  static_assert(arity < 3 || opcode == Opcode::where, "a tile has room for two operands");

  using Operand = Stored<routines.list[Index].type>;
  using First = opcodes::FirstOperand<arity, Operand>;
  using Result = Stored<routines.list[Index].result>;

  static constexpr bool is_slow =
      opcodes::info(opcode).is(opcodes::slow) ||
      (IsComplex<Operand> && opcodes::info(opcode).is(opcodes::slow_complex));

  /// Operands beyond its arity are ignored.
  KOKKOS_FORCEINLINE_FUNCTION static Result apply(First a, Operand b, Operand c) {
    return convert<Result>(opcodes::Row<opcode>::apply(a, b, c));
  }
};

}  // namespace facet::detail
