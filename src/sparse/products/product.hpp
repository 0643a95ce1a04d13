#pragma once

#include <facet/sparse/multiply.hpp>

#include <Kokkos_Core.hpp>
#include <functional>

#include "exec/backend/loads.hpp"
#include "exec/lanes.hpp"
#include "sparse/types.hpp"

/// What the kernels of all forms share.
namespace facet::sparse::detail {

using facet::detail::for_each_in_lanes;
using facet::detail::lanes_for;
using facet::detail::limits_of;
using facet::detail::load_once;
using facet::detail::widen;

/// One call of `y = alpha op(A) x + beta y`.
struct Product {
  Vectors x;
  Vectors y;
  Wide alpha;
  Wide beta;
  bool transposed;
};

/// Multiplies by one matrix, which it keeps alive. It is given products that have been checked,
/// with some entries, some vectors, and an alpha that is not 0. Threads may call it at once.
using Multiplier = std::function<void(const Instance&, const Product&)>;

/// Throws unless the product suits the matrix that `descriptor` describes. Does it at once if the
/// matrix plays no part in it, and returns whether it is still to be done.
bool start_product(const Instance& instance, const Descriptor& descriptor, const Product& product);

/// Throws unless the instance can use it as x or, if `written`, as y.
Vectors vectors_of(const Instance& instance, const Matrix& dense, bool written);

/// Throws unless a product can read the matrix as it is while it writes y.
void check_operand(const Instance& instance, const Matrix& matrix, const Vectors& y);

/// On the buffers of a matrix in any sparse encoding, as one of the next three.
Multiplier direct_multiplier(const Instance& instance, const Matrix& matrix);

Multiplier csr_multiplier(const Matrix& matrix);
Multiplier coo_multiplier(const Matrix& matrix);
Multiplier packed_multiplier(const Instance& instance, const Matrix& matrix);

/// The work space that `packed_multiplier` allocates.
std::size_t packed_work_space(const Instance& instance, const Matrix& matrix);

/// How many elements of a packed matrix with such values a plain product takes at once there.
int packed_lanes(const Instance& instance, ElementType values);

/// `y = beta y`.
void scale(const Instance& instance, const Product& product);

template <class T>
struct Strided {
  T* data;
  int64_t step;
  int64_t vector_step;

  explicit Strided(const Vectors& vectors)
      : data(static_cast<T*>(const_cast<void*>(vectors.data))),
        step(vectors.descriptor.strides().row),
        vector_step(vectors.descriptor.strides().column) {}

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int64_t i, int64_t vector) const {
    return data[i * step + vector * vector_step];
  }
};

/// The parts of a complex number are added separately, which needs no lock.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void add_atomically(Scalar& sum, Scalar term) {
  if constexpr (facet::detail::is_complex<Scalar>) {
    Kokkos::atomic_add(&sum.real(), term.real());
    Kokkos::atomic_add(&sum.imag(), term.imag());
  } else {
    Kokkos::atomic_add(&sum, term);
  }
}

/// A kernel's view of a product.
template <class Scalar>
struct Operands {
  Strided<const Scalar> x;
  Strided<Scalar> y;
  int64_t vectors;
  Scalar alpha;
  Scalar beta;

  explicit Operands(const Product& product)
      : x(product.x),
        y(product.y),
        vectors(product.y.descriptor.columns()),
        alpha(rounded(product.alpha)),
        beta(rounded(product.beta)) {}

  /// The product with one of the vectors.
  [[nodiscard]] Operands only(int64_t vector) const {
    Operands one = *this;
    one.x.data = &x(0, vector);
    one.y.data = &y(0, vector);
    one.vectors = 1;
    return one;
  }

  /// Finishes an element of y, given its element of `op(A) x`.
  KOKKOS_FORCEINLINE_FUNCTION void store(int64_t i, int64_t vector, Scalar sum) const {
    Scalar& element = y(i, vector);
    element = beta == Scalar() ? alpha * sum : alpha * sum + beta * element;
  }

  /// Adds some of its terms to an element of y, after `scale`.
  KOKKOS_FORCEINLINE_FUNCTION void add(int64_t i, int64_t vector, Scalar sum) const {
    add_atomically(y(i, vector), alpha * sum);
  }

 private:
  static Scalar rounded(Wide number) {
    if constexpr (facet::detail::is_complex<Scalar>) {
      return number;
    } else {
      return static_cast<Scalar>(number.real());
    }
  }
};

}  // namespace facet::sparse::detail
