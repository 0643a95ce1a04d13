#pragma once

#include <facet/exec/backend/intrinsics.hpp>
#include <facet/exec/backend/scratch_array.hpp>
#include <facet/histogram/detail/exact_sum.hpp>
#include <facet/histogram/detail/policy.hpp>
#include <facet/histogram/detail/sums.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>
#include <cstdint>
#include <type_traits>

namespace facet::detail {

KOKKOS_FORCEINLINE_FUNCTION int add_digit_atomically(std::int64_t* digit, std::int64_t value) {
  return carry_of(Kokkos::atomic_fetch_add(digit, value), value);
}

/// Passes a rare carry on. Inlined, this loop looks like a lock to nvcc, which then lets the
/// threads of a warp drift apart, at a cost of twenty times.
[[gnu::noinline]] KOKKOS_INLINE_FUNCTION void carry_atomically(void* words, std::uint64_t word,
                                                               std::uint64_t stride, int carry) {
  for (; carry != 0; word += stride)
    carry = add_digit_atomically(static_cast<std::int64_t*>(words) + word, carry);
}

/// The sums of a histogram, for many threads to add into at once.
template <Arithmetic A, class Exec>
class SharedSums {
 public:
  explicit SharedSums(const Sums& sums)
      : sums_(sums),
        scatter_(Kokkos::View<Word<A>*, Kokkos::LayoutRight, Exec>(
            static_cast<Word<A>*>(sums.words), sums.size())) {}

  KOKKOS_FORCEINLINE_FUNCTION const Sums& layout() const { return sums_; }

  /// Adds to one word. For an exact sum, it returns the carry.
  KOKKOS_FORCEINLINE_FUNCTION int operator()(std::uint64_t word, Word<A> value) const {
    if constexpr (A == Arithmetic::exact) {
      return add_digit_atomically(static_cast<std::int64_t*>(sums_.words) + word, value);
    } else {
      scatter_.access()(word) += value;
      return 0;
    }
  }

  /// Adds a word of other sums, and passes on any carry.
  KOKKOS_FORCEINLINE_FUNCTION void contribute(std::uint64_t word, Word<A> value) const {
    if (value == 0) return;
    if constexpr (A == Arithmetic::exact) {
      const int carry = (*this)(word, value);
      if (carry != 0) carry_atomically(sums_.words, word + sums_.cells, sums_.cells, carry);
    } else {
      (*this)(word, value);
    }
  }

 private:
  Sums sums_;
  // Not duplicated: on the host that would be a full copy per thread, with no cap.
  Kokkos::Experimental::ScatterView<
      Word<A>*, Kokkos::LayoutRight, typename Exec::device_type, Kokkos::Experimental::ScatterSum,
      Kokkos::Experimental::ScatterNonDuplicated, Kokkos::Experimental::ScatterAtomic>
      scatter_;
};

/// Some weight on its way into one lane of a cell.
template <Arithmetic A>
struct Addend {
  using Value = std::conditional_t<A == Arithmetic::count, std::uint32_t,
                                   std::conditional_t<A == Arithmetic::exact, DigitPair, Word<A>>>;

  std::uint32_t cell = 0;
  std::uint32_t digit = 0;  ///< of an exact sum
  Value sum{};

  KOKKOS_FORCEINLINE_FUNCTION static Addend of(std::uint32_t cell, Weight<A> weight) {
    if constexpr (A == Arithmetic::exact) {
      const SplitWeight split = split_weight(weight);
      return {cell, static_cast<std::uint32_t>(split.digit), split.value};
    } else {
      return {cell, 0, static_cast<Value>(weight)};
    }
  }

