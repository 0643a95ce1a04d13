// Two beams of electrons stream through each other, over a fixed background of ions. A small wave
// feeds on them and grows, until it rolls them up into vortices in phase space.
//
//   [mpiexec -n RANKS] two_stream [PARTICLES] [DECK.jsonc] [-o PICTURE.svg] [-o HISTOGRAM.json]
//
// This is a periodic, one-dimensional, electrostatic particle-in-cell code. Time is in units of
// the inverse plasma frequency, and velocity in units of the beams' speed.

#include <facet/device.hpp>
#include <facet/histogram.hpp>
#include <facet/io.hpp>
#ifdef FACET_HAS_MPI
#include <facet/mpi.hpp>
#endif

#include <Kokkos_Core.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <functional>
#include <numbers>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "deck.hpp"

namespace {

constexpr double pi = std::numbers::pi;
constexpr double wavenumber = 0.6124;  // The wave that grows fastest has the root of 3/8.
constexpr double length = 2 * (2 * pi / wavenumber);
constexpr double thermal_speed = 0.15;
constexpr double time_step = 0.1;
constexpr int steps = 210;
constexpr int cells = 256;

/// The processes that share the particles.
struct Ranks {
#ifdef FACET_HAS_MPI
  Ranks() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
  }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() { MPI_Finalize(); }

  static facet::Device device() { return facet::mpi::select_device(MPI_COMM_WORLD, {"fp64"}); }
  static void together(const std::function<void()>& job) {
    facet::mpi::collectively(MPI_COMM_WORLD, job);
  }
  static void sum(const facet::Instance& exec, const facet::mpi::Parts& histograms) {
    facet::mpi::allreduce(exec, MPI_COMM_WORLD, histograms);
  }
#else
  static facet::Device device() { return facet::select_device({"fp64"}); }
  static void together(const std::function<void()>& job) { job(); }
  static void sum(const facet::Instance& /*exec*/, const auto& /*histogram*/) {}
#endif

  int own = 0;
  int count = 1;
};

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
  /// counts, so the whole run is the same on any number of threads and ranks. Returns the field's
  /// energy.
  double solve_field() const {
    electrons.reset(exec);
    electrons.fill(exec, position);
    Ranks::sum(exec, electrons);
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

  /// From a lambda, with no array of energies; and with the same bits however the work is shared.
  [[nodiscard]] double kinetic_energy() const {
    using Total = facet::Histogram<facet::Reproducible, 1, Memory>;
    const Total energy(exec, "kinetic energy", {facet::Axis::uniform(1, 0, 1)});
    const Array v = velocity;
    energy.fill(
        exec, count, KOKKOS_LAMBDA(std::int64_t i, typename Total::Sink& sink) {
          sink.add({0}, v(i) * v(i) / 2);
        });
    Ranks::sum(exec, energy);
    return energy.rounded(exec).to_host(exec).values()(0) / static_cast<double>(total);
  }
};

struct Settings {
  std::int64_t particles = 3'000'000;
  std::string deck = DEFAULT_DECK;
  std::string picture, histogram;  ///< of the deck's first
};

Settings read_settings(const std::vector<std::string_view>& words) {
  Settings settings;
  constexpr const char* usage =
      "the arguments are [PARTICLES, from 10000 up] [DECK.jsonc] [-o PICTURE.svg] "
      "[-o HISTOGRAM.json]";
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "-o" && i + 1 < words.size()) {
      const std::string_view output = words[++i];
      if (!output.ends_with(".svg") && !output.ends_with(".json")) throw facet::ValueError(usage);
      (output.ends_with(".svg") ? settings.picture : settings.histogram) = output;
    } else if (word.ends_with(".jsonc") || word.ends_with(".json")) {
      settings.deck = word;
    } else {
      const auto [end, error] =
          std::from_chars(word.data(), word.data() + word.size(), settings.particles);
      if (error != std::errc{} || *end != '\0' || settings.particles < 10'000)
        throw facet::ValueError(usage);
    }
  }
  for (const std::string& output : {settings.picture, settings.histogram}) {
    std::error_code absent;
    if (!std::filesystem::equivalent(output, settings.deck, absent)) continue;
    throw facet::ValueError("-o " + output + " would overwrite the deck; give it another name");
  }
  return settings;
}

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

