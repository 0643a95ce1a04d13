#include "entries.hpp"

#include "sparse/storage.hpp"

namespace facet::sparse::detail {
namespace {

Field rows_of_csr(const Instance& instance, const Matrix& matrix) {
  const int64_t rows = matrix.rows();
  Field field =
      Field::allocate(instance, "sparse::rows", index_type_for(rows - 1), matrix.entries());
  const Elements to = field.elements;
  const Elements pointers = elements_of(matrix, 2);
  const Chunks chunks(instance, matrix.entries());
  const auto fill = KOKKOS_LAMBDA(int64_t chunk) {
    int64_t i = chunks.first(chunk);
    const auto ends_before = [&](int64_t row) { return pointers.index(row + 1) <= i; };
    for (int64_t row = bisect(0, rows, ends_before); i < chunks.last(chunk);
         row = gallop(row, rows, ends_before)) {
      const int64_t last = Kokkos::min(pointers.index(row + 1), chunks.last(chunk));
      for (; i < last; ++i) to.set_index(i, row);
    }
  };
  for_each(instance, "facet::sparse::expand_rows", chunks.count, fill, grain_for(chunks.length));
  return field;
}

/// Counts the elements that are not zero in a stretch of a dense row, and may list them.
struct Nonzeros {
  static constexpr int length = 8;

  Elements dense;
  Strides strides;
  int64_t columns;
  int64_t stretches;  ///< Per row.
  EntryView list{};

  KOKKOS_FUNCTION int operator()(int64_t stretch, int64_t place = -1) const {
    const int64_t row = stretch / stretches;
    const int64_t first = stretch % stretches * length;
    int count = 0;
    for (int64_t column = first; column < Kokkos::min(first + length, columns); ++column) {
      const Wide number = dense.number(row * strides.row + column * strides.column);
      if (number == Wide()) continue;
      if (place >= 0) {
        list.row.set_index(place + count, row);
        list.column.set_index(place + count, column);
        list.value.set_number(place + count, number);
      }
      ++count;
    }
    return count;
  }
};

Entries nonzeros_of_dense(const Instance& instance, const Matrix& matrix) {
  Nonzeros nonzeros{elements_of(matrix, 0), matrix.descriptor().strides(), matrix.columns(),
                    divide_up(matrix.columns(), Nonzeros::length)};
  const Compaction compaction(instance, "facet::sparse::find_nonzeros",
                              matrix.rows() * nonzeros.stretches, nonzeros);
  Entries entries = Entries::allocate(instance, matrix.rows(), matrix.columns(), compaction.total(),
                                      default_value_type(nonzeros.dense.type));
  nonzeros.list = entries.view();
  compaction.emit(nonzeros);
  entries.canonical = true;
  return entries;
}

bool is_canonical(const Instance& instance, const Entries& entries) {
  const EntryView list = entries.view();
  const Chunks chunks(instance, std::max<int64_t>(entries.count - 1, 0));
  const Least first(instance);
  const auto offer = first.offer();
  const auto check = KOKKOS_LAMBDA(int64_t chunk) {
    int64_t row = list.row.index(chunks.first(chunk));
    int64_t column = list.column.index(chunks.first(chunk));
    for (int64_t i = chunks.first(chunk) + 1; i <= chunks.last(chunk); ++i) {
      const int64_t next_row = list.row.index(i);
      const int64_t next_column = list.column.index(i);
      // Without a branch, since the ends of rows come irregularly.
      if (next_row - row < static_cast<int64_t>(next_column <= column)) return offer(0);
      row = next_row;
      column = next_column;
    }
  };
  for_each(instance, "facet::sparse::check_order", chunks.count, check, grain_for(chunks.length));
  return !first.result();
}

KOKKOS_FORCEINLINE_FUNCTION bool repeats(const EntryView& list, int64_t i) {
  return i > 0 && list.column.index(i) == list.column.index(i - 1) &&
         list.row.index(i) == list.row.index(i - 1);
}

/// Sums the duplicates among sorted entries, and rounds.
Entries merged(const Instance& instance, const Entries& entries, ElementType values) {
  const EntryView from = entries.view();
  const int64_t count = entries.count;
  const auto is_new = KOKKOS_LAMBDA(int64_t i) { return repeats(from, i) ? 0 : 1; };
  const Compaction compaction(instance, "facet::sparse::merge", count, is_new);
  Entries result =
      Entries::allocate(instance, entries.rows, entries.columns, compaction.total(), values);
  const EntryView to = result.view();
  const Least too_large(instance);
  const auto offer = too_large.offer();
  compaction.emit(KOKKOS_LAMBDA(int64_t i, int64_t place) {
    if (repeats(from, i)) return 0;
    to.row.set_index(place, from.row.index(i));
    to.column.set_index(place, from.column.index(i));
    Wide sum = from.value.number(i);
    while (++i < count && repeats(from, i)) sum += from.value.number(i);
    if (!to.value.set_number(place, sum)) offer(place);
    return 1;
  });
  if (const auto i = too_large.result()) {
    refuse_value(result.row.index_on_host(*i), result.column.index_on_host(*i), values);
  }
  result.canonical = true;
  return result;
}

}  // namespace

Entries Entries::allocate(const Instance& instance, int64_t rows, int64_t columns, int64_t count,
                          ElementType values) {
  return {rows,
          columns,
          count,
          Field::allocate(instance, "sparse::rows", index_type_for(rows - 1), count),
          Field::allocate(instance, "sparse::columns", index_type_for(columns - 1), count),
          Field::allocate(instance, "sparse::values", values, count)};
}

Entries list_entries(const Instance& instance, const Matrix& matrix) {
  const Encoding encoding = matrix.descriptor().encoding();
  if (encoding == Encoding::dense) return nonzeros_of_dense(instance, matrix);
  if (encoding == Encoding::packed) return unpack(instance, matrix);
  const bool is_coo = encoding == Encoding::coo;
  return {matrix.rows(),
          matrix.columns(),
          matrix.entries(),
          is_coo ? Field::of(matrix, 1) : rows_of_csr(instance, matrix),
          Field::of(matrix, is_coo ? 2 : 1),
          Field::of(matrix, 0)};
}

Entries canonical(const Instance& instance, Entries entries, ElementType values) {
  if (!entries.canonical && !is_canonical(instance, entries)) {
    entries = sorted(instance, entries);
  } else if (entries.value_type() == values) {
    entries.canonical = true;
    return entries;
  }
  return merged(instance, entries, values);
}

void find_pointers(const Instance& instance, const Entries& entries, const Elements& pointers) {
  const Elements to = pointers;
  const Elements rows = entries.row.elements;
  const int64_t count = entries.count;
  const Chunks chunks(instance, entries.rows + 1);
  const auto find = KOKKOS_LAMBDA(int64_t chunk) {
    int64_t row = chunks.first(chunk);
    const auto is_above = [&](int64_t i) { return rows.index(i) < row; };
    for (int64_t pointer = bisect(0, count, is_above); row < chunks.last(chunk); ++row) {
      pointer = gallop(pointer, count, is_above);
      to.set_index(row, pointer);
    }
  };
  for_each(instance, "facet::sparse::find_pointers", chunks.count, find, grain_for(chunks.length));
}

void refuse_value(int64_t row, int64_t column, ElementType type) {
  throw ValueError(message("the value in row ", row, " and column ", column, " is too large for ",
                           name(type), "; convert to a wider type, or scale the matrix"));
}

}  // namespace facet::sparse::detail
