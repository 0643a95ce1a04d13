#pragma once

#include <cstdint>
#include <vector>

#include "policy.hpp"
#include "sliced_ell.hpp"

/// The balanced form: slices whose lanes all have about the same work, however uneven the rows are.
/// A row takes 1, 2, 4 or more neighbouring lanes, beside others with pieces as long. The longest
/// rows take several slices.
namespace facet::sparse::detail {

/// Which of a row's `count` neighbouring slices this is. One that rows share has a count of 0.
struct alignas(8) RowPart {
  std::int32_t number;
  std::int32_t count;
};

/// The entries in a range of columns.
struct Panel {
  Slices slices;
  Storage<std::int32_t> rows;   ///< For each piece, like the next.
  Storage<std::uint8_t> spans;  ///< At a row's first lane in a slice, its lanes there; else 0.
  Storage<RowPart> parts;       ///< For each slice.
};

/// Where the arrays of a product's work space begin, in bytes. It starts with a counter for each
/// slice: a row with several slices counts at the first of them how many are done.
struct WorkSpaceLayout {
  std::size_t partials;   ///< A sum for each slice of such a row.
  std::size_t ordered_x;  ///< The used elements of x, if the columns are reordered.
  std::size_t bytes;
};

struct Balanced {
  Balancing choices{};
  std::vector<Panel> panels;
  int64_t used_columns = 0;     ///< If the columns are reordered, and else 0.
  Storage<std::int32_t> order;  ///< The column that each new one stands for.

  [[nodiscard]] ElementType value_type() const {
    return panels.front().slices.values.elements.type;
  }
  [[nodiscard]] WorkSpaceLayout work_space() const;
  [[nodiscard]] std::size_t bytes() const;
};

/// How many entries lie in the columns that have at least `least`.
int64_t entries_in_columns_with(const Instance& instance, const Entries& entries, int64_t least);

/// From canonical entries and their pointers.
Balanced balance(const Instance& instance, Entries entries, const int64_t* pointers,
                 const Balancing& choices);

/// For plain products.
Multiplier balanced_multiplier(const Instance& instance, const Balanced& balanced);

}  // namespace facet::sparse::detail
