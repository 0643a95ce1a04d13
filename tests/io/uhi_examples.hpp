#pragma once

#include <facet/histogram/histogram.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace facet::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// One axis of each sort that a file has to hold.
inline std::vector<Axis> unusual_axes() {
  constexpr std::int64_t big = std::int64_t{1} << 62;
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  using Complex = Kokkos::complex<double>;
  return {Axis::uniform(3, -0.1, 0.7, {Outside::flow, false, "a \"b\" \\ NaN µ\n"}),
          Axis::uniform(2, -1.7e308, 1.7e308),
          Axis::log(4, 1e-3, 2, {Outside::clamp}),
          Axis::from_edges({-infinity, -0.0, 5e-324, infinity}),
          Axis::from_edges({-infinity, -infinity, 0.5, 0.5, infinity, infinity}),
          Axis::from_edges<std::int64_t>({-big - 1, 0, big + 1}),
          Axis::from_edges<std::int64_t>({0, big + 1023, big + 1025}),
          Axis::from_edges<std::uint64_t>({0, most - 2, most - 1, most}),
          Axis::from_edges<Complex>({{-1, 0}, {0, -infinity}, {0, 0.1}, {1, 0}})};
}

/// Adds seeded samples one by one, so that every run adds in one order. Weights are of any size.
template <class Exec, class Sum, int Rank, class Memory>
void fill_seeded(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram, unsigned seed) {
  using Weight = typename Histogram<Sum, Rank, Memory>::Value;
  constexpr int count = 40;
  std::mt19937_64 random(seed);
  const auto real = [&] {
    const auto significand = static_cast<double>(static_cast<std::int64_t>(random()));
    return std::ldexp(significand, static_cast<int>(random() % 400) - 200);
  };
  const Kokkos::View<double**, Memory> points("points", count, histogram.rank());
  const Kokkos::View<Weight**, Memory> weights("weights", count, histogram.options().weights);
  const auto host_points = Kokkos::create_mirror_view(points);
  const auto host_weights = Kokkos::create_mirror_view(weights);
  for (int i = 0; i < count; ++i) {
    for (int d = 0; d < histogram.rank(); ++d) {
      host_points(i, d) = i == 7 ? std::nan("") : static_cast<double>(random() % 100) / 40 - 1;
    }
    for (int k = 0; k < histogram.options().weights; ++k) {
      if constexpr (std::integral<Weight>) {
        host_weights(i, k) = static_cast<Weight>(random());
      } else if constexpr (std::same_as<Weight, double>) {
        host_weights(i, k) = real();
      } else {
        host_weights(i, k) = Weight{real(), real()};
      }
    }
  }
  Kokkos::deep_copy(points, host_points);
  Kokkos::deep_copy(weights, host_weights);
  for (int i = 0; i < count; ++i) {
    histogram.fill(exec, Kokkos::subview(points, std::pair(i, i + 1), Kokkos::ALL),
                   Kokkos::subview(weights, std::pair(i, i + 1), Kokkos::ALL));
  }
  exec.fence();
}

}  // namespace facet::test
