#pragma once

#include <facet/histogram/axis.hpp>
#include <facet/histogram/detail/history.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the writer and the reader of UHI files agree on. All later releases must read what this one
// writes, so a change in the meaning of any field needs a new `uhi_format`.

namespace facet::io::detail {

inline constexpr int uhi_format = 1;

/// In the order of `AxisKind`.
inline constexpr std::array<std::string_view, 3> axis_kind_names{"uniform", "log", "edges"};
using facet::detail::outside_names;

/// The name of the entry that holds one component of one weight: "x", "x: weight 1, imaginary".
std::string entry_name(const std::string& name, int weight, int component);

/// Doubles that rise strictly, as UHI requires of edges. They are the axis's own, moved apart by
/// the least amount where they coincide; for complex edges, the bins' numbers.
std::vector<double> rising_edges(const Axis& axis);

/// Shows whether an entry's storage is still the one that its `writer_info` describes. Zeros and
/// the order of the numbers do not change it, so a storage may be made sparse.
class Checksum {
 public:
  void add(bool is_variance, std::uint32_t cell, double number);

  /// In decimal, for a string: many tools round the numbers of a JSON file to doubles.
  [[nodiscard]] std::string text() const;

 private:
  std::uint64_t sum_ = 0;
};

/// "all", or ranges such as "0-3 8-8".
std::string ranks_text(const facet::detail::RankSet& ranks);
std::optional<facet::detail::RankSet> parse_ranks(std::string_view text);

/// A reproducible sum, whose digits lie `stride` words apart, as "0", "inf", "-inf", "nan", or a
/// hexadecimal integer and a power of two, such as "-18p-4" for -1.5. The text depends on the value
/// alone, and not on how this release lays out its digits.
std::string exact_text(const std::int64_t* digits, std::uint64_t stride);

/// Adds the value to digits that are zero. False if the text is malformed or no sum of doubles.
bool parse_exact(std::string_view text, std::int64_t* digits, std::uint64_t stride);

}  // namespace facet::io::detail
