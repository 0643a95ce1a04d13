#ifdef FACET_BENCH_MKL

#include <facet/core/message.hpp>

#include "sparse/problem.hpp"

#include <mkl_service.h>
#include <mkl_spblas.h>

#include <memory>
#include <stdexcept>

namespace facet::bench {
namespace {

void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(detail::message("MKL failed with status ", static_cast<int>(status)));
  }
}

template <class T>
Job prepare(const SparseProblem& problem, bool optimize, auto create, auto multiply) {
  const sparse::Matrix& csr = problem.matrix;
  auto* const pointers = static_cast<int*>(csr.handle(2));
  sparse_matrix_t handle = nullptr;
  check(create(&handle, SPARSE_INDEX_BASE_ZERO, csr.rows(), csr.columns(), pointers, pointers + 1,
               static_cast<int*>(csr.handle(1)), static_cast<T*>(csr.handle())));
  const std::shared_ptr<sparse_matrix> owner(handle, mkl_sparse_destroy);
  const matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, {}, {}};
  if (optimize) {
    check(mkl_sparse_set_mv_hint(handle, SPARSE_OPERATION_NON_TRANSPOSE, general, 1'000'000));
    check(mkl_sparse_set_memory_hint(handle, SPARSE_MEMORY_AGGRESSIVE));
    check(mkl_sparse_optimize(handle));
  }
  return [=] {
    check(multiply(SPARSE_OPERATION_NON_TRANSPOSE, 1, owner.get(), general,
                   static_cast<const T*>(problem.x.handle()), 0,
                   static_cast<T*>(problem.y.handle())));
  };
}

}  // namespace

Settings mkl(const SparseProblem& problem) {
  mkl_set_num_threads(detail::concurrency(problem.exec));
  Settings settings;
  for (const bool optimize : {false, true}) {
    settings.push_back(
        problem.x.descriptor().type() == ElementType::f32
            ? prepare<float>(problem, optimize, mkl_sparse_s_create_csr, mkl_sparse_s_mv)
            : prepare<double>(problem, optimize, mkl_sparse_d_create_csr, mkl_sparse_d_mv));
  }
  return settings;
}

}  // namespace facet::bench

#endif
