#pragma once

#include <facet/device/backend/intrinsics.hpp>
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

/// A sum that one thread keeps in registers. A word takes the place when it comes twice in a row,
/// so a spike or a sorted run costs no atomic operations, and stray samples do not evict it.
template <Arithmetic A>
struct Held {
  using Index = std::conditional_t<A == Arithmetic::count, std::uint32_t, std::uint64_t>;
  using Value = std::conditional_t<A == Arithmetic::count, std::uint32_t,
                                   std::conditional_t<A == Arithmetic::exact, DigitPair, Word<A>>>;

  Index word = 0;
  std::uint32_t last_miss = 0;
  Value sum{};

  /// Adds `value` if it belongs here and there is room.
  KOKKOS_FORCEINLINE_FUNCTION bool absorb(Index other, Value value) {
    if (other != word) return false;
    if constexpr (A == Arithmetic::exact) {
      if (sum.high >> 61 != sum.high >> 63) return false;
      sum.high += value.high + add_digit(sum.low, value.low);
    } else if constexpr (A == Arithmetic::count) {
      sum += value;
    } else {
      sum = wrapping_sum(sum, value);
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

/// One thread's way into the sums, for the strategies `team_copies`, `team_cache` and `atomic`.
template <Arithmetic A, class Exec>
class Accumulator {
  using Index = typename Held<A>::Index;
  using Value = typename Held<A>::Value;

 public:
  /// What a word is in scratch memory.
  using Local = std::conditional_t<A == Arithmetic::count, std::uint32_t, Word<A>>;

  /// For the strategy `atomic`.
  KOKKOS_FUNCTION explicit Accumulator(const SharedSums<A, Exec>& result) : result_(result) {}

  /// `slots` and `tags` are the team's, and all zero.
  KOKKOS_FUNCTION Accumulator(const SharedSums<A, Exec>& result, const FillPolicy& policy,
                              Local* slots, std::uint32_t* tags, int thread)
      : result_(result),
        slots_(slots),
        tags_(tags),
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

  KOKKOS_FORCEINLINE_FUNCTION void add(Held<A>& held, int lane, std::uint32_t cell,
                                       Weight<A> weight) const {
    Index word = cell;
    Value value{};
    if constexpr (A == Arithmetic::exact) {
      if (weight == 0) return;
      const SplitWeight split = split_weight(weight);
      word = layout().word(lane, cell) +
             static_cast<std::uint32_t>(split.digit) * std::uint64_t{layout().cells};
      value = split.value;
    } else {
      if constexpr (A != Arithmetic::count) word = layout().word(lane, cell);
      value = static_cast<Value>(weight);
    }
    if (held.absorb(word, value)) return;
    const bool repeated = static_cast<std::uint32_t>(word) == held.last_miss;
    held.last_miss = static_cast<std::uint32_t>(word);
    if (repeated) {
      const Held<A> evicted = held;
      held.word = word;
      held.sum = value;
      word = evicted.word;
      value = evicted.sum;
    }
    deposit(word, value);
  }

  KOKKOS_FORCEINLINE_FUNCTION void release(const Held<A>& held) const {
    if (!held.empty()) deposit(held.word, held.sum);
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
  KOKKOS_FORCEINLINE_FUNCTION void deposit(Index word, Value value) const {
    if constexpr (A == Arithmetic::exact) {
      const std::uint64_t stride = layout().cells;
      const int carry = add_word(word + stride, value.high + add_word(word, value.low));
      if (carry != 0) carry_atomically(layout().words, word + 2 * stride, stride, carry);
    } else {
      add_word(word, value);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int add_word(Index word, Local value) const {
    if (strategy_ == Strategy::atomic) return result_(word, value);
    const auto key = static_cast<std::uint32_t>(word);
    std::uint32_t slot = key * replicas_ + replica_;
    if (strategy_ == Strategy::team_cache) {
      // First about the word modulo the slots, so that neighbours never collide; then by the golden
      // ratio, which scatters the words that a regular stride would pile up.
      if (!claim(key, slot_step_, slot) && !claim(key, 0x9e3779b1U, slot))
        return result_(word, value);
    }
    if constexpr (std::same_as<Local, std::int64_t>) {
      return add_halves(slots_, slot, value);
    } else {
      slots_.fetch_add(slot, value);
      return 0;
    }
  }

  /// Whether the slot that `step` picks holds `key`. A slot stays with the first word to ask.
  KOKKOS_FORCEINLINE_FUNCTION bool claim(std::uint32_t key, std::uint32_t step,
                                         std::uint32_t& slot) const {
    slot = static_cast<std::uint32_t>(std::uint64_t{key * step} * slot_count_ >> 32U);
    std::uint32_t tag = tags_.load(slot);
    if (tag == 0) tag = tags_.exchange_if_zero(slot, key + 1);
    return tag == 0 || tag == key + 1;
  }

  const SharedSums<A, Exec>& result_;
  ScratchArray<std::conditional_t<A == Arithmetic::real, double, std::uint32_t>> slots_;
  ScratchArray<std::uint32_t> tags_;
  std::uint32_t slot_count_ = 0;
  std::uint32_t slot_step_ = 0;
  std::uint32_t replicas_ = 1;
  std::uint32_t replica_ = 0;
  Strategy strategy_ = Strategy::atomic;
};

}  // namespace facet::detail
