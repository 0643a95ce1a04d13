#pragma once

#include <facet/exec/backend/intrinsics.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "expression/elements.hpp"
#include "expression/numbers.hpp"
#include "tiled_code.hpp"

namespace facet::detail {

template <int Index, class Is = Typed<Index>>
__attribute__((noinline)) KOKKOS_FUNCTION typename Is::Result called(typename Is::Operand a,
                                                                     typename Is::Operand b) {
  return Is::apply(a, b, b);
}

/// One GPU thread's evaluator. `Word` holds any value of the program. The latest result stays in
/// registers, and only those that are needed later go to the slots, which are in local memory. All
/// else is worked out where it is needed, since registers are what limits the loads in flight.
template <class Word, class AnyCode = Code>
class TileMachine {
 public:
  static constexpr int pack_size = 16 / sizeof(Word);
  static constexpr int size = Tiling::packs * pack_size;

  struct alignas(16) Tile {
    Word words[size];
  };

  /// The tiles that wait for later steps. A fill reads them in place as floats, so they are stored
  /// with `memcpy`, whose bytes may be read as any type. Assigned words could be read only as
  /// words.
  class Slots {
   public:
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Tile load(std::uint32_t slot) const {
      return tiles_[slot];
    }
    KOKKOS_FORCEINLINE_FUNCTION void store(std::uint32_t slot, const Tile tile) {
      memcpy(&tiles_[slot], &tile, sizeof(Tile));
    }
    [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const void* data(std::uint32_t slot) const {
      return &tiles_[slot];
    }

   private:
    Tile tiles_[limits::program_slots];
  };

  KOKKOS_FORCEINLINE_FUNCTION TileMachine(const TiledCode<AnyCode>& code, std::int64_t tile)
      : code_(code),
        tiling_(code.tiling),
        first_pack_(tile * Tiling::packs -
                    (tile & (Tiling::neighbours - 1)) * (Tiling::packs - 1)) {}

  static constexpr std::uint32_t all_elements = (1U << size) - 1;

