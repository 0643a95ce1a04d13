#include "entries.hpp"

#include "sparse/storage.hpp"

namespace facet::sparse::detail {
namespace {

ElementBuffer rows_of_csr(const Instance& instance, const Matrix& matrix) {
  const int64_t rows = matrix.rows();
  ElementBuffer expanded =
      ElementBuffer::allocate(instance, "sparse::rows", index_type_for(rows - 1), matrix.entries());
  const Elements to = expanded.elements;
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
  for_each_chunk(instance, "facet::sparse::expand_rows", chunks, fill);
  return expanded;
}

/// Counts the nonzeros in one chunk of a dense row. Given a `place`, it also lists them there.
struct Nonzeros {
  static constexpr int length = 8;

  Elements dense;
  Strides strides;
  int64_t columns;
  int64_t chunks;  ///< The chunks of each row.
  EntryView list{};

  KOKKOS_FUNCTION int operator()(int64_t chunk, int64_t place = -1) const {
    const int64_t row = chunk / chunks;
    const int64_t first = chunk % chunks * length;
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
                              matrix.rows() * nonzeros.chunks, nonzeros);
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
  const AtomicMinimum first(instance);
  const auto report = first.reporter();
  const auto check = KOKKOS_LAMBDA(int64_t chunk) {
    int64_t row = list.row.index(chunks.first(chunk));
    int64_t column = list.column.index(chunks.first(chunk));
    for (int64_t i = chunks.first(chunk) + 1; i <= chunks.last(chunk); ++i) {
      const int64_t next_row = list.row.index(i);
      const int64_t next_column = list.column.index(i);
      // One comparison tests row and column, because a branch at each row's end would be
      // mispredicted.
      if (next_row - row < static_cast<int64_t>(next_column <= column)) return report(0);
      row = next_row;
      column = next_column;
    }
  };
  for_each_chunk(instance, "facet::sparse::check_order", chunks, check);
  return !first.result();
}

KOKKOS_FORCEINLINE_FUNCTION bool repeats(const EntryView& list, int64_t i) {
  return i > 0 && list.column.index(i) == list.column.index(i - 1) &&
         list.row.index(i) == list.row.index(i - 1);
}

/// Sums the duplicates among sorted entries, and rounds the sums to `values`.
Entries sum_duplicates(const Instance& instance, const Entries& entries, ElementType values) {
  const EntryView from = entries.view();
  const int64_t count = entries.count;
  const auto is_new = KOKKOS_LAMBDA(int64_t i) { return repeats(from, i) ? 0 : 1; };
  const Compaction compaction(instance, "facet::sparse::merge", count, is_new);
  Entries result =
      Entries::allocate(instance, entries.rows, entries.columns, compaction.total(), values);
  const EntryView to = result.view();
  const AtomicMinimum too_large(instance);
  const auto report = too_large.reporter();
  compaction.emit(KOKKOS_LAMBDA(int64_t i, int64_t place) {
    if (repeats(from, i)) return 0;
    to.row.set_index(place, from.row.index(i));
    to.column.set_index(place, from.column.index(i));
    Wide sum = from.value.number(i);
    while (++i < count && repeats(from, i)) sum += from.value.number(i);
    if (!to.value.set_number(place, sum)) report(place);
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
          ElementBuffer::allocate(instance, "sparse::rows", index_type_for(rows - 1), count),
          ElementBuffer::allocate(instance, "sparse::columns", index_type_for(columns - 1), count),
          ElementBuffer::allocate(instance, "sparse::values", values, count)};
}

Entries list_entries(const Instance& instance, const Matrix& matrix) {
  const Encoding encoding = matrix.descriptor().encoding();
  if (encoding == Encoding::dense) return nonzeros_of_dense(instance, matrix);
  if (encoding == Encoding::packed) return unpack(instance, matrix);
  const bool is_coo = encoding == Encoding::coo;
  return {matrix.rows(),
          matrix.columns(),
          matrix.entries(),
          is_coo ? ElementBuffer::of(matrix, 1) : rows_of_csr(instance, matrix),
          ElementBuffer::of(matrix, is_coo ? 2 : 1),
          ElementBuffer::of(matrix, 0)};
}

Entries canonical(const Instance& instance, Entries entries, ElementType values) {
  if (!entries.canonical && !is_canonical(instance, entries)) {
    entries = sorted(instance, entries);
  } else if (entries.value_type() == values) {
    entries.canonical = true;
    return entries;
  }
  return sum_duplicates(instance, entries, values);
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
  for_each_chunk(instance, "facet::sparse::find_pointers", chunks, find);
}

void refuse_value(int64_t row, int64_t column, ElementType type) {
  throw ValueError(message("the value in row ", row, " and column ", column, " is too large for ",
                           name(type), "; convert to a wider type, or scale the matrix"));
}

}  // namespace facet::sparse::detail
