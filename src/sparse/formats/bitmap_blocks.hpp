#pragma once

#include <facet/sparse/matrix.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "elements.hpp"

namespace facet::sparse::detail {

inline constexpr int side = PackedLayout::side;

KOKKOS_FORCEINLINE_FUNCTION int count_bits(std::uint32_t bits) {
  return Kokkos::Experimental::popcount_builtin(bits);
}

/// The position of the lowest set bit.
KOKKOS_FORCEINLINE_FUNCTION int lowest_bit(std::uint32_t bits) {
  return Kokkos::Experimental::countr_zero_builtin(bits);
}

/// A kernel's view of the offsets and bits of a packed matrix.
struct Blocks {
  int64_t rows;
  int64_t columns;
  int64_t entries;
  int64_t down;
  int64_t across;
  int64_t* offsets;
  std::uint32_t* bits;

  explicit Blocks(const Matrix& matrix)
      : rows(matrix.rows()),
        columns(matrix.columns()),
        entries(matrix.entries()),
        down(PackedLayout::blocks(rows)),
        across(PackedLayout::blocks(columns)),
        offsets(static_cast<int64_t*>(matrix.handle(1))),
        bits(static_cast<std::uint32_t*>(matrix.handle(2))) {}

  [[nodiscard]] KOKKOS_FUNCTION int64_t count() const { return down * across; }

  /// Where a block's values end.
  [[nodiscard]] KOKKOS_FUNCTION int64_t end(int64_t block) const {
    return block + 1 < count() ? offsets[block + 1] : entries;
  }

  /// Where in `bits` a row's part of the `strip`-th blocks from the left is.
  [[nodiscard]] KOKKOS_FUNCTION int64_t word(int64_t row, int64_t strip) const {
    return (row / side * across + strip) * side + row % side;
  }

  /// The entries in the first rows of a block.
  [[nodiscard]] KOKKOS_FUNCTION int entries_in(int64_t block, int first_rows = side) const {
    int sum = 0;
    for (int row = 0; row < first_rows; ++row) sum += count_bits(bits[block * side + row]);
    return sum;
  }

  /// Where the values of a word of bits start.
  [[nodiscard]] KOKKOS_FUNCTION int64_t first_value(int64_t word) const {
    return offsets[word / side] + entries_in(word / side, static_cast<int>(word % side));
  }
};

}  // namespace facet::sparse::detail
