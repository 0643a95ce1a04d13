#include "balance.hpp"

#include <algorithm>
#include <utility>

namespace facet::sparse::detail {
namespace {

constexpr const char* balancing = "facet::sparse::balance";
constexpr const char* balanced_label = "sparse::balanced";

/// Sorts the numbers below `count` by `key(i)`, which is below `keys`. The result has the keys as
/// its rows, and the numbers as its columns.
template <class Key>
Entries sorted_by(const Instance& instance, int64_t count, int64_t keys, const Key& key) {
  const Entries list{
      keys, count, count,
      ElementBuffer::allocate(instance, balanced_label, index_type_for(keys), count),
      ElementBuffer::allocate(instance, balanced_label, index_type_for(count), count)};
  const EntryView to = list.view();
  const auto list_key = KOKKOS_LAMBDA(int64_t i) {
    to.row.set_index(i, key(i));
    to.column.set_index(i, i);
  };
  for_each(instance, balancing, count, list_key, grain);
  return sorted(instance, list);
}

Storage<std::uint32_t> count_uses(const Instance& instance, const Entries& entries) {
  Storage<std::uint32_t> per_column(instance, balanced_label, entries.columns);
  std::uint32_t* const uses = per_column.data;
  const Elements column = entries.column.elements;
  clear(instance, per_column.buffer);
  const auto count_use = KOKKOS_LAMBDA(int64_t i) { Kokkos::atomic_inc(&uses[column.index(i)]); };
  for_each(instance, balancing, entries.count, count_use, grain);
  return per_column;
}

/// Puts the most used columns first. It sorts only by the power of two of each column's entries, so
/// that neighbouring columns mostly stay neighbours.
void renumber_columns(const Instance& instance, Entries& entries, BalancedMatrix& balanced) {
  const Storage<std::uint32_t> per_column = count_uses(instance, entries);
  std::uint32_t* const uses = per_column.data;
  const Elements column = entries.column.elements;
  const auto is_used = KOKKOS_LAMBDA(int64_t i) { return uses[i] > 0 ? 1 : 0; };
  const auto rarity = KOKKOS_LAMBDA(int64_t i) { return Kokkos::countl_zero(uses[i]); };
  const int64_t used_columns = Compaction(instance, balancing, entries.columns, is_used).total();
  const Entries by_use = sorted_by(instance, entries.columns, 33, rarity);

  balanced.order = Storage<std::int32_t>(instance, balanced_label, used_columns);
  std::int32_t* const order = balanced.order.data;
  std::uint32_t* const numbers = uses;
  const Elements old = by_use.column.elements;
  const auto number = KOKKOS_LAMBDA(int64_t i) {
    order[i] = static_cast<std::int32_t>(old.index(i));
    numbers[old.index(i)] = static_cast<std::uint32_t>(i);
  };
  for_each(instance, balancing, used_columns, number, grain);

  const ElementBuffer renumbered =
      ElementBuffer::allocate(instance, balanced_label, ElementType::i32, entries.count);
  const Elements to = renumbered.elements;
  const auto renumber = KOKKOS_LAMBDA(int64_t i) { to.set_index(i, numbers[column.index(i)]); };
  for_each(instance, balancing, entries.count, renumber, grain);
  fence(instance, balancing);
  entries.column = renumbered;
  entries.columns = used_columns;
  entries.canonical = false;
  const ElementType values = entries.value_type();
  entries = canonical(instance, std::move(entries), values);
}

/// Returns one segment for each row: its entries in the columns [left, right).
Segments rows_between(const Instance& instance, const Entries& entries, const int64_t* pointers,
                      int64_t left, int64_t right) {
  Segments rows = whole_rows(instance, entries.rows, pointers);
  if (right - left == entries.columns) return rows;
  Segment* const list = rows.data;
  const Elements column = entries.column.elements;
  const auto narrow = KOKKOS_LAMBDA(int64_t row) {
    const auto find = [&](int64_t edge) {
      return bisect(pointers[row], pointers[row + 1],
                    [&](int64_t i) { return column.index(i) < edge; });
    };
    const int64_t first = find(left);
    list[row] = {first, 1, static_cast<std::int32_t>(find(right) - first)};
  };
  for_each(instance, balancing, rows.count, narrow, grain);
  return rows;
}

/// How one row is split into segments, each of which is the work of one lane.
struct RowSegments {
  Segment row;
  int lanes = 1;  ///< The lanes that the row takes in each of its slices.
  int slices = 1;

  KOKKOS_FUNCTION RowSegments(Segment whole, const Balancing& choices) : row(whole) {
    while (lanes < choices.lanes && steps() > choices.usual_segment) lanes *= 2;
    if (steps() > choices.longest_segment)
      slices = static_cast<int>(divide_up(steps(), choices.longest_segment));
  }

  /// The steps of all the row's slices together.
  [[nodiscard]] KOKKOS_FUNCTION int64_t steps() const { return divide_up(row.length, lanes); }

  [[nodiscard]] KOKKOS_FUNCTION int64_t segments() const { return int64_t{slices} * lanes; }

