#pragma once

#include <facet/histogram/detail/accumulators/integer_sum.hpp>

namespace facet::detail {

/// Counts samples in 32-bit private words. No histogram stores this: it stands in for `IntegerSum`
/// in a fill that has no weights.
struct Count : SingleWord<Count, std::int64_t, std::uint32_t> {
  static constexpr AccumulatorTraits traits{.counts = true};
  static constexpr Word identity = 0;

  static constexpr bool serves(ElementType /*type*/, bool /*reproducible*/) { return false; }

  KOKKOS_FORCEINLINE_FUNCTION static void combine(Partial& count, Partial more) { count += more; }

  KOKKOS_FORCEINLINE_FUNCTION static void combine(Word& count, Word more) {
    IntegerSum::combine(count, more);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine_atomically(Word* count, Word more) {
    Kokkos::atomic_add(count, more);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void combine_in_scratch(ScratchArray<ScratchWord> counts,
                                                             std::uint32_t slot, Partial more) {
    counts.fetch_add(slot, more);
  }
};

}  // namespace facet::detail
