#include "entries.hpp"
#include "sparse/formats/bitmap_blocks.hpp"
#include "sparse/storage.hpp"

namespace facet::sparse::detail {
namespace {

/// Whether entry i is the first in its word of the bitmap. Its thread then handles the whole word.
KOKKOS_FUNCTION bool starts_word(const EntryView& entries, int64_t i) {
  return i == 0 || entries.row.index(i) != entries.row.index(i - 1) ||
         entries.column.index(i) / side != entries.column.index(i - 1) / side;
}

}  // namespace

Matrix pack(const Location& location, const Entries& entries) {
  const Instance& instance = location.instance;
  const Matrix matrix(location, PackedLayout::descriptor(entries.rows, entries.columns,
                                                         entries.count, entries.value_type()));
  const BitmapBlocks blocks(matrix);
  const EntryView from = entries.view();
  const Elements values = elements_of(matrix, 0);
  const auto set_bits = KOKKOS_LAMBDA(int64_t i) {
    if (!starts_word(from, i)) return;
    const int64_t word = blocks.word(from.row.index(i), from.column.index(i) / side);
    std::uint32_t bits = 0;
    do {
      bits |= 1U << (from.column.index(i) % side);
    } while (++i < blocks.entries && !starts_word(from, i));
    blocks.bits[word] = bits;
  };
  const auto count = KOKKOS_LAMBDA(int64_t block) {
    blocks.offsets[block] = blocks.entries_in(block);
  };
  const auto place_values = KOKKOS_LAMBDA(int64_t i) {
    if (!starts_word(from, i)) return;
    const int64_t word = blocks.word(from.row.index(i), from.column.index(i) / side);
    const int64_t first = blocks.first_value(word);
    const int length = count_bits(blocks.bits[word]);
    for (int k = 0; k < length; ++k) values.copy_value(first + k, from.value, i + k);
  };
  for_each(instance, "facet::sparse::pack_bits", entries.count, set_bits, grain);
  for_each(instance, "facet::sparse::pack_offsets", blocks.count(), count, grain_for(side));
  exclusive_scan(instance, blocks.offsets, blocks.count());
  for_each(instance, "facet::sparse::pack_values", entries.count, place_values, grain);
  return matrix;
}

Entries unpack(const Instance& instance, const Matrix& packed) {
  const BitmapBlocks blocks(packed);
  const Elements values = elements_of(packed, 0);
  Entries entries =
      Entries::allocate(instance, blocks.rows, blocks.columns, blocks.entries, values.type);
  const EntryView to = entries.view();
  // The items are the words of bits, row by row.
  const auto count = KOKKOS_LAMBDA(int64_t item) {
    return count_bits(
        blocks.bits[blocks.word(item / blocks.block_columns, item % blocks.block_columns)]);
  };
  const auto emit = KOKKOS_LAMBDA(int64_t item, int64_t place) {
    const int64_t row = item / blocks.block_columns;
    const int64_t block_column = item % blocks.block_columns;
    const int64_t word = blocks.word(row, block_column);
    std::uint32_t bits = blocks.bits[word];
    const int64_t first = bits == 0 ? 0 : blocks.first_value(word);
    int k = 0;
    for (; bits != 0; bits &= bits - 1, ++k) {
      to.row.set_index(place + k, row);
      to.column.set_index(place + k, block_column * side + lowest_bit(bits));
      to.value.copy_value(place + k, values, first + k);
    }
    return k;
  };
  Compaction(instance, "facet::sparse::unpack", blocks.rows * blocks.block_columns, count)
      .emit(emit);
  entries.canonical = true;
  return entries;
}

}  // namespace facet::sparse::detail
