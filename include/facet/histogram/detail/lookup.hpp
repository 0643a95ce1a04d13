#pragma once

#include <facet/exec/backend/intrinsics.hpp>
#include <facet/histogram/detail/exact_search.hpp>
#include <facet/histogram/detail/key_mapping.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

// From a sample to its index along one axis, on any back end.
//
// - A *key* is a float or double that stands for the sample, and lies in the same bin.
// - A *position* counts the edges that are not above a key: 0 is below the range, `bins + 1` is
//   above it, and `bins + 2` stands for NaN.
// - An *index* is a position with the axis's `Outside` policy applied: it is below `extent` for a
//   bin, `extent` for a dropped sample, and `extent + 1` for NaN.
//
// The index is first guessed, without branches. A guess knows when rounding could have put the key
// on the wrong side of an edge, and only then is the key compared with the edges themselves.

namespace facet::detail {

/// All key mappings. Every fill and `digitize` apply them, through `Lookup::mapped_key`.
using KeyMappings = TypeList<ExactSearch>;

/// Numbers the mappings from 1. The number 0 means that an axis has none.
template <class Mapping, class First, class... Rest>
constexpr std::uint8_t mapping_number(TypeList<First, Rest...> /*mappings*/) {
  if constexpr (std::same_as<Mapping, First>) {
    return 1;
  } else {
    return 1 + mapping_number<Mapping>(TypeList<Rest...>{});
  }
}

template <class First, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION double map_key(TypeList<First, Rest...> /*mappings*/, int number,
                                           Exact x, bool complex_sample, const MappedAxis& axis) {
  if constexpr (sizeof...(Rest) > 0) {
    if (number > 1) return map_key(TypeList<Rest...>{}, number - 1, x, complex_sample, axis);
  }
  return First::key(x, complex_sample, axis);
}

/// The result of a guess that is not certain.
inline constexpr std::uint32_t in_doubt = 0xffffffffU;

template <int Size>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t greatest_of(const std::uint32_t (&numbers)[Size]) {
  std::uint32_t most = 0;
  FACET_UNROLL
  for (int i = 0; i < Size; ++i) most = Kokkos::max(most, numbers[i]);
  return most;
}

/// The tables of all the axes of a histogram. They may be copies in scratch memory.
struct Tables {
  const std::uint32_t* buckets = nullptr;
  const double* edges = nullptr;
};

/// A linear function of a key. It is clamped at both ends, and has a value of its own for NaN.
template <class Real>
struct Line {
  Real origin, slope, offset;
  Real least, below;  ///< On a uniform axis, a result under `least` becomes `below`.
  Real most;
  Real nan;              ///< Greater than `most`.
  std::int32_t certain;  ///< A guess is certain if it is positive under this mask.

  template <bool Tabled>
  KOKKOS_FORCEINLINE_FUNCTION Real at(Real x) const {
    FACET_KEEP_ORDER
    const Real y = (x - origin) * slope + offset;
    return at_most(Tabled ? at_least(y, least) : y < least ? below : y, most, nan);
  }
};

KOKKOS_FORCEINLINE_FUNCTION double uniform_edge(double lower, double step, double i) {
  return rounded_product(i, step) + lower;
}

/// One axis, as a kernel sees it.
struct Lookup {
  Line<float> float_line;  ///< Set only if `takes_float`.
  Line<double> double_line;
  double lower, upper;       ///< The range of the keys that are in a bin.
  double step, per_step;     ///< The width of a uniform bin, and its reciprocal.
  double beyond;             ///< The next double after `upper`.
  double nudge;              ///< Added to integers, which would be in doubt if they lay on an edge.
  std::uint64_t first_edge;  ///< Where this axis starts in the `Tables`.
  std::uint32_t first_bucket;
  std::uint32_t bins, extent;
  std::uint32_t first, below, above;  ///< The indices of the first bin and of keys out of range.
  std::uint32_t base, bucket_bits;    ///< See `bits_of` and `bucket_of`.
  std::uint32_t fraction_bits;        ///< The bits after the point, in a fixed-point guess.
  bool include_upper;
  bool takes_float;      ///< A float sample may be its own key, and be guessed in single precision.
  bool tabled;           ///< The guess reads a bucket table. If not, the keys' bins are uniform.
  std::uint8_t mapping;  ///< A `mapping_number`, or 0.
  bool complex;

