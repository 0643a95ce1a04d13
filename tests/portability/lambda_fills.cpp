// Fills from a lambda are the kernels that a user's compiler builds, and the libraries hold none.
// Between them, these have each type of sum, each number of dimensions of a Box, fixed and dynamic
// ranks, and none, one or several weights.

#include <facet/core.hpp>
#include <facet/histogram.hpp>

#include <cstdint>

#include "common.hpp"

namespace portability {

using Index = std::int64_t;

void count(const Exec& exec, const facet::Histogram<std::int64_t, 1>& counts,
           const View<float*>& x) {
  counts.fill(
      exec, x.extent_int(0),
      KOKKOS_LAMBDA(Index i, facet::Sink<std::int64_t, 1> & sink) { sink.add({x(i)}); });
}

void add_unsigned(const Exec& exec, const facet::Histogram<std::uint64_t, 2>& sums,
                  const facet::Box<2>& box, const View<std::uint16_t**>& image) {
  sums.fill(
      exec, box, KOKKOS_LAMBDA(Index i, Index j, facet::Sink<std::uint64_t, 2> & sink) {
        sink.add({i, j}, image(i, j));
      });
}

void add_moments(const Exec& exec, const facet::Histogram<double, 3>& moments,
                 const facet::Box<3>& box, const View<double***>& density,
                 const View<facet::Float16***>& speed) {
  moments.fill(
      exec, box, KOKKOS_LAMBDA(Index k, Index j, Index i, facet::Sink<double, 3> & sink) {
        const double mass = density(k, j, i);
        if (mass > 0) sink.add({mass, speed(k, j, i), k}, mass, speed(k, j, i), 1);
      });
}

void add_complex(const Exec& exec, const facet::Histogram<Complex, 1>& amplitudes,
                 const facet::Box<4>& box, const View<Complex****>& field) {
  amplitudes.fill(
      exec, box, KOKKOS_LAMBDA(Index b, Index k, Index j, Index i, facet::Sink<Complex, 1> & sink) {
        sink.add({Kokkos::abs(field(b, k, j, i))}, field(b, k, j, i));
      });
}

void add_twice(const Exec& exec, const facet::Histogram<facet::Reproducible, 1>& sums,
               const View<double*>& x, const View<float*>& weight) {
  sums.fill(
      exec, x.extent_int(0), KOKKOS_LAMBDA(Index i, facet::Sink<facet::Reproducible, 1> & sink) {
        sink.add({x(i)}, weight(i));
        sink.add({-x(i)}, weight(i));
      });
}

/// A functor in place of a lambda, with a rank that is known only at run time.
struct AddPoints {
  Kokkos::View<double**, Kokkos::LayoutRight, Memory> points;

  KOKKOS_FUNCTION void operator()(Index i, facet::Sink<double, facet::dynamic_rank>& sink) const {
    sink.add({&points(i, 0), points.extent_int(1)});
  }
};

void add_points(const Exec& exec, const facet::Histogram<double, facet::dynamic_rank>& sums,
                const AddPoints& body) {
  sums.fill(exec, body.points.extent_int(0), body);
}

/// A GPU's compiler must also accept a fill that runs on the host.
void count_on_host(const facet::Histogram<std::int64_t, 1, Kokkos::HostSpace>& counts,
                   const Kokkos::View<int*, Kokkos::HostSpace>& x) {
  counts.fill(
      Kokkos::DefaultHostExecutionSpace(), x.extent_int(0),
      KOKKOS_LAMBDA(Index i, facet::Sink<std::int64_t, 1> & sink) { sink.add({x(i)}); });
}

}  // namespace portability
