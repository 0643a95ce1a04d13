#pragma once

#include <cstdint>
#include <type_traits>

#include "expression/bytecode.hpp"

// The host divides and decodes the work once for each launch, so that a GPU's threads need not.
namespace facet::detail {

/// Divides the elements among a GPU's threads. Each row is cut into *packs*, which take one vector
/// load of at most 16 bytes. A thread's *tile* is a few packs in a striped arrangement: consecutive
/// threads take consecutive packs.
struct Tiling {
  static constexpr int packs = 2;

  /// The number of threads whose packs interleave. Any number is correct, and loads coalesce if it
  /// is a multiple of the warp size, as 64 is on every GPU. It is a constant to save registers.
  static constexpr int stripe_width = 64;

  explicit Tiling(const Bytecode& code);

  std::int64_t packs_per_row, all_packs, tiles;

  /// The number of leading packs that are full, and have no gaps between them.
  std::int64_t full_packs;

  /// A bit for each array in which those packs are contiguous and aligned.
  std::uint32_t packed_arrays = 0;
};

/// The commonest kind of step, decoded into one word. It adds, subtracts, multiplies or copies
/// floats of the program's full width. Its operands need no conversion, and it stores no output.
class FastStep {
 public:
  enum Kind : std::uint8_t { none, multiply, add, subtract, subtract_from, copy };

  /// An operand is encoded as one of these plus its index. Only the second can be a constant.
  enum Place : std::uint8_t {
    slots = 0,
    inputs = slots + limits::program_slots,
    latest = inputs + limits::program_arrays,  ///< As the second operand, it repeats the first.
    constants
  };

  FastStep() = default;

  /// The result is stored in `slot`, unless that is `latest`.
  FastStep(Kind kind, std::uint32_t first, std::uint32_t second, std::uint32_t slot)
      : bits_(kind | first << 8U | second << 16U | slot << 24U) {}

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t kind() const { return bits_ & 0xffU; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first() const { return bits_ >> 8U & 0xffU; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t second() const { return bits_ >> 16U & 0xffU; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t slot() const { return bits_ >> 24U; }

 private:
  std::uint32_t bits_ = none;  // nvcc would load and widen bytes or bit-fields one by one.
};

FastStep fast_step(const Bytecode& code, const Tiling& tiling, int step);

template <class AnyBytecode>
struct TiledBytecode : AnyBytecode {
  explicit TiledBytecode(const Bytecode& code) : AnyBytecode(code), tiling(code) {
    for (int i = 0; i < code.step_count; ++i) fast_steps[i] = fast_step(code, tiling, i);
  }

  Tiling tiling;
  FastStep fast_steps[std::extent_v<decltype(AnyBytecode::steps)> + 1];  ///< A `none` ends them.
};

}  // namespace facet::detail
