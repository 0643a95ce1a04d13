#pragma once

#include <facet/histogram/detail/accumulators/single_word.hpp>

namespace facet::detail {

KOKKOS_FORCEINLINE_FUNCTION std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

/// Adds to a 64-bit word in scratch memory as two halves, and returns the carry. GPUs have only the
/// 32-bit addition there, and would retry a wider one in a loop.
KOKKOS_FORCEINLINE_FUNCTION int add_in_halves(ScratchArray<std::uint32_t> halves,
                                              std::uint32_t slot, std::int64_t value) {
  const auto low = static_cast<std::uint32_t>(value);
  const std::int64_t high = (value >> 32) + (halves.fetch_add(2 * slot, low) + low < low ? 1 : 0);
  if (high == 0) return 0;
  const std::uint32_t old = halves.fetch_add(2 * slot + 1, static_cast<std::uint32_t>(high));
  const std::int64_t sum = static_cast<std::int32_t>(old) + high;
  return static_cast<int>((sum - static_cast<std::int32_t>(sum)) >> 32);
}

/// Sums 64-bit integers, which wrap around. Unsigned ones have the same bits.
struct IntegerSum : SingleWord<IntegerSum, std::int64_t> {
  using ScratchWord = std::uint32_t;

  static constexpr AccumulatorTraits traits{};
  static constexpr Word identity = 0;

  static constexpr bool serves(ElementType type, bool /*reproducible*/) {
    return type == ElementType::i64 || type == ElementType::u64;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine(Word& sum, Word value) {
    sum = wrapping_sum(sum, value);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine_atomically(Word* sum, Word value) {
    Kokkos::atomic_add(sum, value);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine_in_scratch(ScratchArray<ScratchWord> halves,
                                                             std::uint32_t slot, Word value) {
    add_in_halves(halves, slot, value);
  }
};

}  // namespace facet::detail
