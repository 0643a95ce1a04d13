#include <facet/sparse/crs_matrix.hpp>

#include "sparse/problem.hpp"

#include <KokkosSparse_spmv.hpp>
#include <memory>
#include <variant>

namespace facet::bench {
namespace {

template <class T, class Exec>
using CrsOn = KokkosSparse::CrsMatrix<T, int, typename Exec::device_type, void, int>;

/// Kokkos Kernels has no settings for several vectors, which lie in the space's default layout.
template <class T, class Exec>
Job product_of_several(const Exec& exec, const SparseProblem& problem) {
  using Vectors = Kokkos::View<T**, typename Exec::device_type>;
  const auto view = [](const sparse::Matrix& dense) {
    return Vectors(static_cast<T*>(dense.handle()), dense.rows(), dense.columns());
  };
  return [exec, crs = sparse::to_crs_matrix<CrsOn<T, Exec>>(problem.matrix), x = view(problem.x),
          y = view(problem.y)] { KokkosSparse::spmv(exec, "N", T{1}, crs, x, T{0}, y); };
}

template <class T, class Exec>
Settings settings_on(const Exec& exec, const SparseProblem& problem) {
  if (problem.x.columns() > 1) return {product_of_several<T>(exec, problem)};
  using Memory = typename Exec::memory_space;
  using Crs = CrsOn<T, Exec>;
  using Vector = Kokkos::View<T*, Kokkos::LayoutLeft, typename Exec::device_type>;
  using Handle = KokkosSparse::SPMVHandle<Exec, Crs, Vector, Vector>;
  const Vector x = problem.x.view<T, Memory>();
  const Vector y = problem.y.view<T, Memory>();
  auto crs = sparse::to_crs_matrix<Crs>(problem.matrix);
  Settings settings;
  const auto add = [&](KokkosSparse::SPMVAlgorithm algorithm) -> Handle& {
    const auto handle = std::make_shared<Handle>(algorithm);
    settings.emplace_back(
        [=] { KokkosSparse::spmv(exec, handle.get(), "N", T{1}, crs, x, T{0}, y); });
    return *handle;
  };
  add(KokkosSparse::SPMV_NATIVE).force_static_schedule = true;
  add(KokkosSparse::SPMV_NATIVE).force_dynamic_schedule = true;
  if constexpr (detail::runs_on_host<Exec>) {
    // With this, OpenMP splits the rows of an f64 matrix by their entries.
    crs.graph.create_block_partitioning(exec.concurrency());
    add(KokkosSparse::SPMV_DEFAULT);
  } else {
    add(KokkosSparse::SPMV_NATIVE_MERGE_PATH);
  }
  return settings;
}

}  // namespace

Settings kokkos_kernels(const SparseProblem& problem) {
  return std::visit(
      [&](const auto& exec) {
        return problem.x.descriptor().type() == ElementType::f32
                   ? settings_on<float>(exec, problem)
                   : settings_on<double>(exec, problem);
      },
      problem.exec);
}

}  // namespace facet::bench
