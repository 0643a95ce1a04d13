#pragma once

#include <facet/sparse/descriptor.hpp>
#include <facet/sparse/matrix.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace facet::sparse {

/// A View of one vector, or of a matrix or several vectors, with any strides.
template <class View, class Exec>
concept DenseView = ViewFor<View, Exec> && (View::rank() == 1 || View::rank() == 2);

template <class View, class Exec>
concept BufferView = ViewFor<View, Exec> && (View::rank() == 1);

template <class View, class Exec>
concept IndexView = BufferView<View, Exec> && std::signed_integral<typename View::value_type>;

namespace detail {

template <class View>
inline constexpr ElementType type_in = element_type_of<typename View::value_type>;

/// A View of rank 1 is a column.
template <class View>
Descriptor describe_dense(const View& view) {
  Strides strides{static_cast<std::int64_t>(view.stride(0)), 1};
  std::size_t columns = 1;
  if constexpr (View::rank() == 2) {
    strides.column = static_cast<std::int64_t>(view.stride(1));
    columns = view.extent(1);
  }
  return Descriptor::dense(view.extent(0), columns, type_in<View>, strides);
}

/// Throws unless a View of this length and stride can be the descriptor's buffer.
void check_buffer_view(const Descriptor& descriptor, int index, std::size_t length,
                       std::size_t stride);

template <class Exec, class Values, class... Others>
Matrix wrap_views(const Exec& exec, const Descriptor& descriptor, const Values& values,
                  const Others&... others) {
  Matrix matrix = Matrix::wrap({exec, memory_kind_of<typename Values::memory_space>}, descriptor);
  int index = 0;
  const auto set = [&](const auto& view) {
    if (descriptor.format_kind() == FormatKind::sparse) {
      check_buffer_view(descriptor, index, view.extent(0), view.stride(0));
    }
    matrix.set_buffer(Buffer(exec, view), index++);
  };
  set(values);
  (set(others), ...);
  return matrix;
}

/// Throws `TypeError` unless the matrix has this encoding.
void require_encoding(const Descriptor& descriptor, Encoding encoding);

/// Throws unless the matrix has all its buffers, and a `CrsMatrix` of these types can describe it.
void check_crs(const Matrix& matrix, ElementType values, ElementType indices, ElementType pointers);

}  // namespace detail

/// A dense matrix on a View, which it keeps alive. Like the two below, it reads and copies nothing.
template <ExecutionSpace Exec, DenseView<Exec> View>
Matrix wrap_dense(const Exec& exec, const View& view) {
  return detail::wrap_views(exec, detail::describe_dense(view), view);
}

/// A CSR matrix on Views. Throws `ShapeError` if their lengths disagree or one has gaps.
template <ExecutionSpace Exec, BufferView<Exec> Values, IndexView<Exec> Indices,
          IndexView<Exec> Pointers>
Matrix wrap_csr(const Exec& exec, std::int64_t rows, std::int64_t columns, const Values& values,
                const Indices& column_indices, const Pointers& pointers) {
  const auto descriptor = Descriptor::csr(rows, columns, values.extent(0), detail::type_in<Values>,
                                          detail::type_in<Indices>, detail::type_in<Pointers>);
  return detail::wrap_views(exec, descriptor, values, column_indices, pointers);
}

/// A COO matrix on Views. Throws `ShapeError` if their lengths disagree or one has gaps.
template <ExecutionSpace Exec, BufferView<Exec> Values, IndexView<Exec> Rows,
          IndexView<Exec> Columns>
  requires(detail::type_in<Rows> == detail::type_in<Columns>)
Matrix wrap_coo(const Exec& exec, std::int64_t rows, std::int64_t columns, const Values& values,
                const Rows& row_indices, const Columns& column_indices) {
  const auto descriptor = Descriptor::coo(rows, columns, values.extent(0), detail::type_in<Values>,
                                          detail::type_in<Rows>);
  return detail::wrap_views(exec, descriptor, values, row_indices, column_indices);
}

/// A dense matrix as an unmanaged View of rank 2. Throws as `Matrix::view` does.
template <Element T, MemorySpace Memory>
auto dense_view(const Matrix& matrix) {
  const Descriptor& descriptor = matrix.descriptor();
  detail::require_encoding(descriptor, Encoding::dense);
  return Kokkos::View<T**, Kokkos::LayoutStride, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
      matrix.view<T, Memory>().data(),
      Kokkos::LayoutStride(descriptor.rows(), descriptor.strides().row, descriptor.columns(),
                           descriptor.strides().column));
}

}  // namespace facet::sparse
