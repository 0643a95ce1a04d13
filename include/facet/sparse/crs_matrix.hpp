#pragma once

#include <facet/sparse/matrix.hpp>
#include <facet/sparse/views.hpp>

#include <KokkosSparse_CrsMatrix.hpp>
#include <type_traits>

namespace facet::sparse {

template <class T>
concept CrsMatrix = KokkosSparse::is_crs_matrix_v<T>;

namespace detail {

/// The offsets of a `CrsMatrix` may be unsigned. Valid ones have the bits of signed ones.
template <class Crs>
inline constexpr ElementType pointer_type_in =
    element_type_of<std::make_signed_t<typename Crs::non_const_size_type>>;

template <class Crs>
Descriptor describe_crs(std::int64_t rows, std::int64_t columns, std::int64_t entries) {
  return Descriptor::csr(rows, columns, entries, element_type_of<typename Crs::value_type>,
                         element_type_of<typename Crs::ordinal_type>, pointer_type_in<Crs>);
}

}  // namespace detail

/// A CSR matrix on the Views of a `KokkosSparse::CrsMatrix`, which it keeps alive. Copies nothing.
template <ExecutionSpace Exec, CrsMatrix Crs>
  requires Reaches<Exec, typename Crs::memory_space>
Matrix from_crs_matrix(const Exec& exec, const Crs& crs) {
  const Descriptor descriptor = detail::describe_crs<Crs>(crs.numRows(), crs.numCols(), crs.nnz());
  if (crs.graph.row_map.extent(0) == 0) {  // Without rows, it may lack even the first pointer.
    return {Location(exec, memory_kind_of<typename Crs::memory_space>), descriptor};
  }
  return detail::wrap_views(exec, descriptor, crs.values, crs.graph.entries, crs.graph.row_map);
}

/// A `KokkosSparse::CrsMatrix` on the buffers of a CSR matrix, which must outlive it. Copies
/// nothing. Throws `TypeError` unless the encoding and the types agree, and what `Buffer::view`
/// throws.
template <CrsMatrix Crs>
Crs to_crs_matrix(const Matrix& matrix) {
  using Memory = typename Crs::memory_space;
  using Value = typename Crs::value_type;
  using Index = typename Crs::ordinal_type;
  detail::check_crs(matrix, element_type_of<Value>, element_type_of<Index>,
                    detail::pointer_type_in<Crs>);
  return Crs("facet::sparse::crs_matrix", matrix.rows(), matrix.columns(), matrix.entries(),
             matrix.view<Value, Memory>(0),
             matrix.buffer(2).view<typename Crs::const_size_type, Memory>(),
             matrix.view<Index, Memory>(1));
}

template <CrsMatrix Crs>
Crs to_crs_matrix(const Matrix&& matrix) = delete;

}  // namespace facet::sparse