  /// After `run`: a bit for each element that lies within the arrays, and passes any filter.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t elements(const Slots& slots) const {
    const std::uint32_t passed =
        code_.condition < 0 ? all_elements : truths(slots.load(code_.steps[code_.condition].slot));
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
        if (is_full()) i = take_shortcuts(i, a, slots);
        if (i == code_.step_count) break;
      }
      const Step& step = code_.steps[i];
      const Operand* operands = step.instruction.operands;
      const int arity = step.instruction.arity;
      Tile b;
      std::uint32_t conditions = 0;
      if (arity == 3) {
        fetch(b, *operands++, i, a, slots);
        conditions = truths(b);
      }
      // The first comes last, since it replaces the latest result.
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
      if (step.output >= 0) exchange<true>(a, step.output);
      if (step.kept) slots.store(step.slot, a);
    }
    return a;
  }

 private:
  static constexpr int routine_count = routines.size;

  struct Apply {
    Tile& a;
    const Tile& b;

    template <int Index, class Is = Typed<Index>, class T = typename Is::Operand>
    KOKKOS_FORCEINLINE_FUNCTION void call() const {
      if constexpr (Is::arity < 3 && sizeof(T) <= sizeof(Word) &&
                    sizeof(typename Is::Result) <= sizeof(Word)) {
        FACET_UNROLL
        for (int i = 0; i < size; ++i) {
          const auto first = from_word<T>(a.words[i]);
          const auto second = from_word<T>((Is::arity > 1 ? b : a).words[i]);
          if constexpr (Is::is_long) {
            a.words[i] = to_word<Word>(called<Index>(first, second));
          } else {
            a.words[i] = to_word<Word>(Is::apply(first, second, second));
          }
        }
      }
    }
  };

  template <Opcode Op>
  static constexpr int widest = routines.find_widest(Op, sizeof(Word));

  /// Runs a full tile's steps from `i` on while they have shortcuts, and returns the next. The
  /// general loop spends several times as long on finding out what to do as on doing it.
  KOKKOS_FORCEINLINE_FUNCTION int take_shortcuts(int i, Tile& a, Slots& slots) const {
    const auto read = [&](Tile& tile, std::uint32_t place) {
      if (place < Shortcut::inputs) {
        tile = slots.load(place);
      } else {
        move_packs<false, sizeof(Word)>(tile, code_.arrays[place - Shortcut::inputs]);
      }
    };
    for (Shortcut step = code_.shortcuts[i]; step.kind() != Shortcut::none; ++i) {
      const Shortcut next = code_.shortcuts[i + 1];
      if (step.first() != Shortcut::latest) read(a, step.first());
      Tile b;
      if (step.second() < Shortcut::latest) {
        read(b, step.second());
        combine(step.kind(), a, b);
      } else if (step.second() == Shortcut::latest) {
        combine(step.kind(), a, a);
      } else {
        repeat(b, step.second() - Shortcut::constants);
        combine(step.kind(), a, b);
      }
      if (step.kept() != Shortcut::latest) slots.store(step.kept(), a);
      step = next;
    }
    return i;
  }

  /// Each kind of operand has a copy of this, which saves moving it into registers of its own.
  KOKKOS_FORCEINLINE_FUNCTION static void combine(std::uint32_t kind, Tile& a, Tile b) {
    if (kind == Shortcut::multiply) {
      Apply{a, b}.template call<widest<Opcode::multiply>>();
    } else if (kind == Shortcut::add) {
      Apply{a, b}.template call<widest<Opcode::add>>();
    } else if (kind == Shortcut::subtract) {
      Apply{a, b}.template call<widest<Opcode::subtract>>();
    } else if (kind == Shortcut::subtract_from) {
      Apply{b, a}.template call<widest<Opcode::subtract>>();
      a = b;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void repeat(Tile& tile, std::uint32_t constant) const {
    const auto word = from_word<Word>(code_.constants[constant]);
    FACET_UNROLL
    for (int i = 0; i < size; ++i) tile.words[i] = word;
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t truths(const Tile tile) {
    std::uint32_t bits = 0;
    FACET_UNROLL
    for (int k = 0; k < size; ++k)
      bits |= from_word<std::uint8_t>(tile.words[k]) != 0 ? 1U << k : 0;
    return bits;
  }

  struct Place {
    std::int64_t row, column;
    int count;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_full() const {
    return first_pack_ + (Tiling::packs - 1) * Tiling::neighbours < tiling_.full_packs;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place locate(int p) const {
    const std::int64_t pack = first_pack_ + p * Tiling::neighbours;
    const std::int64_t row = code_.rank > 1 ? pack / tiling_.packs_per_row : 0;
    const std::int64_t column = (pack - row * tiling_.packs_per_row) * pack_size;
    const std::int64_t left = pack < tiling_.all_packs ? code_.extents[0] - column : 0;
    return {row, column, left < pack_size ? static_cast<int>(left) : pack_size};
  }

  KOKKOS_FORCEINLINE_FUNCTION void fetch(Tile& tile, Operand operand, int step, const Tile& latest,
                                         const Slots& slots) const {
    if (operand.source == Source::input) {
      exchange<false>(tile, operand.index);
    } else if (operand.source == Source::constant) {
      repeat(tile, operand.index);
    } else if (operand.index + 1 == step) {
      tile = latest;
    } else {
      tile = slots.load(code_.steps[operand.index].slot);
    }
  }

  /// Loads the tile from an array, or stores it there.
  template <bool Stores>
  KOKKOS_FORCEINLINE_FUNCTION void exchange(Tile& tile, int index) const {
    const Bound& array = code_.arrays[index];
    if ((tiling_.packed_arrays >> index & 1U) != 0 && is_full()) {
      return exchange_packs<Stores, sizeof(Word)>(tile, array);
    }
    FACET_UNROLL
    for (int p = 0; p < Tiling::packs; ++p) {
      const auto [row, column, count] = locate(p);
      exchange_each<Stores, sizeof(Word)>(tile.words + p * pack_size, array,
                                          code_.row_start(array, row) + column * array.strides[0],
                                          count);
    }
  }

  template <bool Stores, int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void exchange_packs(Tile& tile, const Bound& array) const {
    if constexpr (Bytes > 1) {
      if (array.bytes != Bytes) return exchange_packs<Stores, Bytes / 2>(tile, array);
    }
    move_packs<Stores, Bytes>(tile, array);
  }

  template <bool Stores, int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void move_packs(Tile& tile, const Bound& array) const {
    constexpr int pack_bytes = pack_size * Bytes;
    char* place = array.data + first_pack_ * pack_bytes;
    FACET_UNROLL
    for (int p = 0; p < Tiling::packs; ++p) {
      move<Stores, Bytes, pack_size, pack_bytes>(tile.words + p * pack_size,
                                                 place + p * Tiling::neighbours * pack_bytes);
    }
  }

  template <bool Stores, int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION static void exchange_each(Word* words, const Bound& array,
                                                        std::int64_t offset, int count) {
    if constexpr (Bytes > 1) {
      if (array.bytes != Bytes)
        return exchange_each<Stores, Bytes / 2>(words, array, offset, count);
    }
    // A complex element may be aligned like its parts alone.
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

  /// One load or store of `Count` elements, in pieces as large as their alignment.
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

  const TiledCode<AnyCode>& code_;
  const Tiling& tiling_;
  std::int64_t first_pack_;
};

}  // namespace facet::detail
