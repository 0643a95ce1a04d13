#pragma once

#include <facet/histogram/detail/team_fill.hpp>

#include "tile_adder.hpp"

namespace facet::detail {

/// Feeds a team from columns. With a `Known` type it takes one axis and one lane, all of that type,
/// and no filter, as the commonest fills do.
template <Arithmetic A, class Known>
class ColumnSource {
  static constexpr bool general = std::same_as<Known, AnyType>;

 public:
  using Adder = TileAdder<A, Known, general ? limits::rank : 1,
                          general && A != Arithmetic::count ? 2 * limits::weights : 1, tile_size>;

  using Samples = Tile<tile_size, 4, !general>;

  static constexpr int items_per_step = tile_size;

  ColumnSource(const State& state, const FillColumns<>& columns)
      : adder_(state, columns), keep_(columns.keep) {}

  /// Leaves out all samples but those whose cell or tally has one of these numbers.
  void confine(Share numbers) {
    first_ = static_cast<std::uint32_t>(numbers.begin);
    count_ = static_cast<std::uint32_t>(numbers.end - numbers.begin);
  }

  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION void feed(TeamThread<A, Exec>& thread, Share share) const {
    typename Adder::Holders held;
    locate(thread, share, [&](const Samples& tile, const std::uint32_t(&cells)[tile_size]) {
      adder_.add(thread, held, tile, InPlace{}, cells);
    });
    Adder::release(thread, held);
  }

  /// Calls `use(tile, cells)` for each of the thread's tiles in a share.
  template <class Exec, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const TeamThread<A, Exec>& thread, Share share,
                                          const Use& use) const {
    const bool filters = general && keep_ != nullptr;
    for_each_tile<Samples>(share, thread.rank, thread.team_size, [&](const Samples& tile) {
      const auto is_kept = [&](int i) {
        return tile.offset(i) < tile.left && (!filters || keep_[tile.item(i)] != 0);
      };
      std::uint32_t cells[tile_size];
      adder_.find(thread, tile, tile.whole() && !filters, is_kept, InPlace{}, cells);
      if (A != Arithmetic::count && count_ != 0) {
        FACET_UNROLL
        for (int i = 0; i < tile_size; ++i) {
          if (cells[i] - first_ >= count_) cells[i] = thread.nowhere();
        }
      }
      use(tile, cells);
    });
  }

 private:
  struct InPlace {
    KOKKOS_FORCEINLINE_FUNCTION const RawColumn& operator()(const RawColumn& column) const {
      return column;  // NOLINT(bugprone-return-const-ref-from-parameter): it is the adder's own
    }
  };

  Adder adder_;
  const std::uint8_t* keep_;

  std::uint32_t first_ = 0, count_ = 0;  // if confined
};

/// Calls `body(source)` with the lightest source that takes the columns.
template <Arithmetic A, class Exec, class Body>
void with_source(const State& state, const FillColumns<>& columns, const Body& body) {
  if constexpr (!runs_on_host<Exec> && A != Arithmetic::integer) {
    const Lookup& lookup = state.locator.lookups.axis[0];
    const auto all_are = [&]<class T>(T) {
      return state.locator.lookups.rank == 1 && state.sums.lanes() == 1 && !lookup.maps_keys() &&
             columns.keep == nullptr && holds<T>(columns.keys[0]) &&
             (A == Arithmetic::count || holds<T>(columns.lanes[0]));
    };
    if (all_are(float{})) return body(ColumnSource<A, float>(state, columns));
    if (all_are(double{})) return body(ColumnSource<A, double>(state, columns));
    if constexpr (A == Arithmetic::count) {
      if (all_are(std::int32_t{})) return body(ColumnSource<A, std::int32_t>(state, columns));
    }
  }
  body(ColumnSource<A, AnyType>(state, columns));
}

}  // namespace facet::detail
