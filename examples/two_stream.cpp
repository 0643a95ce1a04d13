// Two beams of electrons stream through each other, over a fixed background of ions. A small wave
// feeds on them and grows, until it rolls them up into vortices in phase space.
//
//   two_stream [PARTICLES] [PICTURE.svg]
//
// This is a periodic, one-dimensional, electrostatic particle-in-cell code. Time is in units of
// the inverse plasma frequency, and velocity in units of the beams' speed.

#include <facet/device.hpp>
#include <facet/histogram.hpp>
#include <facet/io.hpp>

#include <Kokkos_Core.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr double pi = std::numbers::pi;
constexpr double wavenumber = 0.6124;  // The wave that grows fastest has the root of 3/8.
constexpr double length = 2 * (2 * pi / wavenumber);
constexpr double thermal_speed = 0.15;
constexpr double time_step = 0.1;
constexpr int steps = 210;
constexpr int cells = 256;

/// A number in (0, 1) that looks random, but follows from `key` alone.
KOKKOS_INLINE_FUNCTION double scrambled(std::uint64_t key) {
  for (int round = 0; round < 3; ++round) key = ((key ^ key >> 31U) + 1) * 0x9e3779b97f4a7c15U;
  return (static_cast<double>(key >> 12U) + 0.5) * 0x1p-52;
}

KOKKOS_INLINE_FUNCTION double wrapped(double x) { return x - length * Kokkos::floor(x / length); }

/// The particles numbered `first` to `first + count`, out of `total`, and the field that they feel.
template <class Exec>
struct Plasma {
  using Memory = typename Exec::memory_space;
  using Array = Kokkos::View<double*, Memory>;

  Exec exec;
  std::int64_t first, count, total;
  Array position{Kokkos::view_alloc(exec, "position"), static_cast<std::size_t>(count)};
  Array velocity{Kokkos::view_alloc(exec, "velocity"), static_cast<std::size_t>(count)};
  Array field{Kokkos::view_alloc(exec, "field"), cells + 1};  // at the cells' edges
  facet::Histogram<std::int64_t, 1, Memory> electrons{
      exec, "electrons", {facet::Axis::uniform(cells, 0, length, {facet::Outside::clamp})}};

  /// A particle's start depends on its number alone, however the particles are shared out.
  void launch_beams() const {
    const Array x = position;
    const Array v = velocity;
    const std::int64_t offset = first;
    const double spacing = length / static_cast<double>(total);
    Kokkos::parallel_for(
        "launch", Kokkos::RangePolicy<Exec>(exec, 0, count), KOKKOS_LAMBDA(std::int64_t i) {
          const std::int64_t number = offset + i;
          const double even = (static_cast<double>(number) + 0.5) * spacing;
          const double normal = Kokkos::sqrt(-2 * Kokkos::log(scrambled(2 * number))) *
                                Kokkos::cos(2 * pi * scrambled(2 * number + 1));
          x(i) = wrapped(even - 0.005 * Kokkos::sin(wavenumber * even));
          v(i) = (number % 2 == 0 ? 1 : -1) + thermal_speed * normal;
        });
  }

  /// By Gauss's law, the field at an edge is the charge to its left. The charge is a histogram of
  /// counts, so the whole run is the same on any number of threads. Returns the field's energy.
  double solve_field() const {
    electrons.reset(exec);
    electrons.fill(exec, position);
    const auto to_the_left = facet::cumulative(exec, electrons);

    const auto host = Kokkos::create_mirror_view(field);
    double mean = 0;
    for (int edge = 1; edge <= cells; ++edge) {
      const double share = static_cast<double>(to_the_left(edge - 1)) / static_cast<double>(total);
      host(edge) = length * (static_cast<double>(edge) / cells - share);
      mean += host(edge) / cells;
    }
    double energy = 0;
    for (int edge = 1; edge <= cells; ++edge) {
      host(edge) -= mean;
      energy += host(edge) * host(edge) / (2 * cells);
    }
    host(0) = host(cells);
    Kokkos::deep_copy(exec, field, host);
    exec.fence();
    return energy;
  }

  /// One leapfrog step.
  void push() const {
    const Array x = position;
    const Array v = velocity;
    const Array e = field;
    Kokkos::parallel_for(
        "push", Kokkos::RangePolicy<Exec>(exec, 0, count), KOKKOS_LAMBDA(std::int64_t i) {
          const double place = x(i) * (cells / length);
          const int cell = Kokkos::min(static_cast<int>(place), cells - 1);
          v(i) -= time_step * (e(cell) + (place - cell) * (e(cell + 1) - e(cell)));
          x(i) = wrapped(x(i) + time_step * v(i));
        });
  }
};

