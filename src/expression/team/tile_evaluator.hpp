#pragma once

#include <facet/exec/backend/intrinsics.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include "expression/numbers.hpp"
#include "expression/routines.hpp"
#include "tiling.hpp"

namespace facet::detail {

/// A slow routine is called, since a copy for each element of a tile would take too much code.
template <int Index, class R = Routine<Index>>
__attribute__((noinline)) KOKKOS_FUNCTION typename R::Result apply_out_of_line(
    typename R::Operand a, typename R::Operand b) {
  return R::apply(a, b, b);
}

/// One GPU thread's evaluator. A `Word` can hold any value of the program. The latest result stays
/// in registers, and one that is needed later spills to a slot in local memory. Offsets are
/// computed again at each use, because the number of free registers limits the loads in flight.
template <class Word, class AnyBytecode = Bytecode>
class TileEvaluator {
 public:
  static constexpr int pack_size = 16 / sizeof(Word);
  static constexpr int size = Tiling::packs * pack_size;

  struct alignas(16) Tile {
    Word words[size];
  };

  using Slots = Tile[limits::program_slots];  ///< The spilled tiles.

  KOKKOS_FORCEINLINE_FUNCTION TileEvaluator(const TiledBytecode<AnyBytecode>& code,
                                            std::int64_t tile)
      : code_(code),
        tiling_(code.tiling),
        first_pack_(tile * Tiling::packs -
                    (tile & (Tiling::stripe_width - 1)) * (Tiling::packs - 1)) {}

  static constexpr std::uint32_t all_elements = (1U << size) - 1;

  /// A mask of the elements that lie within the arrays and pass any filter. Call `run` first.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t elements(const Slots& slots) const {
    const std::uint32_t passed =
        code_.condition < 0 ? all_elements : to_mask(slots[code_.steps[code_.condition].slot]);
    if (is_full()) return passed;
    std::uint32_t bits = 0;
    FACET_UNROLL
    for (int p = 0; p < Tiling::packs; ++p) bits |= ((1U << locate(p).count) - 1) << p * pack_size;
    return bits & passed;
  }

  /// Runs all steps, and returns the last one's results.
  KOKKOS_FORCEINLINE_FUNCTION Tile run(Slots& slots) const {
    Tile a{};
    for (int i = 0; i < code_.step_count; ++i) {
      if constexpr (sizeof(Word) <= sizeof(double)) {
        if (is_full()) i = run_fast_steps(i, a, slots);
        if (i == code_.step_count) break;
      }
      const Step& step = code_.steps[i];
      const Operand* operands = step.instruction.operands;
      const int arity = step.instruction.arity;
      Tile b;
      std::uint32_t conditions = 0;
      if (arity == 3) {
        fetch(b, *operands++, i, a, slots);
        conditions = to_mask(b);
      }
      // The first operand is fetched last, because it overwrites the latest result.
      if (arity > 1) fetch(b, operands[1], i, a, slots);
      fetch(a, operands[0], i, a, slots);
      if (arity == 3) {
        FACET_UNROLL
        for (int k = 0; k < size; ++k) {
          if ((conditions >> k & 1U) == 0) a.words[k] = b.words[k];
        }
      } else {
        dispatch<0, routine_count>(step.instruction.routine, Apply{a, b});
      }
      if (step.output >= 0) transfer<true>(a, step.output);
      if (step.spills) slots[step.slot] = a;
    }
    return a;
  }

 private:
  static constexpr int routine_count = routines.size;

  struct Apply {
    Tile& a;
    const Tile& b;