  /// Consecutive entries go to consecutive lanes, so that the lanes read nearby columns.
  [[nodiscard]] KOKKOS_FUNCTION Segment segment(int slice, int lane) const {
    const Share own = share_of(steps(), 1, slice, slices);
    const int64_t first = own.begin * lanes + lane;
    const int64_t end = Kokkos::min<int64_t>(own.end * lanes, row.length);
    return {row.first + first, lanes, static_cast<std::int32_t>(divide_up(end - first, lanes))};
  }
};

/// Sorts the rows of each window: those with more lanes first, and then those with longer segments.
/// The result's columns are the row numbers. A row's lanes are a power of two and each window
/// starts a slice, so no row straddles two slices that it shares with others.
Entries order_rows(const Instance& instance, const Segments& rows, const Balancing& choices) {
  const Segment* const list = rows.data;
  const int lanes = choices.lanes;
  const int64_t lengths = choices.longest_segment + 1;
  const int64_t ranks = lanes * lengths;
  const auto key = KOKKOS_LAMBDA(int64_t row) {
    const RowSegments split(list[row], choices);
    return (row / choices.window + 1) * ranks - 1 - (split.lanes - 1) * lengths -
           split.segment(0, 0).length;
  };
  return sorted_by(instance, rows.count, divide_up(rows.count, choices.window) * ranks, key);
}

ColumnPanel make_panel(const Instance& instance, const Entries& entries, const Segments& rows,
                       const Balancing& choices) {
  const int lanes = choices.lanes;
  const Entries ordered = order_rows(instance, rows, choices);
  const Elements order = ordered.column.elements;
  const Segment* const whole = rows.data;
  const int64_t count = rows.count;

  // Empty segments pad each window to a whole number of slices.
  const Storage<int64_t> per_row(instance, balanced_label, count);
  int64_t* const before = per_row.data;
  const auto count_own = KOKKOS_LAMBDA(int64_t i) {
    before[i] = RowSegments(whole[order.index(i)], choices).segments();
  };
  for_each(instance, balancing, count, count_own, grain);
  exclusive_scan(instance, before, count);
  const auto count_padded = KOKKOS_LAMBDA(int64_t i) {
    const int64_t own = RowSegments(whole[order.index(i)], choices).segments();
    if (i + 1 < count && (i + 1) % choices.window != 0) return own;
    const int64_t earlier = before[i] - before[i - i % choices.window];
    return divide_up(earlier + own, lanes) * lanes - earlier;
  };
  const Compaction all(instance, balancing, count, count_padded);
  const Segments segments(instance, balanced_label, all.total());

  const int64_t slices = segments.count / lanes;
  ColumnPanel panel;
  panel.rows = Storage<std::int32_t>(instance, balanced_label, segments.count);
  panel.row_lanes = Storage<std::uint8_t>(instance, balanced_label, segments.count);
  panel.splits = Storage<SplitRow>(instance, balanced_label, slices);
  clear(instance, panel.splits.buffer);

  Segment* const list = segments.data;
  std::int32_t* const row_of = panel.rows.data;
  std::uint8_t* const row_lanes = panel.row_lanes.data;
  SplitRow* const splits = panel.splits.data;
  all.emit(KOKKOS_LAMBDA(int64_t i, int64_t place) {
    const RowSegments split(whole[order.index(i)], choices);
    const int64_t padded = count_padded(i);
    for (int64_t k = 0; k < padded; ++k) {
      const bool is_own = k < split.segments();
      const auto lane = static_cast<int>(k % split.lanes);
      list[place + k] = is_own ? split.segment(static_cast<int>(k / split.lanes), lane) : Segment{};
      row_of[place + k] = static_cast<std::int32_t>(order.index(i));
      row_lanes[place + k] = static_cast<std::uint8_t>(is_own && lane == 0 ? split.lanes : 0);
    }
    for (int k = 0; split.lanes == lanes && k < split.slices; ++k) {
      splits[place / lanes + k] = {k, split.slices};
    }
    return padded;
  });
  panel.slices = count_steps(instance, entries, segments, lanes, false);
  fill_slices(instance, entries, segments, panel.slices);
  return panel;
}

}  // namespace

WorkspaceLayout BalancedMatrix::workspace() const {
  // The panels are multiplied one after the other, so they all use the same arrays.
  int64_t slices = 0;
  for (const ColumnPanel& panel : panels) slices = std::max(slices, panel.slices.count);
  const auto aligned = [](std::size_t bytes) { return (bytes + 127) / 128 * 128; };
  const std::size_t scalar = size_of(vector_type(value_type()));
  const std::size_t partials = aligned(slices * sizeof(std::int32_t));
  const std::size_t ordered_x = partials + aligned(slices * scalar);
  return {partials, ordered_x, ordered_x + order.count * scalar};
}

std::size_t BalancedMatrix::bytes() const {
  std::size_t sum = order.buffer.size() + workspace().bytes;
  for (const ColumnPanel& panel : panels) {
    sum += panel.slices.bytes() + panel.rows.buffer.size() + panel.row_lanes.buffer.size() +
           panel.splits.buffer.size();
  }
  return sum;
}

int64_t entries_in_columns_with(const Instance& instance, const Entries& entries, int64_t least) {
  const Storage<std::uint32_t> per_column = count_uses(instance, entries);
  const std::uint32_t* const uses = per_column.data;
  const auto count = KOKKOS_LAMBDA(int64_t i) { return uses[i] >= least ? uses[i] : 0; };
  return Compaction(instance, balancing, entries.columns, count).total();
}

BalancedMatrix balance(const Instance& instance, Entries entries, const int64_t* pointers,
                       const Balancing& choices) {
  BalancedMatrix balanced;
  balanced.choices = choices;
  if (choices.reorder_columns) renumber_columns(instance, entries, balanced);
  for (int panel = 0; panel < choices.panels; ++panel) {
    const Share columns = share_of(entries.columns, 1, panel, choices.panels);
    const Segments rows = rows_between(instance, entries, pointers, columns.begin, columns.end);
    balanced.panels.push_back(make_panel(instance, entries, rows, choices));
  }
  return balanced;
}

}  // namespace facet::sparse::detail
