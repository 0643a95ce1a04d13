#pragma once

#include <facet/exec/backend/intrinsics.hpp>
#include <facet/histogram/detail/sample.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

// From a sample to its bin, on any back end.
//
// A *position* counts the edges that are not above a sample: 0 is below the range, `bins + 1` above
// it, and `bins + 2` stands for NaN. An *index* has the axis's policy applied: it is below `extent`
// for a bin, `extent` for a dropped sample and `extent + 1` for NaN.
//
// A guess has no branches, and knows when rounding could have put it on the wrong side of an edge.
// Only then is the sample compared with the edges themselves.

namespace facet::detail {

/// What a guess gives when it is not certain.
inline constexpr std::uint32_t in_doubt = 0xffffffffU;

template <int Size>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t greatest_of(const std::uint32_t (&numbers)[Size]) {
  std::uint32_t most = 0;
  FACET_UNROLL
  for (int i = 0; i < Size; ++i) most = Kokkos::max(most, numbers[i]);
  return most;
}

/// The tables of all the axes of a histogram, in scratch memory or not.
struct Tables {
  const std::uint32_t* buckets = nullptr;
  const double* edges = nullptr;
};

/// A straight line, cut off at both ends, with a value of its own for NaN.
template <class Real>
struct Line {
  Real origin, slope, offset;
  Real least, below;  ///< On a uniform axis, a result under `least` becomes `below`.
  Real most;
  Real nan;              ///< above `most`
  std::int32_t certain;  ///< A guess from this line is certain if these bits of it are positive.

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

struct Lookup {
  Line<float> narrow;  ///< if `takes_float`
  Line<double> wide;
  double lower, upper;
  double step, per_step;     ///< of a uniform axis
  double beyond;             ///< the next double after `upper`
  double nudge;              ///< moves whole numbers off whole edges, where they would be in doubt
  std::uint64_t first_edge;  ///< this axis's part of the `Tables`
  std::uint32_t first_bucket;
  std::uint32_t bins, extent;
  std::uint32_t first, below, above;  ///< the indices of the first bin and of what is out of range
  std::uint32_t base, bucket_bits;    ///< see `bits_of`
  std::uint32_t fraction_bits;        ///< of a guess in fixed point
  bool include_upper;
  bool takes_float;  ///< Single precision is enough for a guess.
  bool tabled;       ///< The guess goes through buckets; otherwise the axis is uniform.
  bool paired;       ///< The edges are `Exact` pairs, and no doubles.
  bool complex;

  /// Whether every sample must become a key through `mapped_key`, and never through `key`.
  KOKKOS_FORCEINLINE_FUNCTION bool maps_keys() const { return paired; }

  KOKKOS_FORCEINLINE_FUNCTION bool takes_complex() const { return complex; }

  /// Whether `guess<false>` can be given a floating-point sample as it is.
  KOKKOS_FORCEINLINE_FUNCTION bool is_linear() const { return !tabled && !maps_keys(); }

  /// The index of `x` or `in_doubt`. `Tabled` is `tabled`, fixed so that loops have no branch.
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

  /// The last step of a guess, from fixed point.
  template <bool Tabled, class Real>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t index_from(std::uint32_t fixed) const {
    const std::uint32_t whole = fixed >> fraction_bits;
    const bool certain = (static_cast<std::int32_t>(fixed) & line<Real>().certain) > 0;
    return (Tabled ? index_of(whole) : whole) | (certain ? 0 : in_doubt);
  }

  /// The index of `x`, by comparison with the edges. Not for a `paired` axis.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t decide(double x, const Tables& tables) const {
    return tabled ? search(x, tables) : compare(x);
  }