    template <int Index, class R = Routine<Index>, class T = typename R::Operand>
    KOKKOS_FORCEINLINE_FUNCTION void call() const {
      if constexpr (R::arity < 3 && sizeof(T) <= sizeof(Word) &&
                    sizeof(typename R::Result) <= sizeof(Word)) {
        FACET_UNROLL
        for (int i = 0; i < size; ++i) {
          const auto first = from_word<T>(a.words[i]);
          const auto second = from_word<T>((R::arity > 1 ? b : a).words[i]);
          if constexpr (R::is_slow) {
            a.words[i] = to_word<Word>(apply_out_of_line<Index>(first, second));
          } else {
            a.words[i] = to_word<Word>(R::apply(first, second, second));
          }
        }
      }
    }
  };

  template <Opcode Op>
  static constexpr int real_routine = routines.find_real(Op, sizeof(Word));

  /// Runs the fast steps from `i` on, for a full tile, and returns the number of the next step. The
  /// general loop would spend several times as long on decoding them as on their arithmetic.
  KOKKOS_FORCEINLINE_FUNCTION int run_fast_steps(int i, Tile& a, Slots& slots) const {
    const auto read = [&](Tile& tile, std::uint32_t place) {
      if (place < FastStep::inputs) {
        tile = slots[place];
      } else {
        move_packs<false, sizeof(Word)>(tile, code_.arrays[place - FastStep::inputs]);
      }
    };
    for (FastStep step = code_.fast_steps[i]; step.kind() != FastStep::none; ++i) {
      const FastStep next = code_.fast_steps[i + 1];
      if (step.first() != FastStep::latest) read(a, step.first());
      Tile b;
      if (step.second() < FastStep::latest) {
        read(b, step.second());
        combine(step.kind(), a, b);
      } else if (step.second() == FastStep::latest) {
        combine(step.kind(), a, a);
      } else {
        splat(b, step.second() - FastStep::constants);
        combine(step.kind(), a, b);
      }
      if (step.slot() != FastStep::latest) slots[step.slot()] = a;
      step = next;
    }
    return i;
  }

