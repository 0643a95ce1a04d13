#include "sparse/problem.hpp"

#include <cusparse.h>

#include <memory>
#include <stdexcept>

namespace facet::bench {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

class Spmv {
 public:
  Spmv(const SparseProblem& problem, cusparseSpMVAlg_t algorithm)
      : type_(problem.x.descriptor().type() == ElementType::f32 ? CUDA_R_32F : CUDA_R_64F),
        algorithm_(algorithm) {
    const sparse::Matrix& csr = problem.matrix;
    check(cusparseCreate(&handle_));
    check(cusparseSetStream(handle_, std::get<Kokkos::Cuda>(problem.exec).cuda_stream()));
    check(cusparseCreateCsr(&matrix_, csr.rows(), csr.columns(), csr.entries(), csr.handle(2),
                            csr.handle(1), csr.handle(0), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, type_));
    check(cusparseCreateDnVec(&x_, csr.columns(), problem.x.handle(), type_));
    check(cusparseCreateDnVec(&y_, csr.rows(), problem.y.handle(), type_));
    std::size_t size = 0;
    call(cusparseSpMV_bufferSize, &size);
    work_ = Buffer::allocate(problem.exec, "cusparse", size);
    call(cusparseSpMV_preprocess, work_.data());
  }
  Spmv(const Spmv&) = delete;
  Spmv& operator=(const Spmv&) = delete;
  ~Spmv() {
    cusparseDestroyDnVec(y_);
    cusparseDestroyDnVec(x_);
    cusparseDestroySpMat(matrix_);
    cusparseDestroy(handle_);
  }

  void start() const { call(cusparseSpMV, work_.data()); }

 private:
  template <class Function, class Last>
  void call(Function function, Last last) const {
    static constexpr float singles[] = {0, 1};
    static constexpr double doubles[] = {0, 1};
    const auto number = [&](int i) -> const void* {
      return type_ == CUDA_R_32F ? static_cast<const void*>(singles + i) : doubles + i;
    };
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, number(1), matrix_, x_, number(0), y_,
                   type_, algorithm_, last));
  }

  cudaDataType type_;
  cusparseSpMVAlg_t algorithm_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  Buffer work_;
};

}  // namespace

Settings cusparse(const SparseProblem& problem) {
  Settings settings;
  for (const auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    settings.emplace_back([spmv = std::make_shared<Spmv>(problem, algorithm)] { spmv->start(); });
  }
  return settings;
}

}  // namespace facet::bench
