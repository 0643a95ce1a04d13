#pragma once

// Sparse matrices as the values of operations. It needs a Facet that was built with Facet::sparse.

#include <facet/ops/value.hpp>
#include <facet/sparse/convert.hpp>
#include <facet/sparse/matrix.hpp>
#include <facet/sparse/multiply.hpp>

namespace facet {

/// Shares the buffers, as an Array does the elements of a View. A dense matrix gives an Array.
Value value_of(const sparse::Matrix& matrix);

/// Shares the buffers of a sparse value or of an Array of rank 2; one of rank 1 is a column. As for
/// `Array::view`, the matrix's instance waits for the work on them. Throws `TypeError` for another
/// value, and `ShapeError` for another rank or a negative stride.
sparse::Matrix matrix_of(const Value& value);

}  // namespace facet
