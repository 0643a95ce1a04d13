#pragma once

#include <facet/histogram/detail/exact_sum.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

namespace facet::detail {

/// How a kernel adds. A histogram has one of the last three, and `count` is the shortcut for
/// filling integer sums without weights.
enum class Arithmetic : std::uint8_t { count, integer, real, exact };

/// What a weight is converted to.
template <Arithmetic A>
using Weight =
    std::conditional_t<A == Arithmetic::real || A == Arithmetic::exact, double, std::int64_t>;

/// What the sums are stored as.
template <Arithmetic A>
using Word = std::conditional_t<A == Arithmetic::real, double, std::int64_t>;

KOKKOS_FORCEINLINE_FUNCTION double square(double weight) { return weight * weight; }

KOKKOS_FORCEINLINE_FUNCTION std::int64_t square(std::int64_t weight) {
  const auto bits = static_cast<std::uint64_t>(weight);
  return static_cast<std::int64_t>(bits * bits);
}

/// The counters of samples that are in no cell. The first two follow the last cell in numbering.
enum Tally : std::uint8_t { dropped_tally, nan_tally, malformed_tally, tally_count };

/// Where the sums of a histogram, or a thread's copy of them, are.
///
/// A *lane* is one real sum per cell: a weight, or a part of a complex one. The lanes of the
/// squares follow those of the weights. Each weight has a contiguous array of cells, and an exact
/// one has such an array per digit, so that the few digits in use stay in cache.
struct Sums {
  void* words = nullptr;
  std::int64_t* tallies = nullptr;
  std::uint32_t cells = 0;
  std::uint8_t weights = 1;
  std::uint8_t parts = 1;  ///< 2 for complex sums
  bool squares = false;
  Arithmetic arithmetic = Arithmetic::integer;

  [[nodiscard]] KOKKOS_FUNCTION int weight_lanes() const { return weights * parts; }
  [[nodiscard]] KOKKOS_FUNCTION int lanes() const { return weight_lanes() * (squares ? 2 : 1); }

  [[nodiscard]] KOKKOS_FUNCTION int digits() const {
    return arithmetic == Arithmetic::exact ? exact_digits : 1;
  }

  [[nodiscard]] KOKKOS_FUNCTION int words_per_cell() const { return lanes() * digits(); }

  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t size() const {
    return std::uint64_t{cells} * static_cast<std::uint64_t>(words_per_cell());
  }

  /// The word of a lane in a cell; for an exact sum, that of its lowest digit.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t word(int lane, std::uint32_t cell) const {
    const int part = lane & (parts - 1);
    return std::uint64_t{cells} * static_cast<std::uint32_t>((lane - part) * digits()) +
           (cell * parts + static_cast<std::uint32_t>(part));
  }
};

/// Calls `body(std::integral_constant<Arithmetic, arithmetic>{})`.
template <class Body>
void visit_arithmetic(Arithmetic arithmetic, const Body& body) {
  using enum Arithmetic;
  switch (arithmetic) {
    case count:
      return body(std::integral_constant<Arithmetic, count>{});
    case integer:
      return body(std::integral_constant<Arithmetic, integer>{});
    case real:
      return body(std::integral_constant<Arithmetic, real>{});
    case exact:
      return body(std::integral_constant<Arithmetic, exact>{});
  }
}

}  // namespace facet::detail
