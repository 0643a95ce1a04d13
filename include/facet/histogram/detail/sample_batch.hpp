#pragma once

#include <facet/histogram/detail/team_fill.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace facet::detail {

/// The first sample of each of a few items, in the registers of a GPU's thread. To note a sample
/// takes no branch, so the compiler can start the loads of all the items before it waits for one.
/// It serves histograms of one weight, with no axis that maps its keys.
template <Arithmetic A, int Axes, int Parts>
class SampleBatch {
 public:
  /// As many as leave the lambda its registers; with 1 there is nothing to gain.
  static constexpr int size = Axes <= 3 ? 5 - Axes : 1;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has(int place) const { return taken_[place]; }

  KOKKOS_FORCEINLINE_FUNCTION void note_key(int place, int axis, double key, bool is_float) {
    keys_[axis][place] = key;
    wide_[axis] = wide_[axis] || !is_float;
  }

  KOKKOS_FORCEINLINE_FUNCTION void note_weight(int place, const Weight<A>* parts) {
    FACET_UNROLL
    for (int part = 0; part < Parts; ++part) weights_[part][place] = parts[part];
    taken_[place] = true;
  }

  /// `held` has an entry for each part of the weight, and for its square, in turn.
  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION void add_to(TeamThread<A, Exec>& thread, const Lookup* lookups,
                                          Held<A>* held) {
    std::uint32_t cells[size];
    locate(lookups[0], thread.tables, 0, cells);
    std::uint32_t cell_count = lookups[0].extent;
    FACET_UNROLL
    for (int axis = 1; axis < Axes; ++axis) {
      std::uint32_t indices[size];
      locate(lookups[axis], thread.tables, axis, indices);
      append_axis(cells, cell_count, indices, lookups[axis].extent);
    }
    FACET_UNROLL
    for (int i = 0; i < size; ++i) cells[i] = taken_[i] ? cells[i] : thread.nowhere();
    thread.tally(cells);
    FACET_UNROLL
    for (int part = 0; part < Parts; ++part) {
      thread.accumulator.add(held[2 * part], part, cells, weights_[part]);
      if (!thread.accumulator.layout().squares) continue;
      FACET_UNROLL
      for (int i = 0; i < size; ++i) weights_[part][i] = square(weights_[part][i]);
      thread.accumulator.add(held[2 * part + 1], Parts + part, cells, weights_[part]);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Lookup& lookup, const Tables& tables, int axis,
                                          std::uint32_t (&indices)[size]) const {
    if (wide_[axis] || !lookup.takes_float) return lookup.locate(keys_[axis], tables, indices);
    float keys[size];
    FACET_UNROLL
    for (int i = 0; i < size; ++i) keys[i] = static_cast<float>(keys_[axis][i]);
    lookup.locate(keys, tables, indices);
  }

  double keys_[Axes][size] = {};
  Weight<A> weights_[Parts][size] = {};
  bool wide_[Axes] = {};  // Some key along the axis is no float.
  bool taken_[size] = {};
};

}  // namespace facet::detail
