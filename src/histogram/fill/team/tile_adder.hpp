#pragma once

#include <facet/histogram/detail/team_fill.hpp>

#include "tile.hpp"

#include <algorithm>
#include <cstdint>

namespace facet::detail {

/// Takes a team thread's tiles of `Size` samples from columns into the sums. It has room for `Axes`
/// axes and `Lanes` columns of weights, all of the type `Known`: the less it allows, the lighter it
/// is in registers and arguments.
template <Arithmetic A, class Known, int Axes, int Lanes, int Size>
class TileAdder {
 public:
  /// What a thread keeps from one tile to the next.
  using Holders = Held<A>[Lanes == 1 ? 1 : 2 * Lanes];

  TileAdder(const State& state, const FillColumns<>& columns)
      : lookups_(state.locator.first<Axes>()) {
    std::copy_n(columns.keys, Axes, keys_);
    std::copy_n(columns.lanes, Lanes, lanes_);
  }

  /// The cells of a tile, where a sample that is not kept goes `nowhere`.
  /// `is_kept(i)` need not be asked if `all` are. `place(column)` gives the column to read in place
  /// of each.
  template <class Exec, class AnyTile, class IsKept, class Place>
  KOKKOS_FORCEINLINE_FUNCTION void find(const TeamThread<A, Exec>& thread, const AnyTile& tile,
                                        bool all, const IsKept& is_kept, const Place& place,
                                        std::uint32_t (&cells)[Size]) const {
    locate(thread.tables, tile, cells, place);
    if (all) return;
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) {
      if (!is_kept(i)) cells[i] = thread.nowhere();
    }
  }

  /// Adds a tile whose cells `find` has given.
  template <class Exec, class AnyTile, class Place>
  KOKKOS_FORCEINLINE_FUNCTION void add(TeamThread<A, Exec>& thread, Holders& held,
                                       const AnyTile& tile, const Place& place,
                                       const std::uint32_t (&cells)[Size]) const {
    const Sums& sums = thread.accumulator.layout();
    if (A == Arithmetic::count && thread.accumulator.strategy() == Strategy::team_copies) {
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) thread.accumulator.count_in_copy(cells[i]);
      return;
    }
    thread.tally(cells);
    for (int lane = 0; lane < (Lanes == 1 ? 1 : sums.lanes()); ++lane) {
      add_lane(thread.accumulator, held[lane], lane, tile, cells, place);
    }
  }

  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION static void release(TeamThread<A, Exec>& thread,
                                                  const Holders& held) {
    for (int lane = 0; lane < (Lanes == 1 ? 1 : thread.accumulator.layout().lanes()); ++lane) {
      thread.accumulator.release(held[lane], lane);
    }
  }

 private:
  template <class AnyTile, class Place>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Tables& tables, const AnyTile& tile,
                                          std::uint32_t (&cells)[Size], const Place& place) const {
    if constexpr (Axes > 1) {
      std::uint32_t cell_count = 1;
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) cells[i] = 0;
      for (int axis = 0; axis < lookups_.rank; ++axis) {
        const Lookup& lookup = lookups_.axis[axis];
        std::uint32_t indices[Size];
        locate_tile<Known>(lookup, tables, place(keys_[axis]), tile, indices);
        append_axis(cells, cell_count, indices, lookup.extent);
      }
    } else {
      locate_tile<Known>(lookups_.axis[0], tables, place(keys_[0]), tile, cells);
    }
  }

  template <class Exec, class AnyTile, class Place>
  KOKKOS_FORCEINLINE_FUNCTION void add_lane(const Accumulator<A, Exec>& accumulator, Held<A>& kept,
                                            int lane, const AnyTile& tile,
                                            const std::uint32_t (&cells)[Size],
                                            const Place& place) const {
    const Sums& sums = accumulator.layout();
    const bool squared = Lanes > 1 && lane >= sums.weight_lanes();
    const RawColumn& given = lanes_[squared ? lane - sums.weight_lanes() : lane];
    Weight<A> weights[Size];
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) weights[i] = A == Arithmetic::count ? 1 : given.constant;
    if constexpr (A != Arithmetic::count) {
      if (Lanes == 1 || given.data != nullptr) {
        const RawColumn& column = place(given);
        visit_known<Known>(column, [&](const auto* data) {
          if constexpr (A != Arithmetic::integer ||
                        std::integral<std::remove_cvref_t<decltype(*data)>>) {
            load(data, column.stride, tile, weights,
                 [](auto weight) { return static_cast<Weight<A>>(promote(weight)); });
          }
        });
      }
    }
    if (squared) {
      FACET_UNROLL
      for (int i = 0; i < Size; ++i) weights[i] = square(weights[i]);
    }
    Held<A> held = kept;
    accumulator.add(held, lane, cells, weights);
    kept = held;
  }

  Lookups<Axes> lookups_;
  RawColumn keys_[Axes];
  RawColumn lanes_[Lanes];
};

}  // namespace facet::detail