  /// Whether every sample must become a key through `mapped_key`, and never through `key`.
  KOKKOS_FORCEINLINE_FUNCTION bool maps_keys() const { return mapping != 0; }

  KOKKOS_FORCEINLINE_FUNCTION bool takes_complex() const { return complex; }

  /// Whether `guess<false>` can be given a floating-point sample as it is.
  KOKKOS_FORCEINLINE_FUNCTION bool is_linear() const { return !tabled && !maps_keys(); }

  /// The key of a real sample, unless `maps_keys()`. `whole` says that the sample is an integer.
  KOKKOS_FORCEINLINE_FUNCTION double key(Exact x, bool whole) const {
    if (x.major == upper) return x.minor > 0 ? beyond : x.major;
    return whole ? x.major + nudge : x.major;
  }

  /// The key of any sample, if `maps_keys()`.
  KOKKOS_FUNCTION double mapped_key(Exact x, bool complex_sample, const Tables& tables) const {
    return map_key(KeyMappings{}, mapping, x, complex_sample,
                   {tables.edges + first_edge, bins, include_upper, complex});
  }

  /// The index of a key, or `in_doubt`. `Tabled` must equal `tabled`; it spares loops a branch.
  template <bool Tabled, class Real>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t guess(Real x, const Tables& tables) const {
    if constexpr (Tabled) {
      const std::uint32_t bits = bits_of(x);
      return index_from<true, Real>(tables.buckets[first_bucket + bucket_of(bits)] +
                                    fraction_of(bits));
    } else {
      return index_from<false, Real>(static_cast<std::int32_t>(line<Real>().template at<false>(x)));
    }
  }

  /// The last step of a guess, which turns its fixed-point value into an index or `in_doubt`.
  template <bool Tabled, class Real>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t index_from(std::uint32_t fixed) const {
    const std::uint32_t whole = fixed >> fraction_bits;
    const bool certain = (static_cast<std::int32_t>(fixed) & line<Real>().certain) > 0;
    return (Tabled ? index_of(whole) : whole) | (certain ? 0 : in_doubt);
  }

  /// The index of a key that is in doubt, found by comparing it with the edges.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t decide(double x, const Tables& tables) const {
    return tabled ? search(x, tables) : compare(x);
  }

