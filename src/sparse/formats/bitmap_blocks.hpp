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

/// A kernel's view of the structure of a packed matrix: square blocks, each with a bitmap of one
/// word for each row, and the offset of its first value.
struct BitmapBlocks {
  int64_t rows;
  int64_t columns;
  int64_t entries;
  int64_t block_rows;
  int64_t block_columns;
  int64_t* offsets;
  std::uint32_t* bits;

  explicit BitmapBlocks(const Matrix& matrix)
      : rows(matrix.rows()),
        columns(matrix.columns()),
        entries(matrix.entries()),
        block_rows(PackedLayout::blocks(rows)),
        block_columns(PackedLayout::blocks(columns)),
        offsets(static_cast<int64_t*>(matrix.handle(1))),
        bits(static_cast<std::uint32_t*>(matrix.handle(2))) {}

  [[nodiscard]] KOKKOS_FUNCTION int64_t count() const { return block_rows * block_columns; }

  /// Where a block's values end.
  [[nodiscard]] KOKKOS_FUNCTION int64_t end(int64_t block) const {
    return block + 1 < count() ? offsets[block + 1] : entries;
  }

  /// The position in `bits` of a row's word in one block column.
  [[nodiscard]] KOKKOS_FUNCTION int64_t word(int64_t row, int64_t block_column) const {
    return (row / side * block_columns + block_column) * side + row % side;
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
