#pragma once

#include <facet/histogram/detail/fill/sample_buffer.hpp>
#include <facet/histogram/detail/state.hpp>

#include <cstdint>

namespace facet::detail {

/// Converts a block of strided elements, in a vectorised loop if they are contiguous.
template <class T, class Key, class Convert>
void convert_all(const T* data, std::int64_t stride, int count, Key* keys, const Convert& convert) {
  if (stride == 1) {
    FACET_SIMD()
    for (int i = 0; i < count; ++i) keys[i] = convert(data[i]);
  } else {
    for (int i = 0; i < count; ++i) keys[i] = convert(data[i * stride]);
  }
}

/// The least and greatest of the numbers in a block.
struct CellRange {
  std::uint32_t least, greatest;
};

/// The flat cells of `count` samples from `begin` on, at most `block_size`, given a column per
/// axis. `cells` has room for a whole block. If the columns `are_keys`, no axis maps them again.
CellRange locate_block(const Locator& locator, const RawColumn* keys, bool are_keys,
                       std::int64_t begin, int count, std::uint32_t* cells);

/// The same for a whole block on one axis, whose guesses are in `cells` already. The samples are
/// contiguous, and `float` or `double`.
CellRange settle_block(const Locator& locator, const RawColumn& keys, std::int64_t begin,
                       std::uint32_t* cells);

}  // namespace facet::detail
