#pragma once

#include <facet/exec/share.hpp>
#include <facet/histogram/detail/policy.hpp>

#include "histogram/fill/columns.hpp"

#include <Kokkos_Core.hpp>
#include <cstdint>

// How a thread of a team reads columns: several samples at once, so that the loads are wide and
// overlap, and so that one choice of type and lookup serves them all.

namespace facet::detail {

/// The samples of one thread in one step: short runs, which interleave with the other threads'. A
/// tile of one run is the thread's own, and not in the device's memory. One that `Prefetches` also
/// asks for the next step's samples.
template <int Size, int Run = 4, bool Prefetches = false>
struct Tile {
  static constexpr int size = Size;
  static constexpr int run = Run;

  std::int64_t first;
  int gap;  ///< from one run to the next

  int left;  ///< the samples from `first` to the end of the share, cut off past the tile

  KOKKOS_FORCEINLINE_FUNCTION int offset(int i) const { return i / run * gap + i % run; }
  KOKKOS_FORCEINLINE_FUNCTION bool whole() const { return offset(Size - 1) < left; }

  /// Where sample `i` is. Past the end, it repeats the last one.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t item(int i) const {
    return first + Kokkos::min(offset(i), left - 1);
  }
};

/// Calls `body(tile)` for each of a thread's tiles in a share, which starts at a whole run.
template <class AnyTile, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_tile(Share share, int thread, int threads,
                                               const Body& body) {
  const std::int64_t step = std::int64_t{threads} * AnyTile::size;
  for (std::int64_t first = share.begin + std::int64_t{thread} * AnyTile::run; first < share.end;
       first += step) {
    body(AnyTile{first, threads * AnyTile::run,
                 static_cast<int>(Kokkos::min(share.end - first, step))});
  }
}

/// Reads a tile, and stores `convert` of each element.
template <int Size, int Run, bool Prefetches, class T, class Out, class Convert>
KOKKOS_FORCEINLINE_FUNCTION void load(const T* data, std::int64_t stride,
                                      const Tile<Size, Run, Prefetches>& tile, Out (&out)[Size],
                                      const Convert& convert) {
  struct alignas(Run * sizeof(T) < 16 ? Run * sizeof(T) : 16) Packet {
    T element[Run];
  };
  T loaded[Size];
  if (stride == 1 && tile.whole() &&
      reinterpret_cast<std::uintptr_t>(data) % alignof(Packet) == 0) {
    FACET_UNROLL
    for (int i = 0; i < Size; i += Run) {
      const auto* place = reinterpret_cast<const Packet*>(data + tile.first + tile.offset(i));
      const Packet packet = Size == Run ? *place : read_once(place);
      // Narrow samples alone leave too few bytes on their way to keep the memory busy.
      if constexpr (Prefetches && sizeof(T) <= 4) {
        prefetch_on_gpu(reinterpret_cast<std::uintptr_t>(place) +
                        sizeof(T) * Size / Run * tile.gap);
      }
      FACET_UNROLL
      for (int j = 0; j < Run; ++j) loaded[i + j] = packet.element[j];
    }
  } else {
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) loaded[i] = data[tile.item(i) * stride];
  }
  FACET_UNROLL
  for (int i = 0; i < Size; ++i) out[i] = convert(loaded[i]);
}

/// Stands for a column's type where that is not known at compile time.
struct AnyType {};

/// The same, where it is `float` or `double`.
struct AnyFloat {};

template <class Known, class Body>
KOKKOS_FORCEINLINE_FUNCTION void visit_known(const RawColumn& column, const Body& body) {
  if constexpr (std::same_as<Known, AnyType>) {
    visit_real(column, body);
  } else if constexpr (std::same_as<Known, AnyFloat>) {
    visit_listed(TypeList<float, double>{}, column, body);
  } else {
    body(static_cast<const Known*>(column.data));
  }
}

/// The indices of a tile along one axis.
template <class Known, int Size, class AnyTile>
KOKKOS_FORCEINLINE_FUNCTION void locate_tile(const Lookup& lookup, const Tables& tables,
                                             const RawColumn& column, const AnyTile& tile,
                                             std::uint32_t (&indices)[Size]) {
  constexpr bool any = std::same_as<Known, AnyType>;
  constexpr bool varies = any || std::same_as<Known, AnyFloat>;
  if ((std::same_as<Known, float> || (varies && holds<float>(column))) && lookup.takes_float) {
    float keys[Size];
    load(static_cast<const float*>(column.data), column.stride, tile, keys,
         [](float x) { return x; });
    lookup.locate(keys, tables, indices);
    return;
  }
  double keys[Size] = {};
  if (any && lookup.maps_keys()) {
    for (int i = 0; i < Size; ++i) {
      const double key =
          lookup.mapped_key(exact_at(column, tile.item(i)), is_complex_column(column), tables);
      // Shifting, unlike an index, lets the keys stay in registers.
      FACET_UNROLL
      for (int j = 1; j < Size; ++j) keys[j - 1] = keys[j];
      keys[Size - 1] = key;
    }
  } else {
    visit_known<Known>(column, [&](const auto* data) {
      load(data, column.stride, tile, keys, [&](auto x) { return key_of(lookup, x); });
    });
  }
  lookup.locate(keys, tables, indices);
}

}  // namespace facet::detail
