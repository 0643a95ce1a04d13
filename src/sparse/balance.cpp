#include <utility>

#include "slices.hpp"

namespace facet::sparse::detail {
namespace {

constexpr const char* balancing = "facet::sparse::balance";
constexpr const char* balanced_label = "sparse::balanced";

/// Longer pieces need fewer partial sums, and shorter ones keep no thread busy after the others.
constexpr int longest_piece = 128;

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
  for_each(instance, balancing, count, ListKeys<Key>{list.view(), key});
  return sorted(instance, list);
}

/// Orders the columns by the power of two of their use, which keeps much of what locality they had.
void renumber_columns(const Instance& instance, Entries& entries, Balanced& balanced) {
  const Storage<std::uint32_t> per_column(instance, balanced_label, entries.columns);
  std::uint32_t* const uses = per_column.data;
  const Elements column = entries.column.elements;
  clear(instance, per_column.buffer);
  const auto count_use = KOKKOS_LAMBDA(int64_t i) { Kokkos::atomic_inc(&uses[column.index(i)]); };
  for_each(instance, balancing, entries.count, count_use);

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
  for_each(instance, balancing, balanced.used_columns, number);

  const Field renumbered =
      Field::allocate(instance, balanced_label, ElementType::i32, entries.count);
  const Elements to = renumbered.elements;
  const auto renumber = KOKKOS_LAMBDA(int64_t i) { to.set_index(i, numbers[column.index(i)]); };
  for_each(instance, balancing, entries.count, renumber);
  fence(instance, balancing);
  entries.column = renumbered;
  entries.columns = balanced.used_columns;
  entries.canonical = false;
  const ElementType values = entries.value_type();
  entries = canonical(instance, std::move(entries), values);
}

KOKKOS_FUNCTION int64_t pieces_of(const int64_t* pointers, int64_t row) {
  return Kokkos::max<int64_t>(groups_of(longest_piece, pointers[row + 1] - pointers[row]), 1);
}

/// Row by row. The pieces of a row take turns, so that neighbouring lanes read neighbouring
/// columns.
Pieces split_rows(const Instance& instance, int64_t rows, const int64_t* pointers,
                  Balanced& balanced) {
  const auto count_pieces = KOKKOS_LAMBDA(int64_t row) { return pieces_of(pointers, row); };
  const auto is_split = KOKKOS_LAMBDA(int64_t row) { return pieces_of(pointers, row) > 1 ? 1 : 0; };
  const Compaction all(instance, balancing, rows, count_pieces);
  const Compaction split(instance, balancing, rows, is_split);
  Pieces pieces{all.total(), Storage<Piece>(instance, balanced_label, all.total())};
  balanced.targets = Storage<int64_t>(instance, balanced_label, all.total());
  balanced.split_rows = split.total();
  balanced.splits = Storage<Sum>(instance, balanced_label, split.total());
  balanced.partial_sums = all.total() - rows + split.total();

  const Storage<int64_t> per_row(instance, balanced_label, rows);
  int64_t* const splits_before = per_row.data;
  split.emit(KOKKOS_LAMBDA(int64_t row, int64_t place) {
    splits_before[row] = place;
    return pieces_of(pointers, row) > 1 ? 1 : 0;
  });
  Piece* const list = pieces.list.data;
  int64_t* const targets = balanced.targets.data;
  Sum* const splits = balanced.splits.data;
  all.emit(KOKKOS_LAMBDA(int64_t row, int64_t place) {
    const int64_t count = pieces_of(pointers, row);
    const int64_t partial = place - row + splits_before[row];
    if (count > 1) splits[splits_before[row]] = {row, 0, partial, partial + count};
    for (int64_t k = 0; k < count; ++k) {
      const int64_t first = pointers[row] + k;
      list[place + k] = {first, static_cast<std::int32_t>(count),
                         static_cast<std::int32_t>(groups_of(count, pointers[row + 1] - first))};
      targets[place + k] = count > 1 ? ~(partial + k) : row;
    }
    return count;
  });
  fence(instance, balancing);
  return pieces;
}

/// On the host only among neighbours, or its threads would write to the same cache lines of y.
void put_longest_first(const Instance& instance, Pieces& pieces, Storage<int64_t>& targets) {
  const Piece* const old_pieces = pieces.list.data;
  const int64_t* const old_targets = targets.data;
  const int64_t window = is_host(instance) ? 2048 : pieces.count + 1;
  const auto place = KOKKOS_LAMBDA(int64_t i) {
    return i / window * (longest_piece + 1) + longest_piece - old_pieces[i].length;
  };
  const int64_t places = groups_of(window, pieces.count) * (longest_piece + 1);
  const Entries by_length = sorted_by(instance, pieces.count, places, place);
  const Storage<Piece> list(instance, balanced_label, pieces.count);
  const Storage<int64_t> moved(instance, balanced_label, pieces.count);
  const Elements old = by_length.column.elements;
  Piece* const new_pieces = list.data;
  int64_t* const new_targets = moved.data;
  const auto move = KOKKOS_LAMBDA(int64_t i) {
    new_pieces[i] = old_pieces[old.index(i)];
    new_targets[i] = old_targets[old.index(i)];
  };
  for_each(instance, balancing, pieces.count, move);
  fence(instance, balancing);
  pieces.list = list;
  targets = moved;
}

}  // namespace

Balanced balance(const Instance& instance, Entries entries, const int64_t* pointers) {
  Balanced balanced;
  renumber_columns(instance, entries, balanced);
  Pieces pieces = split_rows(instance, entries.rows, pointers, balanced);
  put_longest_first(instance, pieces, balanced.targets);
  balanced.slices = lay_out(instance, entries, pieces, false);
  fill(instance, entries, pieces, balanced.slices);
  const std::size_t scalar = size_of(vector_type(entries.value_type()));
  balanced.partials = Buffer::allocate(instance, balanced_label, balanced.partial_sums * scalar);
  balanced.ordered_x = Buffer::allocate(instance, balanced_label, balanced.used_columns * scalar);
  return balanced;
}

}  // namespace facet::sparse::detail
