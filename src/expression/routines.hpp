#pragma once

#include <facet/ops/opcode.hpp>
#include <facet/ops/types.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

// Which operations are compiled for which types. `Program` builds all others from these: `greater`
// from `less`, f16 arithmetic from that of f32, and signed sums from unsigned ones.
namespace facet::detail {

/// What a cast has in place of an opcode.
inline constexpr auto cast_opcode = static_cast<Opcode>(opcode_count);

/// An operation on operands of one type; for `where`, on a bool and two of that type.
struct Routine {
  Opcode opcode;
  ElementType type;
  ElementType result;
};

inline constexpr TypeSet unsigned_types = types::integers - types::signed_integers;
inline constexpr TypeSet real_types{ElementType::f32, ElementType::f64};
inline constexpr TypeSet inexact_types = real_types | types::complex;

constexpr int bytes_of(ElementType type) {
  return []<class... Types>(TypeList<Types...>) {
    return std::array<int, ElementTypes::size>{sizeof(Types)...};
  }(ElementTypes{})[static_cast<std::size_t>(type)];
}

constexpr ElementType unsigned_of(int bytes) {
  using enum ElementType;
  return bytes == 1 ? u8 : bytes == 2 ? u16 : bytes == 4 ? u32 : u64;
}

/// The type of a complex number's parts; any other type itself.
constexpr ElementType part_of(ElementType type) {
  using enum ElementType;
  return type == c64 ? f32 : type == c128 ? f64 : type;
}

constexpr TypeSet compiled_types(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case add:
    case subtract:
    case multiply:
    case negative:
    case equal:
    case not_equal:
      return unsigned_types | inexact_types;
    case less:
    case less_equal:
    case minimum:
    case maximum:
    case power:
      return types::integers | inexact_types;
    case floor_divide:
    case remainder:
    case fmod:
    case sign:
      return types::integers | real_types;
    case absolute:
      return types::signed_integers | inexact_types;
    case bitwise_and:
    case bitwise_or:
    case bitwise_xor:
    case invert:
    case left_shift:
      return unsigned_types;
    case right_shift:
      return types::integers;
    case positive:
    case where:
      return unsigned_types | types::complex;
    case real:
    case imag:
    case conjugate:
      return types::complex;
    case divide:
    case isinf:
    case isfinite:
    case sqrt:
    case exp:
    case log:
    case sin:
    case cos:
    case tan:
    case sinh:
    case cosh:
    case tanh:
      return inexact_types;
    case square:
    case greater:
    case greater_equal:
    case logical_and:
    case logical_or:
    case logical_xor:
    case logical_not:
    case isnan:
      return {};
    default:
      return real_types;
  }
}

constexpr bool is_comparison(Opcode opcode) {
  return opcode >= Opcode::equal && opcode <= Opcode::greater_equal;
}

constexpr ElementType result_of(Opcode opcode, ElementType type) {
  using enum Opcode;
  if (is_comparison(opcode) || opcode == isinf || opcode == isfinite) return ElementType::boolean;
  if (opcode == fmod && type == ElementType::boolean) return ElementType::i8;
  return opcode == absolute || opcode == real || opcode == imag ? part_of(type) : type;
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
  if (real_types.has(from)) return !types::complex.has(to) || part_of(to) == from;
  return from == f16 ? to == f32 : types::complex.has(from) && types::complex.has(to);
}

struct Routines {
  Routine list[384]{};
  int size = 0;

  /// Positions in the list, or -1.
  std::int16_t operations[opcode_count][ElementTypes::size]{};
  std::int16_t casts[ElementTypes::size][ElementTypes::size]{};

  constexpr Routines() {
    const auto add = [this](bool wanted, Routine routine) {
      if (wanted) list[size++] = routine;
      return static_cast<std::int16_t>(wanted ? size - 1 : -1);
    };
    for (int t = 0; t < ElementTypes::size; ++t) {
      const auto type = static_cast<ElementType>(t);
      for (int o = 0; o < opcode_count; ++o) {
        const auto opcode = static_cast<Opcode>(o);
        operations[o][t] =
            add(compiled_types(opcode).has(type), {opcode, type, result_of(opcode, type)});
      }
      for (int r = 0; r < ElementTypes::size; ++r) {
        const auto result = static_cast<ElementType>(r);
        casts[t][r] = add(is_compiled_cast(type, result), {cast_opcode, type, result});
      }
    }
  }

  /// A type that has no routine of its own uses that of the unsigned type with its bits.
  [[nodiscard]] constexpr int find(Opcode opcode, ElementType type) const {
    const std::int16_t* row = operations[static_cast<int>(opcode)];
    const int own = row[static_cast<int>(type)];
    return own >= 0 ? own : row[static_cast<int>(unsigned_of(bytes_of(type)))];
  }

  /// For the floats of that many bytes.
  [[nodiscard]] constexpr int find_widest(Opcode opcode, int bytes) const {
    return find(opcode, bytes == sizeof(float) ? ElementType::f32 : ElementType::f64);
  }

  [[nodiscard]] constexpr int find_cast(ElementType from, ElementType to) const {
    return casts[static_cast<int>(from)][static_cast<int>(to)];
  }
};

inline constexpr Routines routines;

constexpr int operand_count(Opcode opcode) {
  using enum Opcode;
  if (opcode == where) return 3;
  const bool binary = opcode <= power || (opcode >= minimum && opcode <= right_shift) ||
                      opcode == fmod || opcode == copysign || opcode == heaviside ||
                      opcode == hypot || opcode == arctan2;
  return binary && opcode != logical_not && opcode != invert ? 2 : 1;
}

}  // namespace facet::detail
