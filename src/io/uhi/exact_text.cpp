#include "exact_text.hpp"

#include <facet/core/message.hpp>
#include <facet/histogram/detail/accumulators/exact_sum.hpp>

#include <algorithm>

#include "core/parse_number.hpp"

namespace facet::io::detail {
namespace {

using facet::detail::exact_padding;
using facet::detail::finite_digits;
using facet::detail::parse_number;

constexpr std::string_view numerals = "0123456789abcdef";

/// The lowest bit of the lowest digit stands for 2 to this power.
constexpr int lowest_power = -1074 - exact_padding;
static_assert(lowest_power % 4 == 0, "The format's powers are multiples of 4.");

}  // namespace

std::string exact_text(const std::int64_t* digits, std::uint64_t stride) {
  const std::int64_t upward = digits[finite_digits * stride];
  if (upward != 0 || digits[(finite_digits + 1) * stride] != 0) {
    const double value = facet::detail::round_sum(digits, stride);
    return value > 0 ? "inf" : value < 0 ? "-inf" : "nan";
  }
  int top = finite_digits - 1;
  while (top >= 0 && digits[top * stride] == 0) --top;
  if (top < 0) return "0";
  int bottom = 0;
  while (digits[bottom * stride] == 0) ++bottom;
  const bool negative = digits[top * stride] < 0;

  std::string text;  // The magnitude, from its lowest numeral up.
  std::uint64_t borrow = 0;
  for (int i = bottom; i <= top; ++i) {
    const std::int64_t digit = digits[i * stride];
    const auto bits = static_cast<std::uint64_t>(digit);
    const std::uint64_t word = (negative ? 0 - bits : bits) - borrow;
    if (digit != 0) borrow = (digit < 0) != negative ? 1 : 0;
    for (unsigned shift = 0; shift < 64; shift += 4) text += numerals[word >> shift & 15U];
  }
  const std::size_t zeros = text.find_first_not_of('0');
  text = text.substr(zeros, text.find_last_not_of('0') + 1 - zeros);
  std::reverse(text.begin(), text.end());
  return facet::detail::message(negative ? "-" : "", text, "p",
                                lowest_power + 64 * bottom + 4 * static_cast<int>(zeros));
}

bool parse_exact(std::string_view text, std::int64_t* digits, std::uint64_t stride) {
  if (text == "inf" || text == "nan") digits[finite_digits * stride] = 1;
  if (text == "-inf" || text == "nan") digits[(finite_digits + 1) * stride] = 1;
  if (text == "0" || text == "inf" || text == "-inf" || text == "nan") return true;

  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::size_t length = text.find('p');
  if (length == 0 || length == std::string_view::npos) return false;
  const auto power = parse_number<int>(text.substr(length + 1));
  if (!power || *power < lowest_power || *power % 4 != 0) return false;
  auto place = static_cast<std::uint64_t>(std::int64_t{*power} - lowest_power) + 4 * length;
  if (place > std::uint64_t{64} * finite_digits) return false;

  for (const char numeral : text.substr(0, length)) {
    const std::uint64_t value = numerals.find(numeral);
    if (value == std::string_view::npos) return false;
    place -= 4;
    // An 8 goes in as 4 + 4, since the highest bit of a digit is its sign.
    for (const std::uint64_t piece : {value & 7U, value >> 1U & 4U, value >> 1U & 4U}) {
      auto rest = static_cast<std::int64_t>(piece << place % 64) * (negative ? -1 : 1);
      for (std::uint64_t digit = place / 64; rest != 0; ++digit) {
        rest = facet::detail::add_digit(digits[digit * stride], rest);
      }
    }
  }
  return digits[0] % (std::int64_t{1} << exact_padding) == 0;
}

}  // namespace facet::io::detail
