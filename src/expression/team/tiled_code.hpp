#pragma once

#include <cstdint>
#include <span>

#include "expression/code.hpp"

// What the host works out about a program, so that a GPU's threads need not.
namespace facet::detail {

/// How a GPU's threads share the elements. Each row is cut into *packs* that take one load of at
/// most 16 bytes, and a thread's *tile* is a few packs, such that neighbours take neighbouring
/// ones.
struct Tiling {
  static constexpr int packs = 2;

  /// The threads whose packs interleave. Any number is correct, and the loads coalesce wherever it
  /// is a multiple of the lanes, as this is on every GPU. A constant keeps the offsets out of
  /// registers.
  static constexpr int neighbours = 64;

  explicit Tiling(const Code& code);

  std::int64_t packs_per_row, all_packs, tiles;

  /// Packs below this are full, and follow each other with no gap.
  std::int64_t full_packs;

  /// A bit for each array in which those packs are contiguous and aligned.
  std::uint32_t packed_arrays = 0;
};

/// A step in one word, if it is of the commonest kind: the simplest arithmetic on the program's
/// widest floats, from operands that take no conversion, and with no output.
class Shortcut {
 public:
  enum Kind : std::uint8_t { none, multiply, add, subtract, subtract_from, copy };

  /// An operand is one of these plus its index. Only the second can be a constant.
  enum Place : std::uint8_t {
    slots = 0,
    inputs = slots + limits::program_slots,
    latest = inputs + limits::program_arrays,  ///< for the second operand, the same as the first
    constants
  };

  Shortcut() = default;

  /// `kept` is a slot, or `latest` for none.
  Shortcut(Kind kind, std::uint32_t first, std::uint32_t second, std::uint32_t kept)
      : bits_(kind | first << 8U | second << 16U | kept << 24U) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t kind() const { return bits_ & 0xffU; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first() const { return bits_ >> 8U & 0xffU; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t second() const { return bits_ >> 16U & 0xffU; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t kept() const { return bits_ >> 24U; }

 private:
  std::uint32_t bits_ = none;  // nvcc would load and widen bytes or bit-fields one by one.
};

Shortcut shortcut_for(const Code& code, const Tiling& tiling, int step);

template <class AnyCode>
struct TiledCode : AnyCode {
  explicit TiledCode(const Code& code) : AnyCode(code), tiling(code) {
    for (int i = 0; i < code.step_count; ++i) shortcuts[i] = shortcut_for(code, tiling, i);
  }

  Tiling tiling;
  Shortcut shortcuts[std::extent_v<decltype(AnyCode::steps)> + 1];  ///< and `none` after the last
};

}  // namespace facet::detail
