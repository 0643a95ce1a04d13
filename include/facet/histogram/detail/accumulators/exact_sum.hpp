#pragma once

#include <facet/exec/backend/intrinsics.hpp>
#include <facet/histogram/detail/accumulators/integer_sum.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

// Sums of doubles with no rounding, which are therefore the same in any order.
//
// A sum is a number in fixed point, wide enough for every double, with signed 64-bit digits. A
// digit that overflows passes a carry to the next, so additions commute and may be atomic. One
// value has many spellings in digits, but only the value is ever seen. The last two digits count
// the infinities of either sign, and a NaN counts as one of each.

namespace facet::detail {

inline constexpr int finite_digits = 34;
inline constexpr int exact_digits = finite_digits + 2;

/// Unused bits below the least subnormal. They put 1.0 midway in a digit, so that weights from
/// about 1e-9 to 1e9 all touch the same two digits.
inline constexpr int exact_padding = 34;

/// Two neighbouring digits.
struct DigitPair {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

struct SplitWeight {
  std::uint32_t digit = 0;  ///< the place of `value.low`
  DigitPair value{};
};

KOKKOS_FORCEINLINE_FUNCTION SplitWeight split_weight(double weight) {
  const auto bits = Kokkos::bit_cast<std::uint64_t>(weight);
  const std::uint64_t exponent = bits >> 52U & 0x7ffU;
  const std::uint64_t fraction = bits & 0xfffffffffffffU;
  const std::uint64_t sign = 0 - (bits >> 63U);
  const std::uint64_t normal = exponent != 0 ? 1 : 0;
  const auto significand = static_cast<std::int64_t>(((fraction | normal << 52U) ^ sign) - sign);
  const std::uint64_t place = exponent - normal + exact_padding;
  const std::uint64_t shift = place % 64;
  const auto low = static_cast<std::int64_t>(static_cast<std::uint64_t>(significand) << shift);
  const std::int64_t high = (significand >> 1 >> (63 - shift)) - (low >> 63);
  // Choices, and no branch, so that loops over this vectorise.
  const bool finite = exponent != 0x7ffU;
  const std::int64_t nan = fraction != 0 ? 1 : 0;
  const auto negative = static_cast<std::int64_t>(bits >> 63U);
  return {static_cast<std::uint32_t>(finite ? place / 64 : finite_digits),
          {finite ? low : nan | (1 - negative), finite ? high : nan | negative}};
}

/// What `a + b` passes to the next digit: -1, 0 or 1.
KOKKOS_FORCEINLINE_FUNCTION int carry_of(std::int64_t a, std::int64_t b) {
  const std::int64_t sum = wrapping_sum(a, b);
  return static_cast<int>(((a ^ sum) & (b ^ sum)) >> 63) & (static_cast<int>(b >> 63) | 1);
}

/// A digit as it may be added to another sum. The counts of infinities must never carry, so only
/// their signs are passed on.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t without_carry(int digit, std::int64_t value) {
  return digit < finite_digits || value == 0 ? value : value < 0 ? -1 : 1;
}

/// Adds to a digit that no other thread uses, and returns the carry.
KOKKOS_FORCEINLINE_FUNCTION int add_digit(std::int64_t& digit, std::int64_t value) {
  const int carry = carry_of(digit, value);
  digit = wrapping_sum(digit, value);
  return carry;
}

/// Adds `value` at word `word` of a sum whose digits are `stride` words apart, through
/// `add(word, value)`, which returns the carry. `value.high` is far from overflow.
FACET_CALLS_BACK
template <class Add>
KOKKOS_FORCEINLINE_FUNCTION void add_with_carries(const Add& add, std::uint64_t word,
                                                  std::uint64_t stride, DigitPair value) {
  std::int64_t rest = value.high + add(word, value.low);
  while (rest != 0) {
    word += stride;
    rest = add(word, rest);
  }
}

/// The double nearest to a sum.
KOKKOS_INLINE_FUNCTION double round_sum(const std::int64_t* digits, std::uint64_t stride) {
  const std::int64_t upward = digits[finite_digits * stride];
  const bool downward = digits[(finite_digits + 1) * stride] != 0 || upward < 0;
  constexpr double infinity = Kokkos::Experimental::infinity_v<double>;
  if (upward > 0) return downward ? Kokkos::Experimental::quiet_NaN_v<double> : infinity;
  if (downward) return -infinity;

  // The highest digit that is not zero outweighs all those below it.
  int top = finite_digits - 1;
  while (top >= 0 && digits[top * stride] == 0) --top;
  if (top < 0) return 0;
  const bool negative = digits[top * stride] < 0;

  // Turn the magnitude into unsigned words, and keep the leading two and whether more follows.
  std::uint64_t borrow = 0;
  std::uint64_t previous = 0;
  std::uint64_t older = 0;
  std::uint64_t leading = 0;
  std::uint64_t next = 0;
  std::uint64_t rest = 0;
  int place = 0;
  for (int i = 0; i <= top; ++i) {
    const std::int64_t digit = digits[i * stride];
    const auto bits = static_cast<std::uint64_t>(digit);
    const std::uint64_t word = (negative ? 0 - bits : bits) - borrow;
    if (digit != 0) borrow = (digit < 0) != negative ? 1 : 0;
    if (word != 0) {
      leading = word;
      next = previous;
      rest = older;
      place = i;
    }
    older |= previous;
    previous = word;
  }
  const int zeros = Kokkos::countl_zero(leading);
  const std::uint64_t sticky = (next << zeros | rest) != 0 ? 1 : 0;
  const auto rounded = static_cast<double>(leading << zeros | next >> 1U >> (63 - zeros) | sticky);
  // Two steps, since the whole scale may be no double. Neither rounds: subnormal sums are exact.
  const int scale = 64 * place - zeros - exact_padding - 1074;
  const auto power = [](int exponent) {
    return Kokkos::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
  };
  return (negative ? -rounded : rounded) * power(scale / 2) * power(scale - scale / 2);
}

/// The accumulator of `Reproducible` sums. Its words are the digits.
struct ExactSum {
  using Weight = double;
  using Word = std::int64_t;
  using PrivateWord = Word;
  using ScratchWord = std::uint32_t;
  using Partial = SplitWeight;

