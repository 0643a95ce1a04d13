// The templates that make, read, store and reduce histograms.

#include <facet/histogram.hpp>
#include <facet/io.hpp>
#include <facet/mpi.hpp>
#include <facet/ops.hpp>

#include <cstdint>
#include <iostream>
#include <vector>

#include "common.hpp"

namespace portability {

void make_axes(const Exec& exec, const View<double*>& x) {
  use(facet::Axis::from_edges({0, 1, 3}).edges<std::int64_t>(), facet::Axis::from_edges(x).edge(0),
      facet::Axis::from_edges(exec, x), facet::choose_axis(exec, x, facet::BinRule::fd),
      facet::mpi::choose_axis(exec, MPI_COMM_WORLD, x, 8), facet::histogram_bin_edges(exec, x));
}

void call_once(const Exec& exec, const View<float*>& x, const View<double**>& points,
               const View<Complex*>& weights, const View<double*>& line,
               const View<double**>& plane) {
  const std::vector<facet::Bins> bins{8, 8};
  use(facet::histogram(exec, x, 8, weights), facet::histogram2d(exec, x, x, 8, 8),
      facet::histogramdd(exec, points, {8, 8}), facet::histogramdd(exec, points, bins, x));
  facet::histogram_into(exec, line, x, 8);
  facet::histogram2d_into(exec, plane, x, x, 8, 8, x);
  facet::histogramdd_into(exec, plane, points, bins);
}

void find_indices(const Exec& exec, const View<int*>& values, const View<double*>& x,
                  const View<std::int64_t*>& output) {
  use(facet::bincount(exec, values), facet::bincount(exec, values, x),
      facet::digitize(exec, x, {0.0, 1.0}));
  facet::bincount_into(exec, output, values);
  facet::digitize_into(exec, output, values, x, facet::Side::right);
}

template <class Sum, int Rank>
void use_any_sum(const Exec& exec, const std::vector<facet::Axis>& axes, const View<int*>& x) {
  using Histogram = facet::Histogram<Sum, Rank>;
  const Histogram sums(exec, "sums", axes);
  sums.reserve(exec, 1);
  sums.fill(exec, x, facet::Column<Memory>(x), facet::ones);
  sums.merge(exec, sums.empty_like(exec));
  use(sums.to_host(exec).template copy_to<Memory>(exec), sums.project(exec, {0}),
      sums.project(exec, std::vector{0}), sums.rebin(exec, 0, 2), sums.tallies(exec),
      sums.template values_as<typename Histogram::Value>(exec));
  sums.reset(exec);

  facet::io::write_uhi(exec, "sums.json", sums);
  facet::io::write_uhi(exec, std::cout, sums);
  use(facet::io::read_uhi<Histogram>(exec, "sums.json"), facet::io::plot(exec, sums),
      facet::AnyHistogram(exec, sums).to_host<Sum>());
  facet::mpi::allreduce(exec, MPI_COMM_WORLD, sums);
}

void use_each_sum(const Exec& exec, const std::vector<facet::Axis>& axes, const View<int*>& x) {
  use_any_sum<std::int64_t, 1>(exec, axes, x);
  use_any_sum<std::uint64_t, facet::dynamic_rank>(exec, axes, x);
  use_any_sum<double, 2>(exec, axes, x);
  use_any_sum<Complex, 1>(exec, axes, x);
  use_any_sum<facet::Reproducible, 1>(exec, axes, x);
}

void read_sums(const Exec& exec, const facet::Histogram<double, 2>& plane,
               const facet::Histogram<facet::Reproducible, 1>& line) {
  use(plane.values(), plane.values_with_flow(), plane.squares(), plane.squares_with_flow(),
      line.rounded(exec), facet::density(exec, plane), facet::cumulative(exec, plane),
      facet::quantiles(exec, line, {0.5}));
}

void fill_from_arrays(const Exec& exec, const facet::Histogram<double, 2>& typed,
                      const facet::Array& array, const View<int*>& x) {
  typed.fill(exec, array, x, facet::ones);
  typed.fill(exec, std::vector{array, array});
  facet::AnyHistogram(exec, typed).fill(array, std::vector{array}, facet::ones);
}

void reduce_over_ranks(const Exec& exec, const facet::Histogram<double, 2>& local,
                       const facet::AnyHistogram& total) {
  facet::mpi::allreduce(exec, MPI_COMM_WORLD, local, total);
  facet::mpi::reduce(exec, MPI_COMM_WORLD, 0, local, total);
  facet::mpi::iallreduce(exec, MPI_COMM_WORLD, local, total).wait();
  facet::mpi::ireduce(exec, MPI_COMM_WORLD, 0, local, total).wait();
}

}  // namespace portability
