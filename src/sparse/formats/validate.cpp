#include <facet/sparse/matrix.hpp>

#include "bitmap_blocks.hpp"
#include "elements.hpp"
#include "sparse/storage.hpp"

namespace facet::sparse {
namespace detail {
namespace {

constexpr const char* validation = "facet::sparse::validate";

template <class... Texts>
[[noreturn]] void report_fault(const Matrix& matrix, const Texts&... texts) {
  throw StructureError(message("in the ", to_string(matrix.descriptor()), ", ", texts...));
}

void check_pointers(const Instance& instance, const Matrix& matrix) {
  const ElementBuffer stored = ElementBuffer::of(matrix, 2);
  const Elements pointers = stored.elements;
  const int64_t rows = matrix.rows();
  const int64_t entries = matrix.entries();
  const AtomicMinimum first(instance);
  const auto report = first.reporter();
  const auto check = KOKKOS_LAMBDA(int64_t i) {
    const int64_t pointer = pointers.index(i);
    const bool in_order = i == 0 ? pointer == 0 : pointer >= pointers.index(i - 1);
    if (!in_order || pointer > entries || (i == rows && pointer < entries)) report(i);
  };
  for_each(instance, validation, rows + 1, check, grain);
  const auto i = first.result();
  if (!i) return;
  const int64_t pointer = stored.index_on_host(*i);
  const std::string fault = message("pointer ", *i, " is ", pointer);
  if (*i == 0) report_fault(matrix, fault, ", but the first must be 0");
  if (const int64_t before = stored.index_on_host(*i - 1); pointer < before) {
    report_fault(matrix, fault, ", less than the ", before, " before it");
  }
  report_fault(matrix, fault, ", but they must rise to the number of entries and end there");
}

void check_indices(const Instance& instance, const Matrix& matrix) {
  const bool has_rows = matrix.descriptor().encoding() == Encoding::coo;
  const ElementBuffer stored_rows = ElementBuffer::of(matrix, 1);
  const ElementBuffer stored_columns = ElementBuffer::of(matrix, has_rows ? 2 : 1);
  const Elements row = stored_rows.elements;
  const Elements column = stored_columns.elements;
  // A negative index is a huge unsigned one.
  const auto rows = static_cast<std::uint64_t>(matrix.rows());
  const auto columns = static_cast<std::uint64_t>(matrix.columns());
  const AtomicMinimum first(instance);
  const auto report = first.reporter();
  const auto check = KOKKOS_LAMBDA(int64_t i) {
    if (has_rows && static_cast<std::uint64_t>(row.index(i)) >= rows) report(2 * i);
    if (static_cast<std::uint64_t>(column.index(i)) >= columns) report(2 * i + 1);
  };
  for_each(instance, validation, matrix.entries(), check, grain);
  if (const auto fault = first.result()) {
    const bool in_row = *fault % 2 == 0;
    report_fault(matrix, "entry ", *fault / 2, " has the ", in_row ? "row" : "column", " index ",
                 (in_row ? stored_rows : stored_columns).index_on_host(*fault / 2),
                 ", which is not from 0 to ", (in_row ? rows : columns) - 1);
  }
}

void check_blocks(const Instance& instance, const Matrix& matrix) {
  const BitmapBlocks blocks(matrix);
  const AtomicMinimum first(instance);
  const auto report = first.reporter();
  const auto check = KOKKOS_LAMBDA(int64_t block) {
    const int64_t rows_left = blocks.rows - block / blocks.block_columns * side;
    const int64_t columns_left = blocks.columns - block % blocks.block_columns * side;
    const std::uint32_t beyond = columns_left < side ? ~0U << columns_left : 0U;
    for (int row = 0; row < side; ++row) {
      if ((blocks.bits[block * side + row] & (row < rows_left ? beyond : ~0U)) != 0) {
        report(2 * block);
      }
    }
    const int64_t offset = blocks.offsets[block];
    if (offset > (block == 0 ? 0 : blocks.entries) || offset < 0 ||
        offset + blocks.entries_in(block) != blocks.end(block)) {
      report(2 * block + 1);
    }
  };
  for_each(instance, validation, blocks.count(), check, grain_for(side));
  const auto fault = first.result();
  if (!fault) return;
  const int64_t block = *fault / 2;
  if (*fault % 2 == 0) report_fault(matrix, "block ", block, " has a bit outside the matrix");
  const ElementBuffer offsets = ElementBuffer::of(matrix, 1);
  report_fault(matrix, "block ", block, " has the values from ", offsets.index_on_host(block),
               " up to ",
               block + 1 < blocks.count() ? offsets.index_on_host(block + 1) : blocks.entries,
               ", but the first block starts at 0, and each has one value per set bit");
}

}  // namespace
}  // namespace detail

void validate(const Instance& instance, const Matrix& matrix) {
  detail::check_usable(instance, matrix);
  switch (matrix.descriptor().encoding()) {
    case Encoding::csr:
      detail::check_pointers(instance, matrix);
      return detail::check_indices(instance, matrix);
    case Encoding::coo:
      return detail::check_indices(instance, matrix);
    case Encoding::packed:
      return detail::check_blocks(instance, matrix);
    case Encoding::dense:
      return;
  }
}

}  // namespace facet::sparse
