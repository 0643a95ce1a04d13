#pragma once

#include <facet/exec/share.hpp>
#include <facet/histogram/detail/fill/tile_adder.hpp>

#include "exec/backend/loads.hpp"
#include "histogram/fill/columns.hpp"

#include <Kokkos_Core.hpp>
#include <cstdint>

// How a thread of a team reads columns: several samples at once, so that the loads are wide and
// overlap, and so that one choice of type and lookup serves them all.

namespace facet::detail {

/// Where a thread's tile lies in the columns: in short packs, which interleave with those of the
/// other threads. One that `Prefetches` also asks for the thread's next tile.
template <int Size, int Pack = 4, bool Prefetches = false>
struct TilePlace {
  static constexpr int size = Size;
  static constexpr int pack = Pack;

  std::int64_t first;
  int gap;  ///< The distance from one pack to the next.

  int left;  ///< The samples from `first` to the end of the share or of this step.

  KOKKOS_FORCEINLINE_FUNCTION int offset(int i) const { return i / pack * gap + i % pack; }
  KOKKOS_FORCEINLINE_FUNCTION bool whole() const { return offset(Size - 1) < left; }

  /// Where sample `i` is. Past the end, it repeats the last one.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t item(int i) const {
    return first + Kokkos::min(offset(i), left - 1);
  }
};

/// Calls `body(place)` for each of a thread's tiles in a share, which starts at a whole pack.
template <class Place, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_tile(Share share, int thread, int threads,
                                               const Body& body) {
  const std::int64_t step = std::int64_t{threads} * Place::size;
  for (std::int64_t first = share.begin + std::int64_t{thread} * Place::pack; first < share.end;
       first += step) {
    body(Place{first, threads * Place::pack,
               static_cast<int>(Kokkos::min(share.end - first, step))});
  }
}

/// Reads a tile, and stores `convert` of each element.
template <int Size, int Pack, bool Prefetches, class T, class Out, class Convert>
KOKKOS_FORCEINLINE_FUNCTION void load(const T* data, std::int64_t stride,
                                      const TilePlace<Size, Pack, Prefetches>& tile,
                                      Out (&out)[Size], const Convert& convert) {
  struct alignas(Pack * sizeof(T) < 16 ? Pack * sizeof(T) : 16) Packet {
    T element[Pack];
  };
  T loaded[Size];
  if (stride == 1 && tile.whole() &&
      reinterpret_cast<std::uintptr_t>(data) % alignof(Packet) == 0) {
    FACET_UNROLL
    for (int i = 0; i < Size; i += Pack) {
      const auto* place = reinterpret_cast<const Packet*>(data + tile.first + tile.offset(i));
      const Packet packet = load_once(place);
      // With narrow samples, the loads alone keep too few bytes in flight to saturate the memory.
      if constexpr (Prefetches && sizeof(T) <= 4) {
        prefetch_on_gpu(reinterpret_cast<std::uintptr_t>(place) +
                        sizeof(T) * Size / Pack * tile.gap);
      }
      FACET_UNROLL
      for (int j = 0; j < Pack; ++j) loaded[i + j] = packet.element[j];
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

/// The tile of columns. All of them have the type `Known`, unless that is `AnyType`.
template <class Known, class Shape, class Place>
struct ColumnTile : Shape {
  static constexpr int size = Shape::size;
  static constexpr bool general = std::same_as<Known, AnyType>;

  Place place;
  const RawColumn* key_columns;
  int axis_count;
  const RawColumn* weight_columns = nullptr;
  int channel_count = 0;
  const std::uint8_t* mask = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION int axes() const { return axis_count; }
  KOKKOS_FORCEINLINE_FUNCTION int channels() const { return channel_count; }
  KOKKOS_FORCEINLINE_FUNCTION bool is_full() const { return place.whole() && mask == nullptr; }

  KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const {
    return place.offset(i) < place.left && (mask == nullptr || mask[place.item(i)] != 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_floats(int axis) const {
    return general ? holds<float>(key_columns[axis]) : std::same_as<Known, float>;
  }

  KOKKOS_FORCEINLINE_FUNCTION void floats(int axis, float (&keys)[size]) const {
    const RawColumn& column = key_columns[axis];
    load(static_cast<const float*>(column.data), column.stride, place, keys,
         [](float x) { return x; });
  }

  KOKKOS_FORCEINLINE_FUNCTION void keys(int axis, const Lookup& lookup, const Tables& tables,
                                        double (&keys)[size]) const {
    const RawColumn& column = key_columns[axis];
    if (general && lookup.maps_keys()) return map_keys(column, lookup, tables, keys);
    visit(column, [&](const auto* data) {
      load(data, column.stride, place, keys, [&](auto x) { return key_of(lookup, x); });
    });
  }

  KOKKOS_FORCEINLINE_FUNCTION void map_keys(const RawColumn& column, const Lookup& lookup,
                                            const Tables& tables, double (&keys)[size]) const {
    for (int i = 0; i < size; ++i) {
      const double key =
          lookup.mapped_key(exact_at(column, place.item(i)), is_complex_column(column), tables);
      // Shifting, unlike an index, lets the keys stay in registers.
      FACET_UNROLL
      for (int j = 1; j < size; ++j) keys[j - 1] = keys[j];
      keys[size - 1] = key;
    }
  }

  template <class Weight>
  KOKKOS_FORCEINLINE_FUNCTION void weights(int channel, Weight (&weights)[size]) const {
    const RawColumn& column = weight_columns[channel];
    FACET_UNROLL
    for (int i = 0; i < size; ++i) weights[i] = column.constant;
    if (general && column.data == nullptr) return;
    visit(column, [&](const auto* data) {
      if constexpr (!std::integral<Weight> || std::integral<std::remove_cvref_t<decltype(*data)>>) {
        load(data, column.stride, place, weights,
             [](auto weight) { return static_cast<Weight>(promote(weight)); });
      }
    });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(const RawColumn& column, const Body& body) {
    if constexpr (general) {
      visit_real(column, body);
    } else {
      body(static_cast<const Known*>(column.data));
    }
  }
};

}  // namespace facet::detail
