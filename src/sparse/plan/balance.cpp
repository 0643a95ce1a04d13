#include "balance.hpp"

#include <algorithm>
#include <utility>

namespace facet::sparse::detail {
namespace {

constexpr const char* balancing = "facet::sparse::balance";
constexpr const char* balanced_label = "sparse::balanced";

/// The numbers from 0 to `count`, as columns, sorted by a small `key` for each, as rows.
template <class Key>
struct ListKeys {
  EntryView list;
  Key key;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    list.row.set_index(i, key(i));
    list.column.set_index(i, i);
  }
};

template <class Key>
Entries sorted_by(const Instance& instance, int64_t count, int64_t keys, const Key& key) {
  const Entries list{keys, count, count,
                     Field::allocate(instance, balanced_label, index_type_for(keys), count),
                     Field::allocate(instance, balanced_label, index_type_for(count), count)};
  for_each(instance, balancing, count, ListKeys<Key>{list.view(), key}, grain);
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

/// Orders the columns by the power of two of their use, which keeps much of what locality they had.
void renumber_columns(const Instance& instance, Entries& entries, Balanced& balanced) {
  const Storage<std::uint32_t> per_column = count_uses(instance, entries);
  std::uint32_t* const uses = per_column.data;
  const Elements column = entries.column.elements;
  const auto is_used = KOKKOS_LAMBDA(int64_t i) { return uses[i] > 0 ? 1 : 0; };
  const auto rarity = KOKKOS_LAMBDA(int64_t i) { return Kokkos::countl_zero(uses[i]); };
  balanced.used_columns = Compaction(instance, balancing, entries.columns, is_used).total();
  const Entries by_use = sorted_by(instance, entries.columns, 33, rarity);

  balanced.order = Storage<std::int32_t>(instance, balanced_label, balanced.used_columns);
  std::int32_t* const order = balanced.order.data;
  std::uint32_t* const numbers = uses;
  const Elements old = by_use.column.elements;
  const auto number = KOKKOS_LAMBDA(int64_t i) {
    order[i] = static_cast<std::int32_t>(old.index(i));
    numbers[old.index(i)] = static_cast<std::uint32_t>(i);
  };
  for_each(instance, balancing, balanced.used_columns, number, grain);

  const Field renumbered =
      Field::allocate(instance, balanced_label, ElementType::i32, entries.count);
  const Elements to = renumbered.elements;
  const auto renumber = KOKKOS_LAMBDA(int64_t i) { to.set_index(i, numbers[column.index(i)]); };
  for_each(instance, balancing, entries.count, renumber, grain);
  fence(instance, balancing);
  entries.column = renumbered;
  entries.columns = balanced.used_columns;
  entries.canonical = false;
  const ElementType values = entries.value_type();
  entries = canonical(instance, std::move(entries), values);
}

/// Each row's entries in the columns [left, right), as one piece.
Pieces rows_between(const Instance& instance, const Entries& entries, const int64_t* pointers,
                    int64_t left, int64_t right) {
  Pieces rows = whole_rows(instance, entries.rows, pointers);
  if (right - left == entries.columns) return rows;
  Piece* const list = rows.list.data;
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

/// How a row becomes pieces.
struct Cut {
  Piece row;
  int lanes = 1;  ///< In each of its slices.
  int slices = 1;

  KOKKOS_FUNCTION Cut(Piece whole, const Balancing& choices) : row(whole) {
    while (lanes < choices.lanes && steps() > choices.usual_piece) lanes *= 2;
    if (steps() > choices.longest_piece)
      slices = static_cast<int>(divide_up(steps(), choices.longest_piece));
  }

  /// In all its slices together.
  [[nodiscard]] KOKKOS_FUNCTION int64_t steps() const { return divide_up(row.length, lanes); }

  [[nodiscard]] KOKKOS_FUNCTION int64_t pieces() const { return int64_t{slices} * lanes; }

  /// The lanes take turns, so that they read nearby columns.
  [[nodiscard]] KOKKOS_FUNCTION Piece piece(int slice, int lane) const {
    const Share own = share_of(steps(), 1, slice, slices);
    const int64_t first = own.begin * lanes + lane;
    const int64_t end = Kokkos::min<int64_t>(own.end * lanes, row.length);
    return {row.first + first, lanes, static_cast<std::int32_t>(divide_up(end - first, lanes))};
  }
};

/// The rows, as columns: window by window, with more lanes first, and then longer pieces. Lanes
/// come in powers of two, so if a window starts a slice, no row crosses into another.
Entries order_rows(const Instance& instance, const Pieces& rows, const Balancing& choices) {
  const Piece* const list = rows.list.data;
  const int lanes = choices.lanes;
  const int64_t lengths = choices.longest_piece + 1;
  const int64_t ranks = lanes * lengths;
  const auto key = KOKKOS_LAMBDA(int64_t row) {
    const Cut cut(list[row], choices);
    return (row / choices.window + 1) * ranks - 1 - (cut.lanes - 1) * lengths -
           cut.piece(0, 0).length;
  };
  return sorted_by(instance, rows.count, divide_up(rows.count, choices.window) * ranks, key);
}

Panel make_panel(const Instance& instance, const Entries& entries, const Pieces& rows,
                 const Balancing& choices) {
  const int lanes = choices.lanes;
  const Entries ordered = order_rows(instance, rows, choices);
  const Elements order = ordered.column.elements;
  const Piece* const whole = rows.list.data;
  const int64_t count = rows.count;

  // The last row of each window is followed by empty pieces, up to the end of its slice.
  const Storage<int64_t> per_row(instance, balanced_label, count);
  int64_t* const before = per_row.data;
  const auto count_own = KOKKOS_LAMBDA(int64_t i) {
    before[i] = Cut(whole[order.index(i)], choices).pieces();
  };
  for_each(instance, balancing, count, count_own, grain);
  exclusive_scan(instance, before, count);
  const auto count_padded = KOKKOS_LAMBDA(int64_t i) {
    const int64_t own = Cut(whole[order.index(i)], choices).pieces();
    if (i + 1 < count && (i + 1) % choices.window != 0) return own;
    const int64_t earlier = before[i] - before[i - i % choices.window];
    return divide_up(earlier + own, lanes) * lanes - earlier;
  };
  const Compaction all(instance, balancing, count, count_padded);
  const Pieces pieces{all.total(), Storage<Piece>(instance, balanced_label, all.total())};

  const int64_t slices = pieces.count / lanes;
  Panel panel;
  panel.rows = Storage<std::int32_t>(instance, balanced_label, pieces.count);
  panel.spans = Storage<std::uint8_t>(instance, balanced_label, pieces.count);
  panel.parts = Storage<RowPart>(instance, balanced_label, slices);
  clear(instance, panel.parts.buffer);

  Piece* const list = pieces.list.data;
  std::int32_t* const row_of = panel.rows.data;
  std::uint8_t* const spans = panel.spans.data;
  RowPart* const parts = panel.parts.data;
  all.emit(KOKKOS_LAMBDA(int64_t i, int64_t place) {
    const Cut cut(whole[order.index(i)], choices);
    const int64_t padded = count_padded(i);
    for (int64_t k = 0; k < padded; ++k) {
      const bool is_own = k < cut.pieces();
      const auto lane = static_cast<int>(k % cut.lanes);
      list[place + k] = is_own ? cut.piece(static_cast<int>(k / cut.lanes), lane) : Piece{};
      row_of[place + k] = static_cast<std::int32_t>(order.index(i));
      spans[place + k] = static_cast<std::uint8_t>(is_own && lane == 0 ? cut.lanes : 0);
    }
    for (int k = 0; cut.lanes == lanes && k < cut.slices; ++k) {
      parts[place / lanes + k] = {k, cut.slices};
    }
    return padded;
  });
  panel.slices = lay_out(instance, entries, pieces, lanes, false);
  fill(instance, entries, pieces, panel.slices);
  return panel;
}

}  // namespace

WorkSpaceLayout Balanced::work_space() const {
  // The panels come one after the other, and so share their parts of it.
  int64_t slices = 0;
  for (const Panel& panel : panels) slices = std::max(slices, panel.slices.count);
  const auto aligned = [](std::size_t bytes) { return (bytes + 127) / 128 * 128; };
  const std::size_t scalar = size_of(vector_type(value_type()));
  const std::size_t partials = aligned(slices * sizeof(std::int32_t));
  const std::size_t ordered_x = partials + aligned(slices * scalar);
  return {partials, ordered_x, ordered_x + used_columns * scalar};
}

std::size_t Balanced::bytes() const {
  std::size_t sum = order.buffer.size() + work_space().bytes;
  for (const Panel& panel : panels) {
    sum += panel.slices.bytes() + panel.rows.buffer.size() + panel.spans.buffer.size() +
           panel.parts.buffer.size();
  }
  return sum;
}

int64_t entries_in_columns_with(const Instance& instance, const Entries& entries, int64_t least) {
  const Storage<std::uint32_t> per_column = count_uses(instance, entries);
  const std::uint32_t* const uses = per_column.data;
  const auto count = KOKKOS_LAMBDA(int64_t i) { return uses[i] >= least ? uses[i] : 0; };
  return Compaction(instance, balancing, entries.columns, count).total();
}

Balanced balance(const Instance& instance, Entries entries, const int64_t* pointers,
                 const Balancing& choices) {
  Balanced balanced;
  balanced.choices = choices;
  if (choices.reorder_columns) renumber_columns(instance, entries, balanced);
  for (int panel = 0; panel < choices.panels; ++panel) {
    const Share columns = share_of(entries.columns, 1, panel, choices.panels);
    const Pieces rows = rows_between(instance, entries, pointers, columns.begin, columns.end);
    balanced.panels.push_back(make_panel(instance, entries, rows, choices));
  }
  return balanced;
}

}  // namespace facet::sparse::detail
