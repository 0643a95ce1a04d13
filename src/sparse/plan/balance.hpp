#pragma once

#include <cstdint>
#include <vector>

#include "policy.hpp"
#include "sliced_ell.hpp"

/// The balanced form is SELL-C-sigma (Kreutzer et al.) with row splitting: sliced ELLPACK whose
/// rows are sorted by length within windows of sigma rows. A row is split over 1, 2, 4 or more
/// lanes, and the longest rows over several slices, so all lanes of a slice have about the same
/// work.
namespace facet::sparse::detail {

/// Says that a slice is this `number` of the `count` consecutive slices of one row. A slice that
/// holds several rows has a count of 0.
struct alignas(8) SplitRow {
  std::int32_t number;
  std::int32_t count;
};

/// A column panel holds the matrix's entries in one range of columns.
struct ColumnPanel {
  SlicedEll slices;
  Storage<std::int32_t> rows;       ///< The row of each segment.
  Storage<std::uint8_t> row_lanes;  ///< A row's number of lanes, at its first lane; else 0.
  Storage<SplitRow> splits;         ///< One for each slice.
};

/// The byte offsets of the arrays in a product's workspace. At offset 0 is a counter for each
/// slice. A row with several slices counts the finished ones in the counter of its first.
struct WorkspaceLayout {
  std::size_t partials;   ///< The partial sum of each slice of such a row.
  std::size_t ordered_x;  ///< The used elements of x, if the columns are reordered.
  std::size_t bytes;
};

struct BalancedMatrix {
  Balancing choices{};
  std::vector<ColumnPanel> panels;
  Storage<std::int32_t> order;  ///< If the columns are reordered, the original number of each.

  [[nodiscard]] ElementType value_type() const {
    return panels.front().slices.values.elements.type;
  }
  [[nodiscard]] WorkspaceLayout workspace() const;
  [[nodiscard]] std::size_t bytes() const;
};

/// Counts the entries of all columns that have at least `least` entries.
int64_t entries_in_columns_with(const Instance& instance, const Entries& entries, int64_t least);

/// Builds the balanced form from canonical entries and their row pointers.
BalancedMatrix balance(const Instance& instance, Entries entries, const int64_t* pointers,
                       const Balancing& choices);

/// The multiplier takes only products that are not transposed.
Multiplier balanced_multiplier(const Instance& instance, const BalancedMatrix& balanced);

}  // namespace facet::sparse::detail
