#include "range.hpp"

#include <facet/core/limits.hpp>
#include <facet/core/message.hpp>

#include <cmath>

namespace facet::detail {

std::optional<__int128> whole_number(Exact x) {
  if (!(x.major >= -0x1p63 && x.major < 0x1p64)) return std::nullopt;
  if (x.major != std::floor(x.major) || x.minor != std::floor(x.minor)) return std::nullopt;
  return static_cast<__int128>(x.major) + static_cast<__int128>(x.minor);
}

std::string number_text(Exact number, ElementType type) {
  if (facet::kind_of(type) == ElementKind::complex)
    return message("(", number.major, ", ", number.minor, ")");
  const auto whole =
      facet::kind_of(type) == ElementKind::real ? std::nullopt : whole_number(number);
  if (!whole) return to_text(number.major);
  return *whole < 0 ? to_text(static_cast<std::int64_t>(*whole))
                    : to_text(static_cast<std::uint64_t>(*whole));
}

std::string range_text(const RangeEnd& lower, const RangeEnd& upper) {
  const auto text = [](const RangeEnd& end) {
    return number_text(exact_end(end), end.impl_integer() ? ElementType::i64 : ElementType::f64);
  };
  return message("the range [", text(lower), ", ", text(upper), "]");
}

void check_bins(std::int64_t bins) {
  if (bins < 1) throw AxisError(message("an axis needs at least 1 bin, not ", bins));
  if (bins > limits::cells) {
    throw LimitError(message(bins, " bins are more than the limit of ", limits::cells));
  }
}

void check_range(std::int64_t bins, const RangeEnd& lower, const RangeEnd& upper) {
  check_bins(bins);
  if (!std::isfinite(lower.impl_nearest()) || !std::isfinite(upper.impl_nearest())) {
    throw AxisError(range_text(lower, upper) +
                    " is not finite; only explicit edges may be infinite");
  }
  if (exact_end(upper) < exact_end(lower)) {
    throw AxisError(range_text(lower, upper) + " is reversed; give its lower end first");
  }
}

void check_unrounded(const RangeEnd& lower, const RangeEnd& upper) {
  if (exact_end(lower).minor == 0 && exact_end(upper).minor == 0) return;
  throw AxisError(message(range_text(lower, upper),
                          " stays exact only with a number of uniform bins, ",
                          "and ends of one 64-bit type; write real numbers to have it rounded"));
}

void refuse_narrow(std::int64_t bins, const RangeEnd& lower, const RangeEnd& upper) {
  throw AxisError(message(range_text(lower, upper), " is too narrow for ", bins,
                          " bins with distinct edges; widen it or use fewer bins"));
}

}  // namespace facet::detail