  /// The same for a uniform axis, with no branch.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t compare(double x) const {
    FACET_KEEP_ORDER
    const auto last = static_cast<double>(static_cast<std::int32_t>(bins));
    const double place = at_least((x - lower) * per_step + 0.5, 0.0);
    const double nearest = Kokkos::trunc(place < last ? place : last);
    const double edge = nearest < last ? uniform_edge(lower, step, nearest) : end();
    // The position less one, which always fits a signed integer.
    const auto bin = static_cast<std::int32_t>(nearest - (x < edge ? 1 : 0));
    const std::uint32_t index = index_of(static_cast<std::uint32_t>(bin) + 1);
    return Kokkos::isnan(x) ? extent + 1 : index;
  }

  /// The same for a `tabled` axis.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t search(double x, const Tables& tables) const {
    if (x < lower) return below;
    if (x == upper && include_upper) return index_of(bins);
    if (!(x < upper)) return x >= upper ? above : extent + 1;
    // The entries of this bucket and the next bound the search.
    const std::uint32_t* entry = tables.buckets + first_bucket + bucket_of(bits_of(x));
    const std::uint32_t from = (Kokkos::max(entry[0] & ~crowded, 1U) - 1) >> fraction_bits;
    const std::uint32_t to = Kokkos::min((entry[1] & ~crowded) >> fraction_bits, bins);
    const double* edges = tables.edges + first_edge;
    return index_of(partition(from, to, [&](std::uint32_t i) { return edges[i] <= x; }));
  }

  /// A double that has the same index as `x`, which is an integer if `whole`. Not for `paired`.
  KOKKOS_FORCEINLINE_FUNCTION double key(Exact x, bool whole) const {
    if (x.major == upper) return x.minor > 0 ? beyond : x.major;
    return whole ? x.major + nudge : x.major;
  }

  /// The same for a `paired` axis, whose lookup is that of a uniform axis over positions.
  KOKKOS_FUNCTION double mapped_key(Exact x, bool complex_sample, const Tables& tables) const {
    if (Kokkos::isnan(x.major)) return x.major;
    if (Kokkos::isnan(x.minor)) return x.minor;
    // What remains of a wide real number is no imaginary part: it puts the number after them all.
    if (complex && !complex_sample && x.minor > 0)
      x.minor = Kokkos::Experimental::finite_max_v<double>;
    const double* parts = tables.edges + first_edge;
    const auto edge = [&](std::uint64_t i) { return Exact{parts[2 * i], parts[2 * i + 1]}; };
    if (include_upper && x == edge(bins)) return bins + 0.5;
    return partition(0, bins + 1, [&](std::uint32_t i) { return !(x < edge(i)); }) + 0.5;
  }

  /// The indices of a few keys, which a thread of a GPU has in registers.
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
    // A search is long, so one copy of its code settles the doubts in turn.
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

  /// The place within the bucket: an even number of `fraction_bits` bits.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t fraction_of(std::uint32_t bits) const {
    return (bits << 1U >> (bucket_bits + 1 - fraction_bits)) & ((1U << fraction_bits) - 1) & ~1U;
  }

 private:
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION const Line<Real>& line() const {
    if constexpr (std::same_as<Real, float>) {
      return narrow;
    } else {
      return wide;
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

  /// The first number in [from, to) that does not pass, or `to`.
  template <class Test>
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t partition(std::uint32_t from, std::uint32_t to,
                                                             const Test& passes) {
    while (from < to) {
      const std::uint32_t middle = from + (to - from) / 2;
      const bool passed = passes(middle);
      from = passed ? middle + 1 : from;
      to = passed ? to : middle;
    }
    return from;
  }
};

/// Adds one axis to a flat cell among `cells`. As for an index, the two numbers after the last cell
/// mean dropped and NaN, and NaN on any axis wins.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t append_axis(std::uint32_t cell, std::uint32_t cells,
                                                      std::uint32_t index, std::uint32_t extent) {
  const auto before = static_cast<std::int32_t>(cell - cells);
  const auto here = static_cast<std::int32_t>(index - extent);
  const std::int32_t fault = before > here ? before : here;
  return fault < 0 ? cell * extent + index : cells * extent + static_cast<std::uint32_t>(fault);
}

/// The same for a tile of samples. It also counts the new axis in `cell_count`.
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
