#pragma once

#include <facet/histogram/axis.hpp>

#include <cstdint>
#include <optional>
#include <string>

// Checks of the range and the number of bins that an axis is made from.

namespace facet::detail {

/// A number of that type for a message, with all the digits of an integer.
std::string number_text(Exact number, ElementType type);
std::string range_text(const RangeEnd& lower, const RangeEnd& upper);

/// Throws unless an axis can have this many bins.
void check_bins(std::int64_t bins);

/// Does `check_bins`, and throws `AxisError` if the range is infinite or reversed.
void check_range(std::int64_t bins, const RangeEnd& lower, const RangeEnd& upper);

/// Throws `AxisError` if an end is an integer that a double would round.
void check_unrounded(const RangeEnd& lower, const RangeEnd& upper);

[[noreturn]] void refuse_narrow(std::int64_t bins, const RangeEnd& lower, const RangeEnd& upper);

inline Exact exact_end(const RangeEnd& end) {
  return end.impl_integer().value_or(Exact{end.impl_nearest()});
}

/// The value of a whole number that `int64_t` or `uint64_t` holds.
std::optional<__int128> whole_number(Exact x);

/// Whether a finite range is wide enough for `bins` uniform bins.
bool has_distinct_edges(std::int64_t bins, double lower, double upper);

/// Uniform bins with integer edges, if both ends are whole numbers that one 64-bit type holds and
/// there are no more bins than whole numbers between them.
std::optional<Axis> integer_bins(std::int64_t bins, Exact lower, Exact upper,
                                 const AxisOptions& options);

}  // namespace facet::detail