  static constexpr AccumulatorTraits traits{.digits = exact_digits, .active_digits = 2};
  static constexpr Word identity = 0;

  static constexpr bool serves(ElementType /*type*/, bool reproducible) { return reproducible; }

  KOKKOS_FORCEINLINE_FUNCTION static Partial empty() { return {}; }
  KOKKOS_FORCEINLINE_FUNCTION static Partial partial_of(double weight) {
    return split_weight(weight);
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_empty(const Partial& sum) {
    return sum.value.low == 0 && sum.value.high == 0;
  }

  /// Refuses a weight with other digits, and any once the higher digit is near overflow.
  KOKKOS_FORCEINLINE_FUNCTION static bool absorb(Partial& sum, const Partial& other) {
    if (other.digit != sum.digit || sum.value.high >> 61 != sum.value.high >> 63) return false;
    sum.value.high += other.value.high + add_digit(sum.value.low, other.value.low);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION static int combine(Word& digit, Word value) {
    return add_digit(digit, value);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int combine_atomically(Word* digit, Word value) {
    return carry_of(Kokkos::atomic_fetch_add(digit, value), value);
  }

  KOKKOS_FORCEINLINE_FUNCTION static int combine_in_scratch(ScratchArray<ScratchWord> halves,
                                                            std::uint32_t slot, Word value) {
    return add_in_halves(halves, slot, value);
  }

  KOKKOS_FUNCTION static double read(const Word* digits, std::uint64_t stride) {
    return round_sum(digits, stride);
  }
};

}  // namespace facet::detail
