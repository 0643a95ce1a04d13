#pragma once

#include <facet/sparse/multiply.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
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

/// Multiplies by one matrix, which it keeps alive. It takes only products for which `start_product`
/// returned true. Several threads may call it at once.
using Multiplier = std::function<void(const Instance&, const Product&)>;

/// The memory that a product needs while it runs.
struct WorkspaceSize {
  std::size_t bytes = 0;
  std::size_t zero_bytes = 0;  ///< The leading bytes that each product finds and leaves at 0.
};

using MultiplierWithWorkspace = std::function<void(const Instance&, const Product&, std::byte*)>;

/// Allocates a workspace on `home`, and gives each product one that no other is using. On the
/// host, a thread that finds all of them in use adds another. A GPU has only one, and events order
/// the products of different instances, so the host does not wait.
Multiplier with_workspace(const Instance& home, WorkspaceSize size,
                          const MultiplierWithWorkspace& multiply);

/// Throws unless the product suits the matrix that `descriptor` describes. If y is empty, alpha is
/// 0 or the matrix has no entries, it finishes the product itself and returns false.
bool start_product(const Instance& instance, const Descriptor& descriptor, const Product& product);

/// Throws unless the instance can use the dense matrix as x or, if `written`, as y.
Vectors vectors_of(const Instance& instance, const Matrix& dense, bool written);

/// Throws unless the instance can read the matrix's buffers, and y overlaps none of them.
void check_operand(const Instance& instance, const Matrix& matrix, const Vectors& y);

/// Reads a matrix's own buffers, through whichever of the next three suits its encoding.
Multiplier direct_multiplier(const Instance& instance, const Matrix& matrix);

Multiplier csr_multiplier(const Matrix& matrix);
Multiplier coo_multiplier(const Matrix& matrix);
Multiplier packed_multiplier(const Instance& instance, const Matrix& matrix);

/// The bytes of workspace that `packed_multiplier` allocates.
std::size_t packed_workspace(const Instance& instance, const Matrix& matrix);

/// The number of elements that the instance's plain packed kernel takes in one instruction.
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

/// The real and imaginary parts are added separately, which needs no lock.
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

  /// Stores `alpha sum + beta y` in an element of y, where `sum` is its element of `op(A) x`.
  KOKKOS_FORCEINLINE_FUNCTION void store(int64_t i, int64_t vector, Scalar sum) const {
    Scalar& element = y(i, vector);
    element = beta == Scalar() ? alpha * sum : alpha * sum + beta * element;
  }

  /// Adds `alpha sum` atomically to an element of y, which `scale` has multiplied by beta.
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
