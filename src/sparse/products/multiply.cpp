#include <facet/sparse/multiply.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "core/overlap.hpp"
#include "product.hpp"
#include "sparse/formats/elements.hpp"
#include "sparse/loops.hpp"

namespace facet::sparse {
namespace detail {
namespace {

using facet::detail::bytes_overlap;

int64_t address_of(const void* data) {
  return static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(data));
}

/// The distance from the first element to the last, with both strides taken modulo `period`.
int64_t reach_within(const Descriptor& dense, int64_t period) {
  return dense.strides().row % period * (dense.rows() - 1) +
         dense.strides().column % period * (dense.columns() - 1);
}

/// x and y may interleave without sharing an element, as two columns of one array do. They then
/// take different positions modulo a common divisor of their strides.
bool overlap(const Vectors& x, const Vectors& y) {
  if (!bytes_overlap(x.data, x.descriptor.size(), y.data, y.descriptor.size())) return false;
  const auto element = static_cast<int64_t>(size_of(y.descriptor.type()));
  const int64_t distance = (address_of(y.data) - address_of(x.data)) / element;
  const Strides left = x.descriptor.strides();
  const Strides right = y.descriptor.strides();
  for (const int64_t period :
       {std::gcd(left.row, right.row), std::gcd(left.column, right.column)}) {
    if (period == 0) continue;
    const int64_t gap = (distance % period + period) % period;
    if (reach_within(x.descriptor, period) < gap &&
        reach_within(y.descriptor, period) < period - gap) {
      return false;
    }
  }
  return true;
}

/// Whether two elements share an address. They do if the fewest rows and columns that span the same
/// distance both fit in the matrix.
bool overlaps_itself(const Descriptor& dense) {
  const auto [row, column] = dense.strides();
  if (row == 0 && column == 0) return dense.entries() > 1;
  const int64_t common = std::gcd(row, column);
  return column / common < dense.rows() && row / common < dense.columns();
}

template <class Scalar>
struct ScaleElement {
  Scalar* y;
  Scalar beta;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    y[i] = beta == Scalar() ? Scalar() : beta * y[i];
  }
};

template <class Scalar>
struct ScaleRow {
  ScaleElement<Scalar> scale;
  Strides strides;
  int64_t vectors;

  KOKKOS_FUNCTION void operator()(int64_t row) const {
    for (int64_t v = 0; v < vectors; ++v) scale(row * strides.row + v * strides.column);
  }
};

}  // namespace

void scale(const Instance& instance, const Product& product) {
  constexpr const char* label = "facet::sparse::scale";
  if (product.beta == 1.0) return;
  const Descriptor& y = product.y.descriptor;
  visit_in(ValueTypes{}, y.type(), [&]<class Value>(std::type_identity<Value>) {
    using Scalar = ScalarOf<Value>;
    const Operands<Scalar> operands(product);
    const ScaleElement<Scalar> element{operands.y.data, operands.beta};
    if (y.size() == y.entries() * sizeof(Scalar)) {
      for_each(instance, label, y.entries(), element);
    } else {
      for_each(instance, label, y.rows(), ScaleRow<Scalar>{element, y.strides(), y.columns()},
               grain_for(y.columns()));
    }
  });
}

bool start_product(const Instance& instance, const Descriptor& descriptor, const Product& product) {
  const Descriptor& x = product.x.descriptor;
  const Descriptor& y = product.y.descriptor;
  const int64_t x_rows = product.transposed ? descriptor.rows() : descriptor.columns();
  const int64_t y_rows = product.transposed ? descriptor.columns() : descriptor.rows();
  if (x.rows() != x_rows || y.rows() != y_rows || x.columns() != y.columns()) {
    throw ShapeError(message("x is ", x.rows(), " x ", x.columns(), " and y is ", y.rows(), " x ",
                             y.columns(), ", but the ", product.transposed ? "transposed " : "",
                             to_string(descriptor), " needs ", x_rows, " x k and ", y_rows,
                             " x k"));
  }
  const ElementType type = vector_type(default_value_type(descriptor.type()));
  if (x.type() != type || y.type() != type) {
    throw TypeError(message("x is ", name(x.type()), " and y is ", name(y.type()), ", but the ",
                            to_string(descriptor), " needs ", name(type), " for both"));
  }
  if (!is_complex(type) && (product.alpha.imag() != 0 || product.beta.imag() != 0)) {
    throw ValueError(message("alpha and beta have the imaginary parts ", product.alpha.imag(),
                             " and ", product.beta.imag(), ", but the product is real"));
  }
  if (overlap(product.x, product.y)) throw OverlapError("y overlaps x; give y memory of its own");
  if (overlaps_itself(y)) {
    throw OverlapError(message("with the strides ", y.strides().row, " and ", y.strides().column,
                               ", elements of y share their memory"));
  }
  if (y.entries() == 0) return false;
  if (product.alpha != 0.0 && descriptor.entries() > 0) return true;
  scale(instance, product);
  return false;
}

Vectors vectors_of(const Instance& instance, const Matrix& dense, bool written) {
  require_encoding(dense.descriptor(), Encoding::dense);
  check_usable(instance, dense);
  if (written) facet::detail::check_writable(dense.buffer());
  return {dense.handle(), dense.descriptor()};
}

void check_operand(const Instance& instance, const Matrix& matrix, const Vectors& y) {
  const Descriptor& descriptor = matrix.descriptor();
  check_usable(instance, matrix);
  for (int buffer = 0; buffer < descriptor.buffers(); ++buffer) {
    if (bytes_overlap(matrix.handle(buffer), descriptor.size(buffer), y.data,
                      y.descriptor.size())) {
      throw OverlapError(message("y overlaps the ", buffer_name(descriptor.encoding(), buffer),
                                 " of the matrix; give y memory of its own"));
    }
  }
}

Multiplier direct_multiplier(const Instance& instance, const Matrix& matrix) {
  switch (matrix.descriptor().encoding()) {
    case Encoding::csr:
      return csr_multiplier(matrix);
    case Encoding::coo:
      return coo_multiplier(matrix);
    case Encoding::packed:
      return packed_multiplier(instance, matrix);
    case Encoding::dense:
      break;
  }
  throw TypeError(
      message("products need a sparse matrix; convert the ", to_string(matrix.descriptor())));
}

void multiply(const Instance& instance, const Matrix& matrix, const Vectors& x, const Vectors& y,
              const ProductOptions& options) {
  const facet::detail::DefaultFloatMode mode;
  const Product product{x, y, options.alpha, options.beta,
                        options.operation == Operation::transposed};
  check_operand(instance, matrix, y);
  const Multiplier multiplier = direct_multiplier(instance, matrix);
  if (start_product(instance, matrix.descriptor(), product)) multiplier(instance, product);
}

}  // namespace detail

void multiply(const Instance& instance, const Matrix& matrix, const Matrix& x, const Matrix& y,
              const ProductOptions& options) {
  detail::multiply(instance, matrix, detail::vectors_of(instance, x, false),
                   detail::vectors_of(instance, y, true), options);
}

}  // namespace facet::sparse
