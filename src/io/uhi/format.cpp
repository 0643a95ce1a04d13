#include "format.hpp"

#include <facet/core/message.hpp>
#include <facet/histogram/detail/accumulators/exact_sum.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/parse_number.hpp"
#include "core/text.hpp"
#include "io/text.hpp"

namespace facet::io::detail {

using facet::detail::exact_padding;
using facet::detail::finite_digits;
using facet::detail::parse_number;
using facet::detail::RankSet;

namespace {

constexpr std::string_view numerals = "0123456789abcdef";

/// The lowest bit of the lowest digit stands for 2 to this power.
constexpr int lowest_power = -1074 - exact_padding;
static_assert(lowest_power % 4 == 0, "The format's powers are multiples of 4.");

/// The output function of SplitMix64.
std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9U;
  word = (word ^ word >> 27U) * 0x94d049bb133111ebU;
  return word ^ word >> 31U;
}

}  // namespace

std::string entry_name(const std::string& name, int weight, int component) {
  if (weight == 0) return component == 0 ? name : name + ": imaginary";
  return message(name, ": weight ", weight, component == 0 ? "" : ", imaginary");
}

std::vector<double> rising_edges(const Axis& axis) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> edges = axis.edges();
  if (axis.edge_type() == ElementType::c128) std::iota(edges.begin(), edges.end(), 0.0);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i] <= edges[i - 1]) edges[i] = std::nextafter(edges[i - 1], infinity);
  }
  // No double lies above infinity, so edges that repeat there are moved down instead.
  for (std::size_t i = edges.size() - 1; i > 0; --i) {
    if (edges[i - 1] >= edges[i]) edges[i - 1] = std::nextafter(edges[i], -infinity);
  }
  return edges;
}

void Checksum::add(bool is_variance, std::uint32_t cell, double number) {
  if (number == 0) return;
  const std::uint64_t bits =
      std::isnan(number) ? 0x7ff8000000000000U : std::bit_cast<std::uint64_t>(number);
  sum_ += mixed(bits ^ mixed(std::uint64_t{cell} * 2 + (is_variance ? 1 : 0)));
}

std::string Checksum::text() const { return message(sum_); }

std::string ranks_text(const RankSet& ranks) {
  if (ranks == RankSet::all()) return "all";
  return facet::detail::join_text(ranks.ranges(), " ", [](const auto& range) {
    const auto& [begin, end] = range;
    return message(begin, "-", end - 1);
  });
}

std::optional<RankSet> parse_ranks(std::string_view text) {
  if (text == "all") return RankSet::all();
  RankSet ranks;
  for (const std::string_view range : facet::detail::split(text, ' ')) {
    const std::size_t dash = range.find('-');
    if (dash == std::string_view::npos) return std::nullopt;
    const auto first = parse_number<int>(range.substr(0, dash));
    const auto last = parse_number<int>(range.substr(dash + 1));
    if (!first || !last || *last < *first || *last == std::numeric_limits<int>::max()) {
      return std::nullopt;
    }
    ranks.add(*first, *last + 1);
  }
  return ranks;
}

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
  return message(negative ? "-" : "", text, "p",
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
