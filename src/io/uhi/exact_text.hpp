#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// A reproducible sum as text: "0", "inf", "-inf", "nan", or a hexadecimal integer and a power of
// two, such as "-18p-4" for -1.5. The text depends on the value alone, and not on how this release
// lays out its digits, which lie `stride` words apart.

namespace facet::io::detail {

std::string exact_text(const std::int64_t* digits, std::uint64_t stride);

/// Adds the value to digits that are zero. False if the text is malformed or no sum of doubles.
bool parse_exact(std::string_view text, std::int64_t* digits, std::uint64_t stride);

}  // namespace facet::io::detail
