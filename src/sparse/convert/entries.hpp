#pragma once

#include <facet/sparse/convert.hpp>
#include <facet/sparse/matrix.hpp>

#include <utility>

#include "sparse/formats/elements.hpp"

namespace facet::sparse::detail {

struct EntryView {
  Elements row;
  Elements column;
  Elements value;
};

/// A matrix as COO triplets of row, column and value. Every conversion goes through this form. Its
/// three arrays may still be the source's own buffers.
struct Entries {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t count = 0;
  ElementBuffer row{};
  ElementBuffer column{};
  ElementBuffer value{};
  bool canonical = false;  ///< Known to be sorted by row and column, with no duplicates.

  /// The entries are uninitialised, and have i32 indices where those suffice.
  static Entries allocate(const Instance& instance, int64_t rows, int64_t columns, int64_t count,
                          ElementType values);

  [[nodiscard]] EntryView view() const { return {row.elements, column.elements, value.elements}; }
  [[nodiscard]] ElementType value_type() const { return value.elements.type; }

  void transpose() {
    std::swap(rows, columns);
    std::swap(row, column);
    canonical = false;
  }
};

/// The entries of a valid matrix, with values of its `default_value_type`.
Entries list_entries(const Instance& instance, const Matrix& matrix);

/// Sorts by row and then column, and keeps the order of duplicates. The result's values are f64 or
/// c128. A list without values gets zeros.
Entries sorted(const Instance& instance, const Entries& entries);

/// Sorts, sums duplicates, and rounds to `values`. Throws `ValueError` if a value does not fit.
Entries canonical(const Instance& instance, Entries entries, ElementType values);

/// Writes the `rows + 1` pointers of entries that are sorted by row.
void find_pointers(const Instance& instance, const Entries& entries, const Elements& pointers);

/// Builds a matrix in the format's encoding from canonical entries, and keeps their value type.
Matrix encode(const Location& location, const Entries& entries, const Format& format);

/// Builds a packed matrix from canonical entries.
Matrix pack(const Location& location, const Entries& entries);

/// Lists the entries of a packed matrix, in canonical order.
Entries unpack(const Instance& instance, const Matrix& packed);

[[noreturn]] void refuse_value(int64_t row, int64_t column, ElementType type);

}  // namespace facet::sparse::detail
