#pragma once

#include <facet/sparse.hpp>

#include <gmock/gmock.h>

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "support/instances.hpp"

/// Plain serial matrices. They enter and leave Facet's buffers without its conversions.
namespace facet::sparse::test {

using facet::test::every_space;
using facet::test::OnEverySpace;
using facet::test::space_name;
using std::int64_t;
using enum ElementType;
using Host = Kokkos::DefaultHostExecutionSpace;
using Number = std::complex<double>;
using Numbers = std::vector<Number>;

inline constexpr std::array value_types{f16, f32, f64, c64, c128};
inline constexpr std::array index_types{i8, i16, i32, i64};
inline constexpr std::array encodings{Encoding::dense, Encoding::csr, Encoding::coo,
                                      Encoding::packed};
inline constexpr std::array forms{Form::csr, Form::packed, Form::short_offsets, Form::balanced,
                                  Form::as_given};
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

struct Entry {
  int64_t row;
  int64_t column;
  Number value;

  bool operator==(const Entry&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Entry& entry);

using List = std::vector<Entry>;

struct Reference {
  int64_t rows;
  int64_t columns;
  List entries;
};

/// In no order, with duplicates. The values are small whole numbers, so every sum is exact.
Reference scattered(int64_t rows, int64_t columns, int64_t count, ElementType values);

/// Sorted, with each element an entry by that chance.
Reference pruned(int64_t rows, int64_t columns, double density, ElementType values);

/// Sorted, with entries at these distances from the diagonal.
Reference banded(int64_t size, const std::vector<int64_t>& diagonals, ElementType values);

/// Rows of all lengths, from empty to full.
Reference uneven(int64_t rows, int64_t columns, ElementType values);

/// Sorted, with duplicates summed in order.
List canonical(const List& entries);

/// The plain product with one vector.
Numbers product_of(const Reference& matrix, const Numbers& x);

Numbers random_numbers(int64_t count, ElementType type);

/// The entries keep their order; in CSR, within each row.
Matrix coo_of(const Location& location, const Reference& matrix, ElementType values = f64,
              ElementType indices = i32);
Matrix csr_of(const Location& location, const Reference& matrix, ElementType values = f64,
              ElementType indices = i32, ElementType pointers = i32);

/// From elements listed row by row.
Matrix dense_of(const Location& location, const Descriptor& dense, const Numbers& elements);

/// The stored entries in their order; sorted if the matrix is packed, and without zeros if dense.
List entries_of(const Matrix& matrix);

/// All elements, row by row.
Numbers elements_of(const Matrix& matrix);

void set_element(const Matrix& matrix, int buffer, int64_t i, Number number);

/// Checks `y = alpha op(A) x + beta y` for one and several vectors in each layout.
void check_products(const Instance& instance, const Reference& matrix, ElementType values,
                    Operation operation,
                    const std::function<void(const Matrix&, const Matrix&, Factors)>& multiply);

/// The message of the `Expected` that `call` throws.
template <class Expected>
std::string message_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const Expected& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace facet::sparse::test
