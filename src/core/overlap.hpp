#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace facet::detail {

/// Whether two ranges of bytes have a byte in common. An empty range overlaps nothing.
inline bool bytes_overlap(const void* left, std::size_t left_size, const void* right,
                          std::size_t right_size) {
  const auto left_begin = reinterpret_cast<std::uintptr_t>(left);
  const auto right_begin = reinterpret_cast<std::uintptr_t>(right);
  return std::max(left_begin, right_begin) <
         std::min(left_begin + left_size, right_begin + right_size);
}

}  // namespace facet::detail
