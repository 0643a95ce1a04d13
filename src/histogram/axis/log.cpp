#include <facet/core/message.hpp>

#include "explicit.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>
#include <tuple>

namespace facet {
namespace detail {
namespace {

using Digits = unsigned __int128;

/// A positive number, `digits * 2^exponent`, with the highest of its 128 bits set. Its arithmetic
/// uses only integers, so it gives the same bits with every compiler and maths library.
struct Float128 {
  Digits digits;
  std::int64_t exponent;
};

constexpr Digits highest_bit = Digits{1} << 127U;

Float128 from_integer(std::uint64_t whole, std::int64_t exponent = 0) {
  const int shift = 64 + std::countl_zero(whole);
  return {Digits{whole} << shift, exponent - shift};
}

/// The product is truncated, by less than one part in 2^124.
Float128 operator*(const Float128& a, const Float128& b) {
  const auto high = [](Digits x) { return Digits{static_cast<std::uint64_t>(x >> 64U)}; };
  const auto low = [](Digits x) { return Digits{static_cast<std::uint64_t>(x)}; };
  const Digits digits = high(a.digits) * high(b.digits) + high(high(a.digits) * low(b.digits)) +
                        high(low(a.digits) * high(b.digits));
  const int shift = digits < highest_bit ? 1 : 0;
  return {digits << shift, a.exponent + b.exponent + 128 - shift};
}

bool operator<=(const Float128& a, const Float128& b) {
  return std::tie(a.exponent, a.digits) <= std::tie(b.exponent, b.digits);
}

/// `factor * base^count`.
Float128 times_power(Float128 factor, Float128 base, std::int64_t count) {
  for (; count > 0; count /= 2) {
    if (count % 2 == 1) factor = factor * base;
    base = base * base;
  }
  return factor;
}

/// The number that was most likely written for a positive double: 1e18 or 0.1 as that decimal
/// number, and 2^-70 as that binary one. This makes the edges pass through round numbers.
Float128 as_written(double x) {
  int binary_exponent = 0;
  const auto bits = static_cast<std::uint64_t>(std::ldexp(std::frexp(x, &binary_exponent), 53));

  std::array<char, 32> buffer{};
  const std::string_view text(
      buffer.data(),
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), x, std::chars_format::scientific)
          .ptr);
  const std::size_t mark = text.find('e');
  int exponent = 0;
  std::from_chars(&text[mark + (text[mark + 1] == '+' ? 2 : 1)], text.data() + text.size(),
                  exponent);
  std::uint64_t decimals = text[0] - '0';
  for (std::size_t i = 2; i < mark; ++i, --exponent) decimals = 10 * decimals + (text[i] - '0');

  if (bits >> std::countr_zero(bits) <= decimals) return from_integer(bits, binary_exponent - 53);
  constexpr Float128 tenth{~Digits{0} / 5 * 4 + 1, -131};
  return times_power(from_integer(decimals), exponent < 0 ? tenth : from_integer(10),
                     std::abs(exponent));
}

/// The greatest ratio that takes `first` no further than `last` in so many steps, by bisection.
Float128 ratio_between(const Float128& first, const Float128& last, std::int64_t steps) {
  // Any two doubles are less than a factor of 2^4096 apart.
  Float128 ratio = from_integer(1, -4096);
  const auto raise_to = [&](const Float128& greater) {
    if (times_power(first, greater, steps) <= last) ratio = greater;
  };
  for (int rise = 4096; rise > 0; rise /= 2) raise_to({ratio.digits, ratio.exponent + rise});
  for (Digits bit = highest_bit / 2; bit > 0; bit /= 2) {
    raise_to({ratio.digits | bit, ratio.exponent});
  }
  return ratio;
}

/// After 2^31 steps a term is still right to 92 bits. It is rounded to 88 bits first, so that a tie
/// between two doubles, such as 1e23, is exact again and goes to the even one.
double nearest_double(const Float128& x) {
  constexpr int noise_bits = 40;
  const Digits digits = ((x.digits >> (noise_bits - 1)) + 1) / 2;
  const std::int64_t exponent = x.exponent + noise_bits;
  // A subnormal double keeps fewer than 53 bits.
  const auto dropped =
      static_cast<int>(std::max<std::int64_t>(128 - noise_bits - 53, -1074 - exponent));
  const Digits below_half = (Digits{1} << (dropped - 1)) - 1;
  const auto significand =
      static_cast<std::uint64_t>((digits + below_half + (digits >> dropped & 1U)) >> dropped);
  // The leading bit of a normal number carries into the field of the exponent.
  return std::bit_cast<double>((static_cast<std::uint64_t>(exponent + dropped + 1074) << 52U) +
                               significand);
}

/// The geometric sequence between two ends of one sign, with each term rounded to nearest.
std::vector<double> geometric_edges(std::int64_t bins, double lower, double upper) {
  Float128 term = as_written(std::abs(lower));
  const Float128 ratio = ratio_between(term, as_written(std::abs(upper)), bins);
  return tabulate(bins, lower, upper, [&](std::int64_t i) {
    if (i == 0 || i == bins) return i == 0 ? lower : upper;
    term = term * ratio;
    return std::copysign(nearest_double(term), lower);
  });
}

/// Log edges from a file, which `Axis::log` would round differently.
struct ForeignLogEdges final : StoredEdges {
  using StoredEdges::StoredEdges;

  std::string describe(const AxisOptions& options) const override {
    return StoredEdges::describe(options) + ", with edges that Axis::log rounds differently";
  }
};

}  // namespace

std::shared_ptr<const AxisData> stored_log_edges(const Axis& stored, const Axis& log) {
  // Powers of ten with rounded exponents, as `numpy.geomspace` takes, err by up to about 10^-12.
  const auto is_near = [](double own, double best) {
    return std::abs(own - best) <=
           1e-11 * std::abs(best) + std::numeric_limits<double>::denorm_min();
  };
  std::vector<double> edges = stored.edges();
  if (!std::ranges::equal(edges, log.edges(), is_near)) return nullptr;
  return std::make_shared<ForeignLogEdges>(AxisKind::log, "log", std::move(edges));
}

}  // namespace detail

Axis Axis::log(std::int64_t bins, RangeEnd lower, RangeEnd upper, AxisOptions options) {
  const detail::DefaultFloatMode mode;
  detail::check_range(bins, lower, upper);
  if (lower.impl_nearest() <= 0 && upper.impl_nearest() >= 0) {
    throw AxisError(detail::message("a log axis cannot reach zero, as ",
                                    detail::range_text(lower, upper),
                                    " does; give two ends of one sign"));
  }
  detail::check_unrounded(lower, upper);
  auto edges = detail::geometric_edges(bins, lower.impl_nearest(), upper.impl_nearest());
  return {std::make_shared<detail::StoredEdges>(AxisKind::log, "log", std::move(edges)),
          std::move(options)};
}

}  // namespace facet
