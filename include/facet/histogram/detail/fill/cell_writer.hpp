#pragma once

#include <facet/histogram/detail/fill/policy.hpp>
#include <facet/histogram/detail/sums.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

namespace facet::detail {

/// Passes a rare carry on. Inlined, this loop looks like a lock to nvcc, which then lets the
/// threads of a warp drift apart, at a cost of twenty times.
template <Accumulator A>
[[gnu::noinline]] KOKKOS_FUNCTION void carry_atomically(void* words, std::uint64_t word,
                                                        std::uint64_t stride, int carry) {
  for (; carry != 0; word += stride) {
    carry = A::combine_atomically(static_cast<typename A::Word*>(words) + word, carry);
  }
}

/// Adds a word of a privatized copy to the histogram's own, where other threads may be adding too.
template <Accumulator A>
KOKKOS_FORCEINLINE_FUNCTION void merge_word(const Sums& sums, std::uint64_t word,
                                            typename A::Word value) {
  if (value == A::identity) return;
  if constexpr (has_carries<A>) {
    const int carry = A::combine_atomically(sums.words_of<A>() + word, value);
    if (carry != 0) carry_atomically<A>(sums.words, word + sums.cells, sums.cells, carry);
  } else {
    A::combine_atomically(sums.words_of<A>() + word, value);
  }
}

/// The sum of a run of samples in one cell, which a thread keeps in registers. A cell starts a new
/// run only when it comes again soon. So a spike or sorted data costs no atomic operations, and a
/// stray sample does not end the run.
template <Accumulator A>
struct Run {
  std::uint32_t cell = 0;
  std::uint32_t previous = 0;  ///< The latest cell, where samples come one at a time.
  typename A::Partial sum = A::empty();

  /// Returns whether the run has absorbed some weight for a cell. If not, and a new run `starts`,
  /// the arguments are swapped with the old run. Either way, they remain to be written.
  KOKKOS_FORCEINLINE_FUNCTION bool absorbs(std::uint32_t& other_cell, typename A::Partial& other,
                                           bool starts) {
    if (other_cell == cell && A::absorb(sum, other)) return true;
    if (starts) {
      Kokkos::kokkos_swap(cell, other_cell);
      Kokkos::kokkos_swap(sum, other);
    }
    return false;
  }
};

/// Whether sample `i` of a tile should start a run. Only a few are asked, to keep the rest cheap.
template <int Size>
KOKKOS_FORCEINLINE_FUNCTION bool recurs(const std::uint32_t (&cells)[Size], int i) {
  return i % 4 == 0 && cells[i] == cells[i + 2 < Size ? i + 2 : Size - 1];
}

/// Adds one thread's weights to cells, under the strategy `team_copies`, `team_cache` or `atomic`.
template <Accumulator A>
class CellWriter {
  using Weight = typename A::Weight;

 public:
  /// For the strategy `atomic`.
  KOKKOS_FUNCTION explicit CellWriter(const Sums& sums) : sums_(sums) {}

  /// `slots`, `tags` and the counter `claims` are in the team's scratch memory, and cleared.
  KOKKOS_FUNCTION CellWriter(const Sums& sums, const FillPolicy& policy, void* slots,
                             std::uint32_t* tags, void* claims, int thread)
      : sums_(sums),
        slots_(slots),
        tags_(tags),
        claims_(claims),
        slot_count_(policy.slots),
        slot_step_(policy.slot_step),
        replicas_(policy.replicas),
        replica_(static_cast<std::uint32_t>(thread) & (policy.replicas - 1)),
        strategy_(policy.strategy) {}

  KOKKOS_FORCEINLINE_FUNCTION const Sums& sums() const { return sums_; }
  KOKKOS_FORCEINLINE_FUNCTION Strategy strategy() const { return strategy_; }

  /// Counts in a team's copy, which also has room for the three numbers after the last cell.
  KOKKOS_FORCEINLINE_FUNCTION void count_in_copy(std::uint32_t cell) const {
    slots_.increment(cell);
  }

  /// Adds one sample to a channel of its cell. `run` is that channel's.
  KOKKOS_FORCEINLINE_FUNCTION void add(Run<A>& run, int channel, std::uint32_t cell,
                                       Weight weight) const {
    const bool repeated = cell == run.previous;
    run.previous = cell;
    add_one(run, channel, cell, weight, repeated);
  }

