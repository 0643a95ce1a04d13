#include "reference.hpp"

namespace facet::sparse::test {
namespace {

using testing::HasSubstr;

class Products : public OnEverySpace {
 protected:
  void check(const Reference& reference, const Matrix& matrix) {
    SCOPED_TRACE(to_string(matrix.descriptor()));
    for (const Operation operation : {Operation::plain, Operation::transposed}) {
      check_products(instance, reference, matrix.descriptor().type(), operation,
                     [&](const Matrix& x, const Matrix& y, Factors factors) {
                       multiply(instance, matrix, x, y, {factors.alpha, factors.beta, operation});
                     });
    }
  }

  [[nodiscard]] Matrix vector(const Numbers& elements, ElementType type = f64) const {
    return dense_of(instance, Descriptor::dense(std::ssize(elements), 1, type), elements);
  }

  /// Each kernel's input.
  [[nodiscard]] std::vector<Matrix> in_each_encoding(const Reference& matrix,
                                                     ElementType type = f64) const {
    const Matrix coo = coo_of(instance, matrix, type);
    return {coo, csr_of(instance, matrix, type), csr_of(instance, matrix, type, i16, i64),
            convert(instance, coo, Encoding::packed)};
  }
};
INSTANTIATE_TEST_SUITE_P(, Products, every_space(), space_name);

TEST_P(Products, NeverReadYWhenBetaIsZero) {
  for (const Matrix& matrix : in_each_encoding({2, 2, {{0, 0, 1}, {0, 1, 2}}})) {
    const Matrix y = vector({nan, infinity});
    multiply(instance, matrix, vector({3, 4}), y, {.alpha = 2});
    EXPECT_EQ(elements_of(y), (Numbers{22, 0}));
  }
}

TEST_P(Products, NeverReadXWhenAlphaIsZero) {
  for (const Matrix& matrix : in_each_encoding({1, 1, {{0, 0, 1}}})) {
    const Matrix y = vector({3});
    multiply(instance, matrix, vector({nan}), y, {.alpha = 0, .beta = 2});
    EXPECT_EQ(elements_of(y), Numbers{6});
  }
}

TEST_P(Products, MatchTheReferenceInEachEncodingAndType) {
  for (const ElementType type : value_types) {
    for (const Reference& matrix : {scattered(150, 333, 6000, type), uneven(70, 900, type)}) {
      for (const Matrix& encoded : in_each_encoding(matrix, type)) check(matrix, encoded);
    }
  }
}

TEST_P(Products, TakeEveryIndexType) {
  const Reference matrix = scattered(100, 128, 127, f32);
  for (const ElementType indices : index_types) {
    check(matrix, coo_of(instance, matrix, f32, indices));
    for (const ElementType pointers : index_types) {
      check(matrix, csr_of(instance, matrix, f32, indices, pointers));
    }
  }
}

TEST_P(Products, TakeAnyNumberOfVectorsOnCsr) {
  const Reference matrix = scattered(20, 30, 200, f64);
  const Matrix csr = csr_of(instance, matrix);
  for (int64_t vectors = 1; vectors <= 35; ++vectors) {
    const Numbers x = random_numbers(matrix.columns * vectors, f64);
    Numbers expected(matrix.rows * vectors);
    for (const auto& [row, column, value] : matrix.entries) {
      for (int64_t v = 0; v < vectors; ++v) {
        expected[row * vectors + v] += value * x[column * vectors + v];
      }
    }
    for (const Strides strides : {Strides{vectors, 1}, Strides{1, matrix.columns}}) {
      const Descriptor dense = Descriptor::dense(matrix.columns, vectors, f64, strides);
      const Matrix y(instance, Descriptor::dense(matrix.rows, vectors, f64));
      multiply(instance, csr, dense_of(instance, dense, x), y);
      ASSERT_EQ(elements_of(y), expected) << to_string(dense);
    }
  }
}

TEST_P(Products, TakeEveryShape) {
  for (const Reference& matrix :
       {Reference{0, 0, {}}, Reference{0, 3, {}}, Reference{3, 0, {}}, Reference{40, 40, {}},
        scattered(1, 5000, 900, f64), scattered(5000, 1, 900, f64)}) {
    for (const Matrix& encoded : in_each_encoding(matrix)) check(matrix, encoded);
  }
}

TEST_P(Products, TakePackedBlocksOfAnyFullness) {
  for (const ElementType type : value_types) {
    for (const double density : {0.002, 0.1, 0.4, 1.0}) {
      const Reference matrix = pruned(70, 301, density, type);
      check(matrix, convert(instance, coo_of(instance, matrix, type), Encoding::packed));
    }
  }
}

TEST_P(Products, TakePackedValuesThatAreNotAligned) {
  const Reference matrix = pruned(64, 200, 0.5, f32);
  Matrix packed = convert(instance, coo_of(instance, matrix, f32), Encoding::packed);
  const std::size_t size = packed.descriptor().size();
  const Buffer shifted = Buffer::allocate(instance, "test", size + 4).part(4, size);
  copy_bytes(shifted, packed.buffer());
  packed.set_buffer(shifted);
  check(matrix, packed);
}

TEST_P(Products, RefuseOperandsThatDoNotFitAndLeaveY) {
  const Matrix matrix = csr_of(instance, {2, 3, {{0, 0, 1}}});
  const Matrix x = vector({1, 2, 3});
  const Matrix y = vector({4, 5});
  EXPECT_THAT(message_of<ShapeError>(
                  [&] { multiply(instance, matrix, x, y, {.operation = Operation::transposed}); }),
              HasSubstr("x is 3 x 1 and y is 2 x 1, but the transposed 2 x 3 CSR matrix"));
  EXPECT_THROW(multiply(instance, matrix, Matrix(instance, Descriptor::dense(3, 2, f64)), y),
               ShapeError);
  EXPECT_THROW(multiply(instance, matrix, vector({1, 2, 3}, f32), y), TypeError);
  EXPECT_THROW(multiply(instance, matrix, matrix, y), TypeError);
  EXPECT_THROW(multiply(instance, convert(instance, matrix, Encoding::dense), x, y), TypeError);
  EXPECT_THROW(multiply(instance, matrix, x, y, {.alpha = {1, 1}}), ValueError);
  EXPECT_EQ(elements_of(y), (Numbers{4, 5}));
}

TEST_P(Products, RefuseOverlapButTakeVectorsThatInterleave) {
  const Matrix matrix = csr_of(instance, {2, 2, {{0, 1, 2}, {1, 0, 3}}});
  const Matrix array = vector({1, 2, 3, 4});
  const auto part = [&](int first, int64_t step) {
    return Matrix::wrap(instance, Descriptor::dense(2, 1, f64, {step, 1}),
                        {static_cast<double*>(array.handle()) + first});
  };
  EXPECT_THROW(multiply(instance, matrix, part(0, 1), part(0, 1)), OverlapError);
  EXPECT_THROW(multiply(instance, matrix, part(0, 1), part(1, 1)), OverlapError);
  EXPECT_THROW(multiply(instance, matrix, part(0, 2), part(2, 1)), OverlapError);
  EXPECT_THROW(multiply(instance, matrix, part(0, 1), part(3, 0)), OverlapError);
  const Matrix values = Matrix::wrap(instance, Descriptor::dense(2, 1, f64), {matrix.handle()});
  EXPECT_THROW(multiply(instance, matrix, part(0, 1), values), OverlapError);
  multiply(instance, matrix, part(0, 2), part(1, 2));
  EXPECT_EQ(elements_of(array), (Numbers{1, 6, 3, 3}));
}

}  // namespace
}  // namespace facet::sparse::test
