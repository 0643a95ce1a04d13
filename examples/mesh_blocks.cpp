// The phase diagram of a gas on mesh blocks: its mass and volume by density and temperature, summed
// over ranks. Rank 0 checks each output against a serial loop. docs/migrating.md explains it.
//
//   [mpiexec -n RANKS] mesh_blocks

#include <facet/histogram.hpp>
#include <facet/mpi.hpp>

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;
using Phase = facet::Histogram<double, 2>;
using Field = Kokkos::View<double****, Kokkos::LayoutRight>;  // block, k, j, i

constexpr int all_blocks = 6;
constexpr int first = 2;          // of the interior cells, in each direction
constexpr int last = first + 16;  // one past them
constexpr int width = last + first;

struct Mesh {
  Field density;
  Field temperature;
  Kokkos::View<double*> cell_volume;
};

// The blocks from `begin` to `end`. All values are short binary fractions, so sums are exact.
Mesh make_mesh(int begin, int end, int step) {
  const Mesh mesh{Field("density", end - begin, width, width, width),
                  Field("temperature", end - begin, width, width, width),
                  Kokkos::View<double*>("cell volume", end - begin)};
  const auto density = Kokkos::create_mirror_view(mesh.density);
  const auto temperature = Kokkos::create_mirror_view(mesh.temperature);
  const auto volume = Kokkos::create_mirror_view(mesh.cell_volume);
  for (int b = 0; b < end - begin; ++b) {
    volume(b) = (begin + b) % 2 == 0 ? 1.0 : 0.125;
    for (std::size_t n = 0; n < width * width * width; ++n) {
      const std::size_t noise = n * n + 7919 * static_cast<std::size_t>(begin + b + step);
      (&density(b, 0, 0, 0))[n] = static_cast<double>(noise % 1009) / 8;
      (&temperature(b, 0, 0, 0))[n] = static_cast<double>(noise % 97) / 4;
    }
  }
  Kokkos::deep_copy(mesh.density, density);
  Kokkos::deep_copy(mesh.temperature, temperature);
  Kokkos::deep_copy(mesh.cell_volume, volume);
  return mesh;
}

template <class Space>
void add_cells(const Space& exec, const Phase& phase, const Mesh& mesh) {
  const facet::Box<4> interior{{0, first, first, first},
                               {mesh.density.extent_int(0), last, last, last}};
  phase.fill(
      exec, interior, KOKKOS_LAMBDA(int b, int k, int j, int i, Phase::Sink& sink) {
        const double density = mesh.density(b, k, j, i);
        const double volume = mesh.cell_volume(b);
        sink.add({density, mesh.temperature(b, k, j, i)}, density * volume, volume);
      });
}

int nearest_bin(const std::vector<double>& edges, double x) {
  const auto above = std::upper_bound(edges.begin() + 1, edges.end() - 1, x);
  return static_cast<int>(above - edges.begin()) - 1;
}

// Takes each cell of the whole mesh out of a copy of the sums, which must leave zeros.
bool matches_serial_loop(const Exec& exec, const Phase& phase, const Mesh& mesh) {
  const auto on_host = [](auto view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  const auto density = on_host(mesh.density);
  const auto temperature = on_host(mesh.temperature);
  const auto cell_volume = on_host(mesh.cell_volume);
  const auto copy = phase.to_host(exec);
  const auto mass = copy.values(0);
  const auto volume = copy.values(1);
  const auto x_edges = phase.axis(0).edges();
  const auto y_edges = phase.axis(1).edges();
  constexpr int side = last - first;
  auto dropped = phase.tallies(exec).dropped;
  for (int n = 0; n < all_blocks * side * side * side; ++n) {
    const int b = n / (side * side * side);
    const int k = first + n / (side * side) % side;
    const int j = first + n / side % side, i = first + n % side;
    const double x = density(b, k, j, i), y = temperature(b, k, j, i);
    if (y < y_edges.front() || y > y_edges.back()) {
      --dropped;
    } else {
      mass(nearest_bin(x_edges, x), nearest_bin(y_edges, y)) -= x * cell_volume(b);
      volume(nearest_bin(x_edges, x), nearest_bin(y_edges, y)) -= cell_volume(b);
    }
  }
  const auto is_empty = [](auto v) {
    return std::all_of(v.data(), v.data() + v.size(), [](double s) { return s == 0; });
  };
  return dropped == 0 && is_empty(mass) && is_empty(volume);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool right = true;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const Exec exec;
    const Phase phase(exec, "phase",
                      {facet::Axis::log(24, 0.25, 64.0, {.outside = facet::Outside::clamp}),
                       facet::Axis::from_edges({1.0, 2.0, 5.0, 10.0, 20.0})},
                      {.weights = 2});
    for (int step = 0; step < 3; ++step) {
      const Mesh mesh = make_mesh(all_blocks * rank / ranks, all_blocks * (rank + 1) / ranks, step);
      phase.reset(exec);
      add_cells(exec, phase, mesh);
      facet::mpi::reduce(exec, MPI_COMM_WORLD, 0, phase);
      if (rank == 0) right &= matches_serial_loop(exec, phase, make_mesh(0, all_blocks, step));
    }
  }
  if (rank == 0) std::puts(right ? "the sums match a serial loop" : "the sums are wrong");
  MPI_Finalize();
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