  /// Adds `other` if it goes to the same place, and there is room.
  KOKKOS_FORCEINLINE_FUNCTION bool absorb(const Addend& other) {
    if (other.cell != cell) return false;
    if constexpr (A == Arithmetic::exact) {
      if (other.digit != digit || sum.high >> 61 != sum.high >> 63) return false;
      sum.high += other.sum.high + add_digit(sum.low, other.sum.low);
    } else if constexpr (A == Arithmetic::count) {
      sum += other.sum;
    } else {
      sum = wrapping_sum(sum, other.sum);
    }
    return true;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool empty() const {
    if constexpr (A == Arithmetic::exact) {
      return sum.low == 0 && sum.high == 0;
    } else {
      return sum == 0;
    }
  }
};

/// The sum of one lane of a cell, which a thread keeps in registers. A cell takes the place when it
/// comes again soon, so a spike or a sorted run costs no atomic operations, and stray samples do
/// not evict it.
template <Arithmetic A>
struct Held {
  Addend<A> addend;
  std::uint32_t previous = 0;  ///< the latest cell, where samples come one at a time
};

/// Whether sample `i` of a tile should take the held place. Few are asked, to keep the rest cheap.
template <int Size>
KOKKOS_FORCEINLINE_FUNCTION bool recurs(const std::uint32_t (&cells)[Size], int i) {
  return i % 4 == 0 && cells[i] == cells[i + 2 < Size ? i + 2 : Size - 1];
}

/// One thread's way into the sums, for the strategies `team_copies`, `team_cache` and `atomic`.
template <Arithmetic A, class Exec>
class Accumulator {
 public:
  /// What a word is in scratch memory.
  using Local = std::conditional_t<A == Arithmetic::count, std::uint32_t, Word<A>>;

  /// For the strategy `atomic`.
  KOKKOS_FUNCTION explicit Accumulator(const SharedSums<A, Exec>& result) : result_(result) {}

  /// `slots`, `tags` and the counter `claims` are the team's, and all zero.
  KOKKOS_FUNCTION Accumulator(const SharedSums<A, Exec>& result, const FillPolicy& policy,
                              Local* slots, std::uint32_t* tags, void* claims, int thread)
      : result_(result),
        slots_(slots),
        tags_(tags),
        claims_(claims),
        slot_count_(policy.slots),
        slot_step_(policy.slot_step),
        replicas_(policy.replicas),
        replica_(static_cast<std::uint32_t>(thread) & (policy.replicas - 1)),
        strategy_(policy.strategy) {}

  KOKKOS_FORCEINLINE_FUNCTION const Sums& layout() const { return result_.layout(); }
  KOKKOS_FORCEINLINE_FUNCTION Strategy strategy() const { return strategy_; }

  /// Counts in a team's copy, which has room for the numbers after the last cell too.
  KOKKOS_FORCEINLINE_FUNCTION void count_in_copy(std::uint32_t cell) const {
    slots_.increment(cell);
  }

  /// Adds to a lane of a cell. `held` is that lane's.
  KOKKOS_FORCEINLINE_FUNCTION void add(Held<A>& held, int lane, std::uint32_t cell,
                                       Weight<A> weight) const {
    const bool repeated = cell == held.previous;
    held.previous = cell;
    add_one(held, lane, cell, weight, repeated);
  }

  /// The same for a tile of samples, without those that are in no cell.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add(Held<A>& held, int lane, const std::uint32_t (&cells)[Size],
                                       const Weight<A> (&weights)[Size]) const {
    const auto add_all = [&](auto in_copy) {
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) {
        if (cells[i] >= layout().cells) continue;
        add_one<decltype(in_copy)::value>(held, lane, cells[i], weights[i], recurs(cells, i));
      }
    };
    // Other arithmetic has a shorter way still, or is too long to have twice.
    if constexpr (A == Arithmetic::real || A == Arithmetic::integer) {
      if (strategy_ == Strategy::team_copies) return add_all(std::true_type{});
    }
    add_all(std::false_type{});
  }

  KOKKOS_FORCEINLINE_FUNCTION void release(const Held<A>& held, int lane) const {
    if (!held.addend.empty()) deposit(lane, held.addend);
  }

  /// Adds with no help from registers. `InCopy` promises that the strategy is `team_copies`.
  template <bool InCopy = false>
  KOKKOS_FORCEINLINE_FUNCTION void deposit(int lane, const Addend<A>& addend) const {
    const std::uint64_t word =
        A == Arithmetic::count ? addend.cell : layout().word(lane, addend.cell);
    if constexpr (A == Arithmetic::exact) {
      const std::uint64_t stride = layout().cells;
      const std::uint64_t low = word + addend.digit * stride;
      const int carry =
          add_word<InCopy>(low + stride, addend.sum.high + add_word<InCopy>(low, addend.sum.low));
      if (carry != 0) carry_atomically(layout().words, low + 2 * stride, stride, carry);
    } else {
      add_word<InCopy>(word, addend.sum);
    }
  }

