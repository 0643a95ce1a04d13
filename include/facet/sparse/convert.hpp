#pragma once

#include <facet/sparse/descriptor.hpp>
#include <facet/sparse/matrix.hpp>
#include <facet/sparse/views.hpp>

#include <optional>

namespace facet::sparse {

/// What to convert to. A type that is left out is the source's, if that can serve. If it cannot,
/// values are f64, and indices and pointers are i32 or, where that is too small, i64.
struct Format {
  Encoding encoding = Encoding::csr;
  std::optional<ElementType> values{};
  std::optional<ElementType> indices{};
  std::optional<ElementType> pointers{};
  bool column_major = false;  ///< The order of a dense result.
};

/// A new matrix at `location`, whose instance does the work and must reach `source`. It validates
/// the source, sorts the entries by row and column, sums duplicates in their given order in double
/// precision, and rounds once. Zeros are dropped from a dense source alone. Waits for the result.
///
/// Throws what `validate` and `Descriptor` throw, `OutOfMemoryError`, `TypeError` from complex to
/// real, and `ValueError` for a finite value that the new type cannot hold.
Matrix convert(const Location& location, const Matrix& source, const Format& format);

inline Matrix convert(const Location& location, const Matrix& source, Encoding encoding) {
  return convert(location, source, Format{.encoding = encoding});
}

/// To the encoding, types and order of a descriptor; the data decides the number of entries. Throws
/// `ShapeError` if its dimensions are not the source's.
Matrix convert(const Location& location, const Matrix& source, const Descriptor& like);

/// From a dense View of any element type, such as the values of a histogram with two axes.
template <ExecutionSpace Exec, DenseView<Exec> View>
Matrix convert(const Exec& exec, const View& dense, const Format& format) {
  return convert(exec, wrap_dense(exec, dense), format);
}

template <ExecutionSpace Exec, DenseView<Exec> View>
Matrix convert(const Exec& exec, const View& dense, Encoding encoding) {
  return convert(exec, wrap_dense(exec, dense), encoding);
}

}  // namespace facet::sparse
