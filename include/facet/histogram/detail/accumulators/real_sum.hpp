#pragma once

#include <facet/histogram/detail/accumulators/single_word.hpp>

namespace facet::detail {

/// Sums doubles. A complex sum is two of these.
struct RealSum : SingleWord<RealSum, double> {
  static constexpr AccumulatorTraits traits{.real = true};
  static constexpr Word identity = 0;

  static constexpr bool serves(ElementType type, bool reproducible) {
    return !reproducible && (type == ElementType::f64 || type == ElementType::c128);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine(Word& sum, Word value) { sum += value; }

  KOKKOS_FORCEINLINE_FUNCTION static void combine_atomically(Word* sum, Word value) {
    Kokkos::atomic_add(sum, value);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine_in_scratch(ScratchArray<Word> words,
                                                             std::uint32_t slot, Word value) {
    words.fetch_add(slot, value);
  }
};

}  // namespace facet::detail
