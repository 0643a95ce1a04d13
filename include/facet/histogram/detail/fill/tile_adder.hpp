#pragma once

#include <facet/histogram/detail/fill/cell_writer.hpp>
#include <facet/histogram/detail/lookup.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

// How a GPU's thread takes a tile of samples to their cells, whichever source made the tile.
//
// A tile derives from a `TileShape`, and has these members:
//   axes(), channels()                  how many of each it has
//   is_full(), has(i)                   its mask: whether all samples count, and whether one does
//   has_floats(axis)                    whether its samples along that axis are all `float`
//   floats(axis, keys)                  those samples
//   keys(axis, lookup, tables, keys)    samples of any type, as the axis's keys in `double`
//   weights(channel, weights)

namespace facet::detail {

/// Bounds on a kind of tile. The less it allows, the fewer registers its kernel needs. Loops over a
/// tile that lies `InRegisters` are unrolled, since registers cannot be indexed.
template <int Size, int Axes, int Channels, bool Squares, bool InRegisters = false>
struct TileShape {
  static constexpr int size = Size;
  static constexpr int most_axes = Axes;
  static constexpr int most_channels = Channels;
  static constexpr int powers = Squares ? 2 : 1;  ///< Of a weight: itself, and maybe its square.
  static constexpr int runs = Channels * powers;
  static constexpr bool in_registers = InRegisters;
};

/// The indices of a tile's samples along one axis.
template <class Tile>
KOKKOS_FORCEINLINE_FUNCTION void locate_along(const Tile& tile, int axis, const Lookup& lookup,
                                              const Tables& tables,
                                              std::uint32_t (&indices)[Tile::size]) {
  if (tile.has_floats(axis) && lookup.takes_float) {
    float keys[Tile::size];
    tile.floats(axis, keys);
    return lookup.locate(keys, tables, indices);
  }
  double keys[Tile::size] = {};
  tile.keys(axis, lookup, tables, keys);
  lookup.locate(keys, tables, indices);
}

/// One thread's way into one histogram. The source keeps the `Shape::runs` runs that it passes: if
/// they were members, indexing them would move this whole object out of registers.
template <Accumulator A>
struct TileAdder {
  CellWriter<A> writer;
  const Lookup* lookups;
  int rank;
  bool any_mapped;
  Tables tables;
  std::int64_t tallies[tally_count];

  KOKKOS_FORCEINLINE_FUNCTION const Sums& sums() const { return writer.sums(); }

  /// The number that stands for the cell of a sample that is neither added nor tallied.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t nowhere() const { return sums().cells + nan_tally + 1; }

  /// Finds the cell of each sample.
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Tile& tile,
                                          std::uint32_t (&cells)[Tile::size]) const {
    std::uint32_t cell_count = 1;
    if constexpr (Tile::in_registers || Tile::most_axes == 1) {
      locate_along(tile, 0, lookups[0], tables, cells);
      cell_count = lookups[0].extent;
      FACET_UNROLL
      for (int axis = 1; axis < Tile::most_axes; ++axis) {
        if (axis < tile.axes()) append(tile, axis, cells, cell_count);
      }
    } else {  // All axes share one copy of the lookup's code.
      FACET_UNROLL
      for (int i = 0; i < Tile::size; ++i) cells[i] = 0;
      for (int axis = 0; axis < tile.axes(); ++axis) append(tile, axis, cells, cell_count);
    }
    if (tile.is_full()) return;
    FACET_UNROLL
    for (int i = 0; i < Tile::size; ++i) cells[i] = tile.has(i) ? cells[i] : nowhere();
  }

  /// Tallies the samples that are in no cell.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void tally(const std::uint32_t (&cells)[Size]) {
    const std::uint32_t limit = sums().cells;
    if (greatest_of(cells) < limit) return;
    int dropped = 0;
    int nans = 0;
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) {
      dropped += cells[i] == limit + dropped_tally ? 1 : 0;
      nans += cells[i] == limit + nan_tally ? 1 : 0;
    }
    tallies[dropped_tally] += dropped;
    tallies[nan_tally] += nans;
  }

  /// Tallies the samples, and adds each weight and its square to the cells that `locate` found.
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Tile& tile, const std::uint32_t (&cells)[Tile::size],
                                       Run<A>* runs) {
    if constexpr (A::traits.counts) {
      if (writer.strategy() == Strategy::team_copies) {
        FACET_UNROLL
        for (int i = 0; i < Tile::size; ++i) writer.count_in_copy(cells[i]);
        return;
      }
    }
    if (Tile::size == 1 && cells[0] >= sums().cells) return tally(cells);
    if (Tile::size > 1) tally(cells);
    FACET_UNROLL_BY(Tile::in_registers ? Tile::most_channels : 1)
    for (int channel = 0; channel < Tile::most_channels; ++channel) {
      if (channel > 0 && channel >= tile.channels()) break;
      typename A::Weight weights[Tile::size];
      FACET_UNROLL
      for (int i = 0; i < Tile::size; ++i) weights[i] = 1;
      if constexpr (!A::traits.counts) tile.weights(channel, weights);
      FACET_UNROLL_BY(Tile::in_registers ? Tile::powers : 1)
      for (int power = 0; power < Tile::powers; ++power) {
        if (power == 1 && !sums().squares) break;
        FACET_UNROLL
        for (int i = 0; i < Tile::size; ++i)
          weights[i] = power == 1 ? square(weights[i]) : weights[i];
        add_channel(runs[channel * Tile::powers + power], channel_of(channel, power), cells,
                    weights);
      }
    }
  }

  /// Locates and adds a tile.
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Tile& tile, Run<A>* runs) {
    std::uint32_t cells[Tile::size];
    locate(tile, cells);
    add(tile, cells, runs);
  }

  /// Adds the runs, after the last tile.
  template <class Shape>
  KOKKOS_FORCEINLINE_FUNCTION void flush(const Run<A>* runs) const {
    FACET_UNROLL_BY(Shape::in_registers ? Shape::runs : 1)
    for (int i = 0; i < Shape::runs; ++i) {
      if (!Shape::in_registers && i > 0 && i >= sums().weight_channels() * Shape::powers) break;
      writer.flush(runs[i], channel_of(i / Shape::powers, i % Shape::powers));
    }
  }

 private:
  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void append(const Tile& tile, int axis,
                                          std::uint32_t (&cells)[Tile::size],
                                          std::uint32_t& cell_count) const {
    std::uint32_t indices[Tile::size];
    locate_along(tile, axis, lookups[axis], tables, indices);
    append_axis(cells, cell_count, indices, lookups[axis].extent);
  }

  KOKKOS_FORCEINLINE_FUNCTION int channel_of(int weight_channel, int power) const {
    return weight_channel + power * sums().weight_channels();
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void add_channel(Run<A>& stored, int channel,
                                               const std::uint32_t (&cells)[Size],
                                               const typename A::Weight (&weights)[Size]) const {
    Run<A> run = stored;  // This copy is in registers, wherever the source keeps the runs.
    if constexpr (Size == 1) {
      writer.add(run, channel, cells[0], weights[0]);
    } else {
      writer.add(run, channel, cells, weights);
    }
    stored = run;
  }
};

}  // namespace facet::detail