  /// `decide` for uniform bins. It computes the nearest edge as the host did, and has no branch.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t compare(double x) const {
    FACET_KEEP_ORDER
    const auto last = static_cast<double>(static_cast<std::int32_t>(bins));
    const double place = at_least((x - lower) * per_step + 0.5, 0.0);
    const double nearest = Kokkos::trunc(place < last ? place : last);
    const double edge = nearest < last ? uniform_edge(lower, step, nearest) : end();
    // This is the position less one, which always fits a signed integer.
    const auto bin = static_cast<std::int32_t>(nearest - (x < edge ? 1 : 0));
    const std::uint32_t index = index_of(static_cast<std::uint32_t>(bin) + 1);
    return Kokkos::isnan(x) ? extent + 1 : index;
  }

  /// `decide` for a `tabled` axis: a binary search among the edges of the key's bucket.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t search(double x, const Tables& tables) const {
    if (x < lower) return below;
    if (x == upper && include_upper) return index_of(bins);
    if (!(x < upper)) return x >= upper ? above : extent + 1;
    // The entries of this bucket and the next bound the search.
    const std::uint32_t* entry = tables.buckets + first_bucket + bucket_of(bits_of(x));
    const std::uint32_t from = (Kokkos::max(entry[0] & ~crowded, 1U) - 1) >> fraction_bits;
    const std::uint32_t to = Kokkos::min((entry[1] & ~crowded) >> fraction_bits, bins);
    const double* edges = tables.edges + first_edge;
    return index_of(partition_point(from, to, [&](std::uint32_t i) { return edges[i] <= x; }));
  }

  /// Guesses, and where needed decides, the indices of the tile of keys that a GPU thread holds.
  template <class Real, int Size>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Real (&keys)[Size], const Tables& tables,
                                          std::uint32_t (&indices)[Size]) const {
    if (!tabled) {
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) indices[i] = guess<false>(keys[i], tables);
      if (greatest_of(indices) != in_doubt) return;
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) {
        if (indices[i] == in_doubt) indices[i] = compare(keys[i]);
      }
      return;
    }
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) indices[i] = guess<true>(keys[i], tables);
    // The code of a search is long, so this loop is not unrolled. It decides one key at a time.
    while (greatest_of(indices) == in_doubt) {
      Real x{};
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) x = indices[i] == in_doubt ? keys[i] : x;
      const std::uint32_t index = search(x, tables);
      using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) {
        if (Kokkos::bit_cast<Bits>(keys[i]) == Kokkos::bit_cast<Bits>(x)) indices[i] = index;
      }
    }
  }

  /// Marks the entry of a bucket with several edges, which makes every guess there doubtful.
  static constexpr std::uint32_t crowded = 0x80000000U;

  /// The bits of the line's value as a float. They never decrease as `x` grows, and are close to
  /// linear or logarithmic in it as the line's origin is far from the range or near it.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bits_of(Real x) const {
    return Kokkos::bit_cast<std::uint32_t>(static_cast<float>(line<Real>().template at<true>(x))) -
           base;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bucket_of(std::uint32_t bits) const {
    return bits >> bucket_bits;
  }

  /// The key's place within its bucket, as an even number that has `fraction_bits` bits.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t fraction_of(std::uint32_t bits) const {
    return (bits << 1U >> (bucket_bits + 1 - fraction_bits)) & ((1U << fraction_bits) - 1) & ~1U;
  }

 private:
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION const Line<Real>& line() const {
    if constexpr (std::same_as<Real, float>) {
      return float_line;
    } else {
      return double_line;
    }
  }

  /// The least number above a finite range.
  KOKKOS_FORCEINLINE_FUNCTION double end() const { return include_upper ? beyond : upper; }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t index_of(std::uint32_t position) const {
    // A sample that is dropped below the range stays at -1, which is past `above` when unsigned.
    const std::int32_t least = below == 0 ? 0 : -1;
    const auto counted = static_cast<std::int32_t>(position + (first - 1));
    const auto index = static_cast<std::uint32_t>(counted < least ? least : counted);
    return position == bins + 2 ? extent + 1 : index < above ? index : above;
  }
};

/// Extends the row-major number of a cell, one of `cells`, by its index along one more axis. As
/// with indices, the two numbers after the last cell mean dropped and NaN. NaN on any axis wins.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t append_axis(std::uint32_t cell, std::uint32_t cells,
                                                      std::uint32_t index, std::uint32_t extent) {
  const auto before = static_cast<std::int32_t>(cell - cells);
  const auto here = static_cast<std::int32_t>(index - extent);
  const std::int32_t fault = before > here ? before : here;
  return fault < 0 ? cell * extent + index : cells * extent + static_cast<std::uint32_t>(fault);
}

/// Does so for a tile of samples, and multiplies `cell_count` by the extent of the new axis.
template <int Size>
KOKKOS_FORCEINLINE_FUNCTION void append_axis(std::uint32_t (&cells)[Size],
                                             std::uint32_t& cell_count,
                                             const std::uint32_t (&indices)[Size],
                                             std::uint32_t extent) {
  FACET_UNROLL
  for (int i = 0; i < Size; ++i) cells[i] = append_axis(cells[i], cell_count, indices[i], extent);
  cell_count *= extent;
}

}  // namespace facet::detail
