// The templates that put Views and Kokkos Kernels' matrices in and out of Facet::sparse.

#include <facet/ops/sparse.hpp>
#include <facet/sparse.hpp>
#include <facet/sparse/crs_matrix.hpp>

#include <cstdint>

#include "common.hpp"

namespace portability {

namespace sparse = facet::sparse;

void wrap_matrices(const Exec& exec, const View<double*>& values, const View<int*>& indices,
                   const View<std::int64_t*>& pointers, const View<float**>& dense) {
  const sparse::Matrix csr = sparse::wrap_csr(exec, 2, 2, values, indices, pointers);
  use(sparse::wrap_coo(exec, 2, 2, values, indices, indices), csr.map<double>(),
      csr.view<int, Memory>(1), sparse::dense_view<float, Memory>(sparse::wrap_dense(exec, dense)),
      sparse::convert(exec, dense, sparse::Encoding::coo),
      sparse::convert(exec, dense, {.values = facet::ElementType::f16}));

  using Crs = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;
  use(sparse::from_crs_matrix(exec, sparse::to_crs_matrix<Crs>(csr)));
}

void multiply_views(const Exec& exec, const sparse::Matrix& matrix, const View<const double*>& x,
                    const View<double*>& y, const View<Complex**>& block) {
  sparse::multiply(exec, matrix, x, y);
  sparse::Plan(exec, matrix).multiply(exec, block, block, {.beta = 1});
}

}  // namespace portability