  /// Adds those samples of a tile that are in a cell.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add(Run<A>& run, int channel, const std::uint32_t (&cells)[Size],
                                       const Weight (&weights)[Size]) const {
    const auto add_all = [&](auto in_copy) {
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) {
        if (cells[i] >= sums_.cells) continue;
        add_one<decltype(in_copy)::value>(run, channel, cells[i], weights[i], recurs(cells, i));
      }
    };
    // Counts have a shorter way into a copy, and code with carries is too long to have twice.
    if constexpr (!A::traits.counts && !has_carries<A>) {
      if (strategy_ == Strategy::team_copies) return add_all(std::true_type{});
    }
    add_all(std::false_type{});
  }

  KOKKOS_FORCEINLINE_FUNCTION void flush(const Run<A>& run, int channel) const {
    if (!A::is_empty(run.sum)) write(channel, run.cell, run.sum);
  }

  /// Adds to memory at once. `InCopy` promises that the strategy is `team_copies`.
  template <bool InCopy = false>
  KOKKOS_FORCEINLINE_FUNCTION void write(int channel, std::uint32_t cell,
                                         const typename A::Partial& sum) const {
    const std::uint64_t word = A::traits.counts ? cell : sums_.word(channel, cell);
    if constexpr (has_carries<A>) {
      const std::uint64_t stride = sums_.cells;
      const std::uint64_t low = word + sum.digit * stride;
      const int carry =
          write_word<InCopy>(low + stride, sum.value.high + write_word<InCopy>(low, sum.value.low));
      if (carry != 0) carry_atomically<A>(sums_.words, low + 2 * stride, stride, carry);
    } else {
      write_word<InCopy>(word, sum);
    }
  }

 private:
  template <bool InCopy = false>
  KOKKOS_FORCEINLINE_FUNCTION void add_one(Run<A>& run, int channel, std::uint32_t cell,
                                           Weight weight, bool starts_run) const {
    if (has_carries<A> && weight == 0) return;  // Its digits are not those of the other weights.
    auto sum = A::partial_of(weight);
    if (!run.absorbs(cell, sum, starts_run)) write<InCopy>(channel, cell, sum);
  }

  template <bool InCopy>
  KOKKOS_FORCEINLINE_FUNCTION auto write_word(std::uint64_t word,
                                              typename A::PrivateWord value) const {
    if (!InCopy && strategy_ == Strategy::atomic) {
      return A::combine_atomically(sums_.words_of<A>() + word, value);
    }
    const auto key = static_cast<std::uint32_t>(word);
    std::uint32_t slot = key * replicas_ + replica_;
    if (!InCopy && strategy_ == Strategy::team_cache) {
      // Threads that add reals to one slot must retry, so they spread out while there is room.
      const bool spreads = A::traits.real && claims_.load(0) < slot_count_ / (2 * replicas_);
      const std::uint32_t shift = spreads ? replica_ * golden_ratio : 0;
      // The first hash is about the word modulo the slots, so that neighbours never collide. The
      // second scatters the words that a regular stride would pile up.
      if (!claim(key, key * slot_step_, shift, slot) &&
          !claim(key, key * golden_ratio, shift, slot)) {
        return A::combine_atomically(sums_.words_of<A>() + word, value);
      }
    }
    return A::combine_in_scratch(slots_, slot, value);
  }

  /// Whether the slot that `hash + shift` picks holds `key`. A slot stays with the first word that
  /// asks for it, and a word may have several slots.
  KOKKOS_FORCEINLINE_FUNCTION bool claim(std::uint32_t key, std::uint32_t hash, std::uint32_t shift,
                                         std::uint32_t& slot) const {
    slot = static_cast<std::uint32_t>(std::uint64_t{hash + shift} * slot_count_ >> 32U);
    std::uint32_t tag = tags_.load(slot);
    if (tag == 0) {
      tag = tags_.exchange_if_zero(slot, key + 1);
      if (A::traits.real && tag == 0 && shift == 0) claims_.increment(0);
    }
    return tag == 0 || tag == key + 1;
  }

  static constexpr std::uint32_t golden_ratio = 0x9e3779b1U;

  const Sums& sums_;
  ScratchArray<typename A::ScratchWord> slots_;
  ScratchArray<std::uint32_t> tags_;
  ScratchArray<std::uint32_t> claims_;
  std::uint32_t slot_count_ = 0;
  std::uint32_t slot_step_ = 0;
  std::uint32_t replicas_ = 1;
  std::uint32_t replica_ = 0;
  Strategy strategy_ = Strategy::atomic;
};

}  // namespace facet::detail
