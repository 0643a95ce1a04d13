#pragma once

#include <facet/core/limits.hpp>
#include <facet/histogram/detail/accumulators.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace facet::detail {

KOKKOS_FORCEINLINE_FUNCTION double square(double weight) { return weight * weight; }

KOKKOS_FORCEINLINE_FUNCTION std::int64_t square(std::int64_t weight) {
  const auto bits = static_cast<std::uint64_t>(weight);
  return static_cast<std::int64_t>(bits * bits);
}

/// The counters of samples that are in no cell. The first two follow the last cell in numbering.
enum Tally : std::uint8_t { dropped_tally, nan_tally, malformed_tally, tally_count };

/// Each weight may be complex.
inline constexpr int most_weight_channels = 2 * limits::weights;

/// Where the sums of a histogram, or a thread's copy of them, are.
///
/// A *channel* is one real sum per cell: a weight, or a component of a complex one. The channels of
/// the squares follow those of the weights. Each weight has a contiguous array of cells. An exact
/// one has such an array for each digit, so that the few digits in use stay in cache.
struct Sums {
  void* words = nullptr;
  std::int64_t* tallies = nullptr;
  std::uint32_t cells = 0;
  std::uint8_t weights = 1;
  std::uint8_t components = 1;  ///< 2 for complex sums
  std::uint8_t digits = 1;      ///< as the accumulator has them
  bool squares = false;
  AccumulatorId accumulator{};

  [[nodiscard]] KOKKOS_FUNCTION int weight_channels() const { return weights * components; }
  [[nodiscard]] KOKKOS_FUNCTION int channels() const {
    return weight_channels() * (squares ? 2 : 1);
  }
  [[nodiscard]] KOKKOS_FUNCTION int words_per_cell() const { return channels() * digits; }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t size() const {
    return std::uint64_t{cells} * static_cast<std::uint64_t>(words_per_cell());
  }

  /// The word of a channel in a cell; for an exact sum, that of its lowest digit.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t word(int channel, std::uint32_t cell) const {
    const int component = channel & (components - 1);
    return std::uint64_t{cells} * static_cast<std::uint32_t>((channel - component) * digits) +
           (cell * components + static_cast<std::uint32_t>(component));
  }

  template <Accumulator A>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION typename A::Word* words_of() const {
    return static_cast<typename A::Word*>(words);
  }

  /// What a channel of a cell reads as.
  template <Accumulator A>
  [[nodiscard]] KOKKOS_FUNCTION auto read(int channel, std::uint32_t cell) const {
    return A::read(words_of<A>() + word(channel, cell), cells);
  }
};

}  // namespace facet::detail
