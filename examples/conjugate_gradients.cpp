// Solves A x = b by conjugate gradients on the best device that has doubles.
//
//   conjugate_gradients MATRIX.mtx [DEVICE]
//
// A is symmetric and positive definite. b is chosen so that the solution is all ones.

#include <facet/device.hpp>
#include <facet/io/matrix_market.hpp>
#include <facet/sparse.hpp>

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>

namespace {

template <class Exec>
using Vector = Kokkos::View<double*, typename Exec::memory_space>;

template <class Exec>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

template <class Exec>
double dot(const Exec& exec, const Vector<Exec>& u, const Vector<Exec>& v) {
  double result = 0;
  Kokkos::parallel_reduce(
      "dot", Range<Exec>(exec, 0, u.size()),
      KOKKOS_LAMBDA(std::int64_t i, double& sum) { sum += u(i) * v(i); }, result);
  return result;
}

/// v = a u + b v
template <class Exec>
void combine(const Exec& exec, double a, const Vector<Exec>& u, double b, const Vector<Exec>& v) {
  Kokkos::parallel_for(
      "combine", Range<Exec>(exec, 0, u.size()),
      KOKKOS_LAMBDA(std::int64_t i) { v(i) = a * u(i) + b * v(i); });
}

template <class Exec>
void solve(const Exec& exec, const std::string& path) {
  constexpr double tolerance = 1e-10;
  const facet::sparse::Matrix matrix = facet::io::read_matrix_market(exec, path);
  facet::sparse::Plan plan(exec, matrix);
  std::cout << "matrix: " << to_string(matrix.descriptor()) << '\n'
            << "plan:   " << to_string(plan.report()) << '\n';

  const auto zeros = [&](const std::string& label) {
    return Vector<Exec>(Kokkos::view_alloc(exec, label), matrix.rows());
  };
  const auto ones = zeros("ones");
  const auto x = zeros("x");
  const auto residual = zeros("residual");
  const auto direction = zeros("direction");
  const auto image = zeros("A direction");
  Kokkos::deep_copy(exec, ones, 1.0);
  plan.multiply(exec, ones, residual);
  Kokkos::deep_copy(exec, direction, residual);

  const double initial = dot(exec, residual, residual);
  double squared = initial;
  std::int64_t steps = 0;
  for (; !(squared < tolerance * tolerance * initial); ++steps) {
    plan.multiply(exec, direction, image);
    const double curvature = dot(exec, direction, image);
    if (!(curvature > 0)) throw facet::ValueError(path + " is not positive definite");
    if (steps > 1000 + 20 * matrix.rows()) {
      throw facet::ValueError("no convergence: " + path + " is ill-conditioned or not symmetric");
    }
    combine(exec, squared / curvature, direction, 1, x);
    combine(exec, -squared / curvature, image, 1, residual);
    const double next = dot(exec, residual, residual);
    combine(exec, 1, residual, next / squared, direction);
    squared = next;
  }
  combine(exec, -1, ones, 1, x);
  std::cout << "converged in " << steps << " steps; relative error "
            << std::sqrt(dot(exec, x, x) / static_cast<double>(matrix.rows())) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3)
    throw facet::ValueError("usage: conjugate_gradients MATRIX.mtx [DEVICE]");
  const facet::Device device =
      argc > 2 ? facet::find_device(argv[2]) : facet::select_device({"fp64"});
  const Kokkos::ScopeGuard kokkos(facet::initialization_settings(device));
  std::cout << "device: " << device.name << " (" << device.model << ")\n";
  facet::visit(device, [&](const auto& exec) { solve(exec, argv[1]); });
  return 0;
} catch (const facet::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
