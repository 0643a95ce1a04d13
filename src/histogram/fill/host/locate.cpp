#include "locate.hpp"

#include <facet/core/arithmetic.hpp>

#include "histogram/fill/columns.hpp"

#include <algorithm>

namespace facet::detail {
namespace {

/// The guesses are searched for doubts in groups of this many.
constexpr int group = 32;

/// Stores `number(i)` for each sample of a block, in a vectorised loop.
template <class Number>
[[gnu::always_inline]] inline CellRange store_all(int count, std::uint32_t* numbers,
                                                  const Number& number) {
  std::uint32_t least = in_doubt;
  std::uint32_t greatest = 0;
  for (int i = 0; i < count; ++i) {
    const std::uint32_t each = number(i);
    numbers[i] = each;
    least = each < least ? each : least;
    greatest = each > greatest ? each : greatest;
  }
  return {least, greatest};
}

template <class Real>
CellRange guess_all(const Lookup& shared, Tables tables, const Real* __restrict keys, int count,
                    std::uint32_t* __restrict indices) {
  const Lookup lookup = shared;  // No store can change a copy, so its fields stay in registers.
  if (!lookup.tabled) {
    return store_all(count, indices, [&](int i) { return lookup.guess<false>(keys[i], tables); });
  }
  // Plain loads in a loop of their own beat the gather instructions of most CPUs.
  alignas(64) std::uint32_t entries[block_size];
  for (int i = 0; i < count; ++i) {
    indices[i] = lookup.bits_of(keys[i]);
    entries[i] = lookup.bucket_of(indices[i]);
  }
  const std::uint32_t* buckets = tables.buckets + lookup.first_bucket;
  for (int i = 0; i < count; ++i) entries[i] = buckets[entries[i]];
  return store_all(count, indices, [&](int i) {
    return lookup.index_from<true, Real>(entries[i] + lookup.fraction_of(indices[i]));
  });
}

/// Compares each key with its nearest uniform edge. That is faster where many guesses are in doubt,
/// as when the samples were rounded to the edges.
template <class Real>
CellRange compare_all(const Lookup& shared, const Real* __restrict keys, int count,
                      std::uint32_t* __restrict indices) {
  const Lookup lookup = shared;
  return store_all(count, indices, [&](int i) { return lookup.compare(keys[i]); });
}

CellRange range_of(int count, std::uint32_t* numbers) {
  return store_all(count, numbers, [&](int i) { return numbers[i]; });
}

/// Decides the guesses that are in doubt.
template <class Real>
CellRange settle(const Lookup& lookup, const Tables& tables, const Real* keys, int count,
                 std::uint32_t* indices) {
  if (!lookup.tabled && std::count(indices, indices + std::min(count, group), in_doubt) > 3) {
    return compare_all(lookup, keys, count, indices);
  }

  std::fill(indices + count, indices + divide_up(count, group) * group, 0);
  for (int first = 0; first < count; first += group) {
    constexpr auto bits = [] {
      std::array<std::uint32_t, group> each{};
      for (std::size_t i = 0; i < group; ++i) each[i] = 1U << i;
      return each;
    }();
    std::uint32_t doubts = 0;
    FACET_SIMD(reduction(| : doubts))
    for (int i = 0; i < group; ++i) doubts |= indices[first + i] == in_doubt ? bits[i] : 0;
    for (; doubts != 0; doubts &= doubts - 1) {
      const int i = first + std::countr_zero(doubts);
      indices[i] = lookup.decide(keys[i], tables);
    }
  }
  return range_of(count, indices);
}

template <class Real>
CellRange locate_reals(const Lookup& lookup, const Tables& tables, const Real* keys, int count,
                       std::uint32_t* indices) {
  const CellRange range = guess_all(lookup, tables, keys, count, indices);
  return range.greatest == in_doubt ? settle(lookup, tables, keys, count, indices) : range;
}

/// Most CPUs convert 64-bit integers one at a time, but most such samples fit in 32 bits.
template <class T>
bool fit_32_bits(const T* data, int count) {
  constexpr std::uint64_t shift = std::is_signed_v<T> ? std::uint64_t{1} << 31U : 0;
  std::uint64_t bits = 0;
  FACET_SIMD(reduction(| : bits))
  for (int i = 0; i < count; ++i) bits |= static_cast<std::uint64_t>(data[i]) + shift;
  return bits >> (std::is_signed_v<T> ? 32U : 31U) == 0;
}

template <class T>
CellRange locate_typed(const Lookup& shared, const Tables& tables, const T* data,
                       std::int64_t stride, int count, std::uint32_t* indices) {
  if constexpr (std::same_as<decltype(promote(*data)), float>) {
    if (shared.takes_float) {
      if constexpr (std::same_as<T, float>) {
        if (stride == 1) return locate_reals(shared, tables, data, count, indices);
      }
      alignas(64) float keys[block_size];
      convert_all(data, stride, count, keys, [](T x) -> float { return x; });
      return locate_reals(shared, tables, keys, count, indices);
    }
  } else if constexpr (std::same_as<T, double>) {
    if (stride == 1) return locate_reals(shared, tables, data, count, indices);
  }
  const Lookup lookup = shared;
  alignas(64) double keys[block_size];
  if constexpr (std::integral<T> && sizeof(T) == 8) {
    if (stride == 1 && fit_32_bits(data, count)) {
      convert_all(data, 1, count, keys,
                  [&](T x) { return key_of(lookup, static_cast<std::int32_t>(x)); });
      return locate_reals(shared, tables, keys, count, indices);
    }
  }
  convert_all(data, stride, count, keys, [&](T x) { return key_of(lookup, x); });
  return locate_reals(shared, tables, keys, count, indices);
}

CellRange locate_axis(const Lookup& lookup, const Tables& tables, const RawColumn& column,
                      bool are_keys, std::int64_t begin, int count, std::uint32_t* indices) {
  if (!are_keys && lookup.maps_keys()) {
    alignas(64) double keys[block_size];
    for (int i = 0; i < count; ++i) {
      keys[i] = lookup.mapped_key(exact_at(column, begin + i), is_complex_column(column), tables);
    }
    return locate_reals(lookup, tables, keys, count, indices);
  }
  CellRange range{};
  visit_real(column, [&](const auto* data) {
    range =
        locate_typed(lookup, tables, data + begin * column.stride, column.stride, count, indices);
  });
  return range;
}

}  // namespace

CellRange locate_block(const Locator& locator, const RawColumn* keys, bool are_keys,
                       std::int64_t begin, int count, std::uint32_t* cells) {
  const Lookup* lookups = locator.lookups.axis;
  const auto locate = [&](int axis, std::uint32_t* indices) {
    return locate_axis(lookups[axis], locator.tables, keys[axis], are_keys, begin, count, indices);
  };
  CellRange range = locate(0, cells);
  std::uint32_t cell_count = lookups[0].extent;
  for (int axis = 1; axis < locator.lookups.rank; ++axis) {
    alignas(64) std::uint32_t indices[block_size];
    locate(axis, indices);
    const std::uint32_t extent = lookups[axis].extent;
    range = store_all(count, cells,
                      [&](int i) { return append_axis(cells[i], cell_count, indices[i], extent); });
    cell_count *= extent;
  }
  return range;
}

CellRange settle_block(const Locator& locator, const RawColumn& keys, std::int64_t begin,
                       std::uint32_t* cells) {
  CellRange range = range_of(block_size, cells);
  if (range.greatest != in_doubt) return range;
  visit_listed(TypeList<float, double>{}, keys, [&](const auto* data) {
    range = settle(locator.lookups.axis[0], locator.tables, data + begin, block_size, cells);
  });
  return range;
}

}  // namespace facet::detail
