#pragma once

#include <facet/sparse/descriptor.hpp>
#include <facet/sparse/matrix.hpp>
#include <facet/sparse/views.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

namespace facet::sparse {

/// The op in `y = alpha op(A) x + beta y`. Transposing does not conjugate.
enum class Operation : std::uint8_t { plain, transposed };

struct ProductOptions {
  Kokkos::complex<double> alpha = 1.0;
  Kokkos::complex<double> beta = 0.0;
  Operation operation = Operation::plain;
};

/// The type of x and y for a matrix with such values: the same, but f32 for f16.
constexpr ElementType vector_type(ElementType values) {
  return values == ElementType::f16 ? ElementType::f32 : values;
}

/// Views that can be x and y: one vector each, or one per column.
template <class Exec, class X, class Y>
concept ProductViews =
    ExecutionSpace<Exec> && DenseView<X, Exec> && DenseView<Y, Exec> &&
    (detail::type_in<X> == detail::type_in<Y>) && !std::is_const_v<typename Y::value_type>;

namespace detail {

/// x or y, known to be within the instance's reach.
struct Vectors {
  const void* data;
  Descriptor descriptor;
};

template <class View>
Vectors vectors_of(const View& view) {
  return {view.data(), describe_dense(view)};
}

void multiply(const Instance& instance, const Matrix& matrix, const Vectors& x, const Vectors& y,
              const ProductOptions& options);

}  // namespace detail

/// `y = alpha op(A) x + beta y` for a CSR, COO or packed matrix, and dense x and y with a vector in
/// each column. With `beta` 0, y is never read, and with `alpha` 0, A and x are not. An absent
/// entry adds nothing, whatever x holds. The structure is trusted: `validate` checks it. It may
/// return before the work is done, or may block; a `Plan` never blocks.
///
/// Throws `ShapeError`, `TypeError` unless x and y have the `vector_type`, `ValueError` for complex
/// factors of a real product, `OverlapError` if y overlaps an input, `MissingBufferError` and
/// `UnreachableError`.
void multiply(const Instance& instance, const Matrix& matrix, const Matrix& x, const Matrix& y,
              const ProductOptions& options = {});

template <class Exec, class X, class Y>
  requires ProductViews<Exec, X, Y>
void multiply(const Exec& exec, const Matrix& matrix, const X& x, const Y& y,
              const ProductOptions& options = {}) {
  detail::multiply(exec, matrix, detail::vectors_of(x), detail::vectors_of(y), options);
}

}  // namespace facet::sparse
