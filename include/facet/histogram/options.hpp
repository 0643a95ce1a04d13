#pragma once

#include <facet/core/element_type.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace facet {

/// The `Rank` of a histogram whose number of axes is known only at run time.
inline constexpr int dynamic_rank = 0;

/// The `Sum` of a histogram whose real sums are stored without rounding, in 288 bytes each. They
/// read as the same doubles for any thread count, device, and order of samples or merges.
struct Reproducible {};

/// A type that a histogram can sum in. Integer sums wrap around as NumPy's do.
template <class T>
concept Summable = (std::integral<T> && sizeof(T) == 8) || std::same_as<T, double> ||
                   std::same_as<T, Kokkos::complex<double>> || std::same_as<T, Reproducible>;

/// A type that sums can be converted to.
template <class T>
concept ResultElement =
    Element<T> && ((std::integral<T> && sizeof(T) == 8) || std::floating_point<T> ||
                   detail::is_complex<std::remove_cv_t<T>>);

/// `Result` is a `ResultElement` that loses no more than precision of a `Sum`.
template <class Result, class Sum>
concept ResultOf = ResultElement<Result> && (std::integral<Sum> || !std::integral<Result>) &&
                   (!detail::is_complex<Sum> || detail::is_complex<Result>);

/// Where a fill adds its samples. All strategies give the same counts; docs/design.md says when
/// each is chosen.
enum class Strategy : std::uint8_t {
  automatic,
  serial,         ///< One host thread adds straight into the result.
  thread_copies,  ///< Each host thread has a privatized copy of the cells, in the workspace.
  team_copies,    ///< Each team has a privatized copy of the cells, in scratch memory.
  team_cache,     ///< Each team caches the cells that it meets first, in scratch memory.
  partition,      ///< Teams first sort the samples by cell. It only counts, and from columns.
  atomic          ///< Every thread adds atomically into the result.
};

struct HistogramOptions {
  /// The number of weights of a sample, each with sums of its own; up to `limits::weights`.
  int weights = 1;

  /// Also sums the square of each weight; for a complex one, of each of its parts.
  bool squares = false;

  /// A fill's workspace stays within the larger of this many bytes and the size of the sums.
  std::size_t workspace_limit = std::size_t{256} << 20U;

  /// Forces a strategy, for tests and tuning. A fill throws `ValueError` if its device lacks it.
  Strategy strategy = Strategy::automatic;
};

/// The samples that are in no cell.
struct Tallies {
  std::int64_t dropped = 0;  ///< out of range on an axis that drops them
  std::int64_t nan = 0;      ///< NaN on any axis

  friend bool operator==(const Tallies&, const Tallies&) = default;
};

}  // namespace facet