  /// This is inlined once for each kind of operand, which saves moving `b` between registers.
  KOKKOS_FORCEINLINE_FUNCTION static void combine(std::uint32_t kind, Tile& a, Tile b) {
    if (kind == FastStep::multiply) {
      Apply{a, b}.template call<real_routine<Opcode::multiply>>();
    } else if (kind == FastStep::add) {
      Apply{a, b}.template call<real_routine<Opcode::add>>();
    } else if (kind == FastStep::subtract) {
      Apply{a, b}.template call<real_routine<Opcode::subtract>>();
    } else if (kind == FastStep::subtract_from) {
      Apply{b, a}.template call<real_routine<Opcode::subtract>>();
      a = b;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void splat(Tile& tile, std::uint32_t constant) const {
    const auto word = from_word<Word>(code_.constants[constant]);
    FACET_UNROLL
    for (int i = 0; i < size; ++i) tile.words[i] = word;
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t to_mask(const Tile tile) {
    std::uint32_t bits = 0;
    FACET_UNROLL
    for (int k = 0; k < size; ++k)
      bits |= from_word<std::uint8_t>(tile.words[k]) != 0 ? 1U << k : 0;
    return bits;
  }

  /// Where a pack starts, and how many elements it has.
  struct Place {
    std::int64_t row, column;
    int count;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_full() const {
    return first_pack_ + (Tiling::packs - 1) * Tiling::stripe_width < tiling_.full_packs;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place locate(int p) const {
    const std::int64_t pack = first_pack_ + p * Tiling::stripe_width;
    const std::int64_t row = code_.rank > 1 ? pack / tiling_.packs_per_row : 0;
    const std::int64_t column = (pack - row * tiling_.packs_per_row) * pack_size;
    const std::int64_t left = pack < tiling_.all_packs ? code_.extents[0] - column : 0;
    return {row, column, left < pack_size ? static_cast<int>(left) : pack_size};
  }

  KOKKOS_FORCEINLINE_FUNCTION void fetch(Tile& tile, Operand operand, int step, const Tile& latest,
                                         const Slots& slots) const {
    if (operand.kind == OperandKind::input) {
      transfer<false>(tile, operand.index);
    } else if (operand.kind == OperandKind::constant) {
      splat(tile, operand.index);
    } else if (operand.index + 1 == step) {
      tile = latest;
    } else {
      tile = slots[code_.steps[operand.index].slot];
    }
  }

  /// Loads the tile from an array, or stores it there.
  template <bool Stores>
  KOKKOS_FORCEINLINE_FUNCTION void transfer(Tile& tile, int index) const {
    const BoundArray& array = code_.arrays[index];
    if ((tiling_.packed_arrays >> index & 1U) != 0 && is_full()) {
      return transfer_packs<Stores, sizeof(Word)>(tile, array);
    }
    FACET_UNROLL
    for (int p = 0; p < Tiling::packs; ++p) {
      const auto [row, column, count] = locate(p);
      transfer_each<Stores, sizeof(Word)>(tile.words + p * pack_size, array,
                                          code_.row_start(array, row) + column * array.strides[0],
                                          count);
    }
  }

  template <bool Stores, int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void transfer_packs(Tile& tile, const BoundArray& array) const {
    if constexpr (Bytes > 1) {
      if (array.bytes != Bytes) return transfer_packs<Stores, Bytes / 2>(tile, array);
    }
    move_packs<Stores, Bytes>(tile, array);
  }

  template <bool Stores, int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void move_packs(Tile& tile, const BoundArray& array) const {
    constexpr int pack_bytes = pack_size * Bytes;
    char* place = array.data + first_pack_ * pack_bytes;
    FACET_UNROLL
    for (int p = 0; p < Tiling::packs; ++p) {
      move<Stores, Bytes, pack_size, pack_bytes>(tile.words + p * pack_size,
                                                 place + p * Tiling::stripe_width * pack_bytes);
    }
  }

  template <bool Stores, int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION static void transfer_each(Word* words, const BoundArray& array,
                                                        std::int64_t offset, int count) {
    if constexpr (Bytes > 1) {
      if (array.bytes != Bytes)
        return transfer_each<Stores, Bytes / 2>(words, array, offset, count);
    }
    // A complex element may be aligned only like its real part.
    constexpr int alignment = Bytes < 8 ? Bytes : Bytes / 2;
    char* place = array.data + offset * Bytes;
    FACET_UNROLL
    for (int i = 0; i < pack_size; ++i, place += array.strides[0] * Bytes) {
      if (!Stores) words[i] = {};
      if (i < count) move<Stores, Bytes, 1, alignment>(words + i, place);
    }
  }

  template <class Bits, int Count, std::size_t Alignment>
  struct alignas(Alignment) Pack {
    Bits bits[Count];
  };

  /// Loads or stores `Count` elements, in pieces as large as their alignment.
  template <bool Stores, int Bytes, int Count, int Alignment>
  KOKKOS_FORCEINLINE_FUNCTION static void move(Word* words, char* place) {
    using Bits = BitsOf<Bytes>;
    using Piece = BitsOf<(Alignment < Bytes ? Alignment : Bytes)>;
    using InMemory = Pack<Piece, Count * Bytes / sizeof(Piece), Alignment>;
    using InRegisters = Pack<Bits, Count, alignof(Bits)>;
    InRegisters pack;
    if constexpr (Stores) {
      FACET_UNROLL
      for (int i = 0; i < Count; ++i) pack.bits[i] = from_word<Bits>(words[i]);
      *reinterpret_cast<InMemory*>(place) = Kokkos::bit_cast<InMemory>(pack);
    } else {
      const InMemory loaded = *reinterpret_cast<const InMemory*>(place);
      pack = Kokkos::bit_cast<InRegisters>(loaded);
      FACET_UNROLL
      for (int i = 0; i < Count; ++i) words[i] = to_word<Word>(pack.bits[i]);
    }
  }

  const TiledBytecode<AnyBytecode>& code_;
  const Tiling& tiling_;
  std::int64_t first_pack_;
};

}  // namespace facet::detail
