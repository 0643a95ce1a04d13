#include <facet/ops/sparse.hpp>

#include <vector>

#include "support.hpp"

namespace facet::test {
namespace {

using enum ElementType;

FACET_SUITE_ON_SPACES(SparseOperations);

TEST_P(SparseOperations, ConvertAndMultiply) {
  const Array dense = array({1.0, 0.0, 2.0, 0.0, 0.0, 3.0}).reshaped({2, 3});
  for (const char* encoding : {"csr", "coo", "packed"}) {
    const Value matrix = context.call(encoding, {dense}).outputs[0];
    EXPECT_EQ(matrix_of(matrix).entries(), 3) << encoding;
    EXPECT_EQ(context.call("dense", {matrix}).array().to_vector<double>(),
              dense.to_vector<double>());
    const Array backwards = array({100, 10, 1}).slice(0, 2, -1, -1);
    for (const char* device : {"", "cpu"}) {
      EXPECT_THAT(
          context.call("spmv", {matrix, backwards}, {.device = device}).array().to_vector<double>(),
          ElementsAre(201, 300));
    }
    EXPECT_THAT(context.call("spmm", {matrix, dense.transposed()}).array().to_vector<double>(),
                ElementsAre(5, 6, 6, 9));

    const Array y = array({1.0, 2.0, 3.0});
    context.call("spmv", {matrix, array({1.0, 10.0})},
                 {.outputs = {y.slice(0, 2, -1, -1)},
                  .attribute = sparse::ProductOptions{2.0, 1.0, sparse::Operation::transposed}});
    EXPECT_THAT(y.to_vector<double>(), ElementsAre(65, 2, 5));
  }
}

TEST_P(SparseOperations, ShareATypedMatrixAndRefuseWhatDoesNotFit) {
  const Array identity = array({1, 0, 0, 1}).reshaped({2, 2});
  const sparse::Matrix typed = matrix_of(
      context.call("csr", {identity}, {.attribute = sparse::Format{.values = f32}}).outputs[0]);
  const Value matrix = value_of(typed);
  EXPECT_EQ(matrix.parts()[0].data(), typed.handle());

  const Array x = array({3.F, 4.F});
  EXPECT_THAT(context.call("spmv", {matrix, x}).array().to_vector<float>(), ElementsAre(3, 4));
  EXPECT_THROW(context.call("spmv", {matrix, array({3.0, 4.0})}), NoKernelError);
  EXPECT_THROW(context.call("spmv", {matrix, array({3.F})}), ShapeError);
  EXPECT_THROW(context.call("spmm", {matrix, x}), ShapeError);
  EXPECT_THROW(context.call("spmv", {matrix, x}, {.outputs = {x}}), OverlapError);
  EXPECT_THROW(
      context.call("spmv", {matrix, x}, {.attribute = sparse::ProductOptions{.beta = 1.0}}),
      ValueError);
  EXPECT_THROW(context.call("sqrt", {matrix}), TypeError);
  EXPECT_THROW(context.call("csr", {2.0}), TypeError);
  EXPECT_THROW((void)value_of(sparse::Matrix::wrap(exec, typed.descriptor())),
               sparse::MissingBufferError);

  const Value empty = context.call("coo", {array({0.F, 0.F}).reshaped({1, 2})}).outputs[0];
  EXPECT_THAT(context.call("spmv", {empty, x}).array().to_vector<float>(), ElementsAre(0));
}

}  // namespace
}  // namespace facet::test