  /// Adds to a 64-bit word in scratch memory, as two halves: GPUs have only the 32-bit addition
  /// there, and would retry a wider one in a loop. Returns the carry.
  KOKKOS_FORCEINLINE_FUNCTION static int add_halves(ScratchArray<std::uint32_t> halves,
                                                    std::uint32_t slot, std::int64_t value) {
    const auto low = static_cast<std::uint32_t>(value);
    const std::int64_t high = (value >> 32) + (halves.fetch_add(2 * slot, low) + low < low ? 1 : 0);
    if (high == 0) return 0;
    const std::uint32_t old = halves.fetch_add(2 * slot + 1, static_cast<std::uint32_t>(high));
    const std::int64_t sum = static_cast<std::int32_t>(old) + high;
    return static_cast<int>((sum - static_cast<std::int32_t>(sum)) >> 32);
  }

 private:
  template <bool InCopy = false>
  KOKKOS_FORCEINLINE_FUNCTION void add_one(Held<A>& held, int lane, std::uint32_t cell,
                                           Weight<A> weight, bool evicts) const {
    if (A == Arithmetic::exact && weight == 0) return;
    auto addend = Addend<A>::of(cell, weight);
    if (held.addend.absorb(addend)) return;
    if (evicts) Kokkos::kokkos_swap(held.addend, addend);
    deposit<InCopy>(lane, addend);
  }

  template <bool InCopy>
  KOKKOS_FORCEINLINE_FUNCTION int add_word(std::uint64_t word, Local value) const {
    if (!InCopy && strategy_ == Strategy::atomic) return result_(word, value);
    const auto key = static_cast<std::uint32_t>(word);
    std::uint32_t slot = key * replicas_ + replica_;
    if (!InCopy && strategy_ == Strategy::team_cache) {
      // Threads that add reals to one slot must retry, so they spread out while there is room.
      const bool spreads = A == Arithmetic::real && claims_.load(0) < slot_count_ / (2 * replicas_);
      const std::uint32_t shift = spreads ? replica_ * golden_ratio : 0;
      // First about the word modulo the slots, so that neighbours never collide; then by the golden
      // ratio, which scatters the words that a regular stride would pile up.
      if (!claim(key, key * slot_step_, shift, slot) &&
          !claim(key, key * golden_ratio, shift, slot))
        return result_(word, value);
    }
    if constexpr (std::same_as<Local, std::int64_t>) {
      return add_halves(slots_, slot, value);
    } else {
      slots_.fetch_add(slot, value);
      return 0;
    }
  }

  /// Whether the slot that `hash + shift` picks holds `key`. A slot stays with the first word to
  /// ask, and a word may have several.
  KOKKOS_FORCEINLINE_FUNCTION bool claim(std::uint32_t key, std::uint32_t hash, std::uint32_t shift,
                                         std::uint32_t& slot) const {
    slot = static_cast<std::uint32_t>(std::uint64_t{hash + shift} * slot_count_ >> 32U);
    std::uint32_t tag = tags_.load(slot);
    if (tag == 0) {
      tag = tags_.exchange_if_zero(slot, key + 1);
      if (A == Arithmetic::real && tag == 0 && shift == 0) claims_.increment(0);
    }
    return tag == 0 || tag == key + 1;
  }

  static constexpr std::uint32_t golden_ratio = 0x9e3779b1U;

  const SharedSums<A, Exec>& result_;
  ScratchArray<std::conditional_t<A == Arithmetic::real, double, std::uint32_t>> slots_;
  ScratchArray<std::uint32_t> tags_;
  ScratchArray<std::uint32_t> claims_;
  std::uint32_t slot_count_ = 0;
  std::uint32_t slot_step_ = 0;
  std::uint32_t replicas_ = 1;
  std::uint32_t replica_ = 0;
  Strategy strategy_ = Strategy::atomic;
};

}  // namespace facet::detail