/// The histograms are made once. Filling them again allocates nothing and waits for nothing.
template <class Exec>
struct Diagnostics {
  using PhaseSpace = facet::Histogram<std::int64_t, 2, typename Exec::memory_space>;
  using Spectrum = facet::Histogram<double, 1, typename Exec::memory_space>;

  Exec exec;
  PhaseSpace phase_space{exec,
                         "Two-stream instability",
                         {facet::Axis::uniform(128, 0, length, {.label = "position"}),
                          facet::Axis::uniform(96, -2.8, 2.8, {.label = "velocity"})}};
  Spectrum spectrum{
      exec,
      "Energy spectrum",
      {facet::Axis::log(15, 0.01, 10, {facet::Outside::clamp, true, "kinetic energy"})}};

  void record(const Plasma<Exec>& plasma) const {
    // From Views, one per axis.
    phase_space.reset(exec);
    phase_space.fill(exec, plasma.position, plasma.velocity);

    // From a lambda, with no array of energies.
    const auto v = plasma.velocity;
    const double mass = 1 / static_cast<double>(plasma.total);
    spectrum.reset(exec);
    spectrum.fill(
        exec, plasma.count, KOKKOS_LAMBDA(std::int64_t i, typename Spectrum::Sink& sink) {
          const double energy = v(i) * v(i) / 2;
          sink.add({energy}, mass * energy);
        });
  }

  [[nodiscard]] double kinetic_energy() const {
    return facet::cumulative(exec, spectrum)(spectrum.axis().bins() - 1);
  }
};

/// The rate at which the field's amplitude grew, from the noise to well short of saturation.
double growth_rate(const std::vector<double>& field_energy) {
  const auto reaches = [&](double level) {
    std::size_t step = 0;
    while (step + 1 < field_energy.size() && field_energy[step] < level) ++step;
    return step;
  };
  const std::size_t from = reaches(3e-4);
  const std::size_t to = reaches(1e-2);
  return std::log(field_energy[to] / field_energy[from]) / 2 /
         (time_step * static_cast<double>(to - from));
}

template <class Exec>
void simulate(const Exec& exec, std::int64_t particles, const std::string& picture) {
  const Plasma<Exec> plasma{exec, 0, particles, particles};
  const Diagnostics<Exec> diagnostics{exec};
  plasma.launch_beams();
  diagnostics.record(plasma);
  std::vector<double> field_energy{plasma.solve_field()};
  const double first_energy = diagnostics.kinetic_energy() + field_energy.back();

  double seconds = 0;
  for (int step = 0; step < steps; ++step) {
    plasma.push();
    field_energy.push_back(plasma.solve_field());
    const Kokkos::Timer timer;
    diagnostics.record(plasma);
    exec.fence();  // only for the timer
    seconds += timer.seconds();
  }
  const double last_energy = diagnostics.kinetic_energy() + field_energy.back();

  facet::io::Plot phase_space = facet::io::plot(exec, diagnostics.phase_space);
  facet::io::Plot spectrum = facet::io::plot(exec, diagnostics.spectrum);
  phase_space.quantity = "electrons";
  spectrum.quantity = "energy carried";
  const facet::io::Terminal terminal = facet::io::terminal_of(stdout);
  std::printf("\n%s\n%s\n", draw_text(phase_space, terminal).c_str(),
              draw_text(spectrum, terminal).c_str());
  std::printf("The wave grew at a rate of %.3f; theory for cold beams gives 0.354.\n",
              growth_rate(field_energy));
  std::printf("The total energy changed by %.3f%%.\n", 100 * (last_energy / first_energy - 1));
  std::printf("The two histograms were filled at %.0f million samples a second.\n",
              2e-6 * steps * static_cast<double>(particles) / seconds);
  if (!picture.empty()) facet::io::write_file(picture, draw_svg(phase_space));
}

}  // namespace

int main(int argc, char** argv) try {
  std::int64_t particles = 3'000'000;
  std::string picture;
  for (const std::string_view word : std::vector<std::string_view>(argv + 1, argv + argc)) {
    if (word.ends_with(".svg")) {
      picture = word;
      continue;
    }
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), particles);
    if (error != std::errc{} || *end != '\0' || particles < 10'000) {
      throw facet::ValueError("the arguments are [PARTICLES, from 10000 up] [PICTURE.svg]");
    }
  }

  const facet::Device device = facet::select_device({"fp64"}, /*excluded=*/{"emulated"});
  const Kokkos::ScopeGuard kokkos(facet::initialization_settings(device));
  std::printf("%d steps of %s particles on %s (%s)\n", steps, std::to_string(particles).c_str(),
              device.model.c_str(), device.backend.c_str());
  facet::visit(device, [&](const auto& exec) { simulate(exec, particles, picture); });
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "two_stream: %s\n", error.what());
  return 1;
}