template <class Exec, class Diagnostics>
void show(const Exec& exec, const Diagnostics& diagnostics, const Settings& settings) {
  for (const auto& [histogram, quantity] : diagnostics) {
    facet::io::Plot plot = facet::io::plot(exec, histogram);
    plot.quantity = quantity;
    std::printf("\n%s", draw_text(plot, facet::io::terminal_of(stdout)).c_str());
    if (&histogram != &diagnostics[0].histogram) continue;
    if (!settings.picture.empty()) facet::io::write_file(settings.picture, draw_svg(plot));
    if (!settings.histogram.empty()) facet::io::write_uhi(exec, settings.histogram, histogram);
  }
}

template <class Exec>
void simulate(const Exec& exec, const Ranks& ranks, const Settings& settings) {
  const std::int64_t particles = settings.particles;
  const auto first_of = [&](int rank) { return particles * rank / ranks.count; };
  const Plasma<Exec> plasma{exec, first_of(ranks.own),
                            first_of(ranks.own + 1) - first_of(ranks.own), particles};

  facet::Graph graph;
  graph.input("x");
  graph.input("v");
  graph.define("length", length);
  graph.define("mass", 1 / static_cast<double>(particles));
  std::vector<Diagnostic<typename Exec::memory_space>> diagnostics;
  Ranks::together([&] { diagnostics = read_deck(exec, settings.deck, graph); });
  facet::Context context;
  facet::Executor recorder(context, graph, {.instance = exec});
  const std::vector<facet::Value> state{facet::Array(exec, plasma.position),
                                        facet::Array(exec, plasma.velocity)};

  plasma.launch_beams();
  std::vector<double> field_energy{plasma.solve_field()};
  const double first_energy = plasma.kinetic_energy() + field_energy.back();
  double seconds = 0;
  for (int step = 0; step < steps; ++step) {
    plasma.push();
    field_energy.push_back(plasma.solve_field());
    const Kokkos::Timer timer;
    for (const auto& diagnostic : diagnostics) diagnostic.histogram.reset(exec);
    recorder.run(state).wait();  // It waits only for the timer.
    seconds += timer.seconds();
  }
  const double last_energy = plasma.kinetic_energy() + field_energy.back();
  for (const auto& diagnostic : diagnostics) Ranks::sum(exec, diagnostic.histogram);
  if (ranks.own != 0) return;

  show(exec, diagnostics, settings);
  std::printf("\nThe wave grew at a rate of %.3f; theory for cold beams gives 0.354.\n",
              growth_rate(field_energy));
  std::printf("The total energy changed by %.3f%%.\n", 100 * (last_energy / first_energy - 1));
  std::printf("The histograms were filled at %.0f million samples a second.\n",
              1e-6 * steps * static_cast<double>(particles * std::ssize(diagnostics)) / seconds);
}

}  // namespace

int main(int argc, char** argv) {
  const Ranks ranks;
  try {
    const Settings settings = read_settings({argv + 1, argv + argc});
    const facet::Device device = Ranks::device();
    const Kokkos::ScopeGuard kokkos(facet::initialization_settings(device));
    if (ranks.own == 0) {
      std::printf("%d steps of %s particles on %d x %s (%s)\n", steps,
                  std::to_string(settings.particles).c_str(), ranks.count, device.model.c_str(),
                  device.backend.c_str());
    }
    facet::visit(device, [&](const auto& exec) { simulate(exec, ranks, settings); });
  } catch (const std::exception& error) {
    if (ranks.own == 0) (void)std::fprintf(stderr, "two_stream: %s\n", error.what());
    return 1;
  }
}
