#include <facet/device.hpp>
#include <facet/histogram.hpp>
#ifdef WITH_IO
#include <facet/io.hpp>
#endif

#ifdef FACET_HAS_MPI
#include <facet/mpi.hpp>
#endif

#include <Kokkos_Core.hpp>
#include <cstdint>

template <class Exec>
bool diagnose(const Exec& exec) {
  using Memory = typename Exec::memory_space;
  const Kokkos::View<double*, Memory> energy("energy", 100);
  const Kokkos::View<double*, Memory> pitch("pitch", 100);
  const Kokkos::View<double*, Memory> mass("mass", 100);
  Kokkos::deep_copy(energy, 2.0);
  Kokkos::deep_copy(mass, 0.5);

  auto spectrum = facet::histogram(exec, energy, facet::Axis::uniform(256, 0.0, 10.0));
  auto weighted = facet::histogram(exec, energy, facet::Axis::from_edges({0.0, 1.0, 3.0}), mass);

  using PhaseSpace = facet::Histogram<double, 2, Memory>;
  PhaseSpace phase(exec, "phase space",
                   {facet::Axis::log(64, 1e-3, 1e3), facet::Axis::uniform(32, -1.0, 1.0)});
  phase.fill(
      exec, energy.size(), KOKKOS_LAMBDA(std::int64_t i, typename PhaseSpace::Sink& sink) {
        if (mass(i) > 0) sink.add({energy(i), pitch(i)}, mass(i));
      });
  auto total = phase.empty_like(exec);
#ifdef FACET_HAS_MPI
  facet::mpi::allreduce(exec, MPI_COMM_WORLD, phase, total);
#else
  total.merge(exec, phase);
#endif

#ifdef WITH_IO
  facet::io::write_npy(exec, "energy.npy", energy);
  facet::io::write_uhi(exec, "phase.json", total);
  total = facet::io::read_uhi<PhaseSpace>(exec, "phase.json");
#endif

  return spectrum.to_host(exec).values()(51) == 100 && weighted.to_host(exec).values()(1) == 50 &&
         total.to_host(exec).values()(35, 16) == 50;
}

int run(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const facet::Device device = facet::select_device({"fp64"}, /*excluded=*/{"emulated"});
  return facet::visit(device, [](auto exec) { return diagnose(exec); }) ? 0 : 1;
}

int main(int argc, char** argv) {
#ifdef FACET_HAS_MPI
  MPI_Init(&argc, &argv);
  const int status = run(argc, argv);
  MPI_Finalize();
  return status;
#else
  return run(argc, argv);
#endif
}
