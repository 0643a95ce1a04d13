#include <facet/sparse/convert.hpp>

#include <algorithm>

#include "entries.hpp"
#include "sparse/storage.hpp"

namespace facet::sparse {
namespace detail {
namespace {

constexpr const char* matrix_label = "sparse::matrix";

Descriptor describe(int64_t rows, int64_t columns, int64_t entries, const Format& format) {
  const ElementType values = *format.values;
  switch (format.encoding) {
    case Encoding::csr:
      return Descriptor::csr(rows, columns, entries, values,
                             format.indices.value_or(index_type_for(columns - 1)),
                             format.pointers.value_or(index_type_for(entries)));
    case Encoding::coo:
      return Descriptor::coo(rows, columns, entries, values,
                             format.indices.value_or(index_type_for(std::max(rows, columns) - 1)));
    case Encoding::packed:
      return PackedLayout::descriptor(rows, columns, entries, values);
    case Encoding::dense:
      break;
  }
  return Descriptor::dense(rows, columns, values,
                           format.column_major ? Strides{1, rows} : Strides{columns, 1});
}

/// Takes the types that the format leaves out from the source, and makes the checks that need no
/// data.
Format complete(const Location& location, const Descriptor& source, Format format) {
  const ElementType values = format.values.value_or(default_value_type(source.type()));
  format.values = values;
  if (!is_value_type(values)) {
    throw TypeError(
        message("cannot convert to ", name(values), "; values are f16, f32, f64, c64 or c128"));
  }
  if (is_complex(source.type()) && !is_complex(values)) {
    throw TypeError(message("converting ", name(source.type()), " to ", name(values),
                            " would drop the imaginary parts; convert to c64 or c128"));
  }
  const bool from_csr = source.encoding() == Encoding::csr;
  const int64_t indexed =
      std::max(format.encoding == Encoding::coo ? source.rows() : 0, source.columns());
  if (!format.indices && (from_csr || source.encoding() == Encoding::coo) &&
      holds(source.type(1), indexed - 1)) {
    format.indices = source.type(1);
  }
  if (!format.pointers && from_csr) format.pointers = source.type(2);

  const Descriptor empty = describe(source.rows(), source.columns(), 0, format);
  for (int buffer = 0; buffer < empty.buffers(); ++buffer) {
    facet::detail::check_fits(location, matrix_label, empty.size(buffer));
  }
  return format;
}

/// Makes the elements a buffer of the matrix. It copies them only if it cannot adopt their buffer.
void adopt(Matrix& matrix, int buffer, const ElementBuffer& source) {
  const Location& location = matrix.location();
  const ElementType type = matrix.descriptor().type(buffer);
  if (source.adoptable && source.elements.type == type && location.memory == MemoryKind::device) {
    return matrix.set_buffer(source.buffer, buffer);
  }
  const ElementBuffer copy =
      ElementBuffer::allocate(location, matrix_label, type, matrix.entries());
  const Elements from = source.elements;
  const Elements to = copy.elements;
  const auto copy_values = KOKKOS_LAMBDA(int64_t i) { to.copy_value(i, from, i); };
  const auto copy_indices = KOKKOS_LAMBDA(int64_t i) { to.set_index(i, from.index(i)); };
  if (buffer == 0) {
    for_each(location.instance, "facet::sparse::copy", matrix.entries(), copy_values, grain);
  } else {
    for_each(location.instance, "facet::sparse::copy", matrix.entries(), copy_indices, grain);
  }
  matrix.set_buffer(copy.buffer, buffer);
}

Matrix to_dense(const Location& location, const Entries& entries, const Descriptor& dense) {
  const Matrix matrix(location, dense);
  const EntryView from = entries.view();
  const Elements to = elements_of(matrix, 0);
  const Strides strides = dense.strides();
  const auto place = KOKKOS_LAMBDA(int64_t i) {
    to.copy_value(from.row.index(i) * strides.row + from.column.index(i) * strides.column,
                  from.value, i);
  };
  for_each(location.instance, "facet::sparse::spread", entries.count, place, grain);
  return matrix;
}

Matrix dense_to_dense(const Location& location, const Matrix& source, const Descriptor& dense) {
  Matrix matrix = Matrix::wrap(location, dense);
  matrix.set_buffer(Buffer::allocate(location, matrix_label, dense.size()));
  const Elements from = elements_of(source, 0);
  const Elements to = elements_of(matrix, 0);
  const Strides read = source.descriptor().strides();
  const Strides written = dense.strides();
  const int64_t columns = dense.columns();
  const AtomicMinimum too_large(location.instance);
  const auto report = too_large.reporter();
  const auto copy = KOKKOS_LAMBDA(int64_t i) {
    const int64_t row = i / columns;
    const int64_t column = i % columns;
    const Wide number = from.number(row * read.row + column * read.column);
    if (!to.set_number(row * written.row + column * written.column, number)) report(i);
  };
  for_each(location.instance, "facet::sparse::copy", dense.entries(), copy, grain);
  if (const auto i = too_large.result()) refuse_value(*i / columns, *i % columns, dense.type());
  return matrix;
}

}  // namespace

Matrix encode(const Location& location, const Entries& entries, const Format& format) {
  Format typed = format;
  typed.values = entries.value_type();
  const Descriptor descriptor = describe(entries.rows, entries.columns, entries.count, typed);
  Matrix matrix = Matrix::wrap(location, descriptor);
  switch (format.encoding) {
    case Encoding::csr:
      matrix.set_buffer(Buffer::allocate(location, matrix_label, descriptor.size(2)), 2);
      find_pointers(location.instance, entries, elements_of(matrix, 2));
      adopt(matrix, 0, entries.value);
      adopt(matrix, 1, entries.column);
      break;
    case Encoding::coo:
      adopt(matrix, 0, entries.value);
      adopt(matrix, 1, entries.row);
      adopt(matrix, 2, entries.column);
      break;
    case Encoding::packed:
      matrix = pack(location, entries);
      break;
    case Encoding::dense:
      matrix = to_dense(location, entries, descriptor);
      break;
  }
  fence(location.instance, "facet::sparse::convert");
  return matrix;
}

}  // namespace detail

Matrix convert(const Location& location, const Matrix& source, const Format& format) {
  const Instance& instance = location.instance;
  const Format full = detail::complete(location, source.descriptor(), format);
  validate(instance, source);
  if (full.encoding == Encoding::dense && source.descriptor().encoding() == Encoding::dense) {
    return detail::dense_to_dense(location, source,
                                  detail::describe(source.rows(), source.columns(), 0, full));
  }
  return detail::encode(
      location, detail::canonical(instance, detail::list_entries(instance, source), *full.values),
      full);
}

Matrix convert(const Location& location, const Matrix& source, const Descriptor& like) {
  if (like.rows() != source.rows() || like.columns() != source.columns()) {
    throw ShapeError(detail::message("cannot convert the ", to_string(source.descriptor()),
                                     " to a ", to_string(like),
                                     ": the dimensions must be the same"));
  }
  Format format{.encoding = like.encoding(),
                .values = like.type(),
                .column_major = like.strides().row < like.strides().column};
  if (like.buffers() == 3) {
    format.indices = like.type(1);
    format.pointers = like.type(2);
  }
  return convert(location, source, format);
}

}  // namespace facet::sparse
