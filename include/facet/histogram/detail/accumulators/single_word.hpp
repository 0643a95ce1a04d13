#pragma once

#include <facet/core/element_type.hpp>
#include <facet/exec/backend/scratch_array.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace facet::detail {

/// What the policies, and the code that moves words about, know of an accumulator.
struct AccumulatorTraits {
  bool real = false;      ///< Its words are doubles, which a GPU updates by compare-and-swap.
  bool counts = false;    ///< Every weight is 1, so a private word can be narrow.
  bool additive = true;   ///< Its words combine by addition, so `MPI_SUM` reduces them over ranks.
  int digits = 1;         ///< The words of one sum. With several, each passes carries to the next.
  int active_digits = 1;  ///< The digits that one weight changes.
};

/// The base of an accumulator whose whole state is one number. `Self` gives the rest; see
/// `Accumulator` in accumulators.hpp.
template <class Self, class Number, class Private = Number>
struct SingleWord {  // NOLINT(bugprone-crtp-constructor-accessibility): it has only static members
  using Weight = Number;
  using Word = Number;
  using PrivateWord = Private;
  using ScratchWord = Private;
  using Partial = Private;

  KOKKOS_FORCEINLINE_FUNCTION static Partial empty() { return Self::identity; }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_empty(Partial sum) { return sum == Self::identity; }

  KOKKOS_FORCEINLINE_FUNCTION static Partial partial_of(Weight weight) {
    return static_cast<Partial>(weight);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool absorb(Partial& sum, Partial other) {
    Self::combine(sum, other);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Word read(const Word* word, std::uint64_t /*stride*/) {
    return *word;
  }
};

}  // namespace facet::detail
