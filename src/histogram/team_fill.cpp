#include <facet/histogram/detail/team_fill.hpp>

#include "fill.hpp"
#include "tile.hpp"

#include <variant>

namespace facet::detail {
namespace {

/// Feeds a team from columns. With a `Known` type it takes one axis and one lane, all of that type,
/// which makes the commonest fills lighter in registers and arguments.
template <Arithmetic A, class Known>
class ColumnSource {
  static constexpr bool general = std::same_as<Known, AnyType>;
  static constexpr int axes = general ? limits::rank : 1;
  static constexpr int lanes = general && A != Arithmetic::count ? 2 * limits::weights : 1;

 public:
  static constexpr int items_per_step = tile_size;

  ColumnSource(const State& state, const FillColumns<>& columns)
      : lookups_(state.locator.first<axes>()) {
    std::copy_n(columns.keys, axes, columns_.keys);
    std::copy_n(columns.lanes, lanes, columns_.lanes);
  }

  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION void feed(TeamThread<A, Exec>& thread, Share share) const {
    const Sums& sums = thread.accumulator.layout();
    Held<A> held[lanes == 1 ? 1 : 2 * lanes];
    for_each_tile<Tile<size>>(share, thread.rank, thread.team_size, [&](const Tile<size>& tile) {
      std::uint32_t cells[size];
      locate(thread.tables, tile, cells);
      if (!tile.whole()) {
        FACET_UNROLL
        for (int i = 0; i < size; ++i) {
          if (tile.offset(i) >= tile.left) cells[i] = sums.cells + nan_tally + 1;
        }
      }
      if (A == Arithmetic::count && thread.accumulator.strategy() == Strategy::team_copies) {
        FACET_UNROLL
        for (int i = 0; i < size; ++i) thread.accumulator.count_in_copy(cells[i]);
        return;
      }
      tally(thread, cells);
      for (int lane = 0; lane < (lanes == 1 ? 1 : sums.lanes()); ++lane) {
        add_lane(thread.accumulator, held[lane], lane, tile, cells);
      }
    });
    for (int lane = 0; lane < (lanes == 1 ? 1 : sums.lanes()); ++lane) {
      thread.accumulator.release(held[lane]);
    }
  }

 private:
  static constexpr int size = items_per_step;

  KOKKOS_FORCEINLINE_FUNCTION void locate(const Tables& tables, const Tile<size>& tile,
                                          std::uint32_t (&cells)[size]) const {
    if constexpr (general) {
      std::uint32_t cell_count = 1;
      FACET_UNROLL
      for (int i = 0; i < size; ++i) cells[i] = 0;
      for (int axis = 0; axis < lookups_.rank; ++axis) {
        const Lookup& lookup = lookups_.axis[axis];
        std::uint32_t indices[size];
        locate_tile<Known>(lookup, tables, columns_.keys[axis], tile, indices);
        FACET_UNROLL
        for (int i = 0; i < size; ++i) {
          cells[i] = append_axis(cells[i], cell_count, indices[i], lookup.extent);
        }
        cell_count *= lookup.extent;
      }
    } else {
      locate_tile<Known>(lookups_.axis[0], tables, columns_.keys[0], tile, cells);
    }
  }

  template <class Thread>
  KOKKOS_FORCEINLINE_FUNCTION static void tally(Thread& thread,
                                                const std::uint32_t (&cells)[size]) {
    const std::uint32_t limit = thread.accumulator.layout().cells;
    std::uint32_t greatest = 0;
    FACET_UNROLL
    for (int i = 0; i < size; ++i) greatest = Kokkos::max(greatest, cells[i]);
    if (greatest < limit) return;
    FACET_UNROLL
    for (int i = 0; i < size; ++i) thread.tally(cells[i] - limit);
  }

  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION void add_lane(const Accumulator<A, Exec>& accumulator, Held<A>& kept,
                                            int lane, const Tile<size>& tile,
                                            const std::uint32_t (&cells)[size]) const {
    const Sums& sums = accumulator.layout();
    const bool squared = lanes > 1 && lane >= sums.weight_lanes();
    const RawColumn& column = columns_.lanes[squared ? lane - sums.weight_lanes() : lane];
    Weight<A> weights[size];
    FACET_UNROLL
    for (int i = 0; i < size; ++i) weights[i] = A == Arithmetic::count ? 1 : column.constant;
    if constexpr (A != Arithmetic::count) {
      if (!general || column.data != nullptr) {
        visit_known<Known>(column, [&](const auto* data) {
          if constexpr (A != Arithmetic::integer ||
                        std::integral<std::remove_cvref_t<decltype(*data)>>) {
            load(data, column.stride, tile, weights,
                 [](auto weight) { return static_cast<Weight<A>>(promote(weight)); });
          }
        });
      }
    }
    Held<A> held = kept;
    FACET_UNROLL
    for (int i = 0; i < size; ++i) {
      if (cells[i] >= sums.cells) continue;
      accumulator.add(held, lane, cells[i], squared ? square(weights[i]) : weights[i]);
    }
    kept = held;
  }

  Lookups<axes> lookups_;
  FillColumns<axes, lanes> columns_;
};

template <Arithmetic A, class Exec>
void launch(const Exec& exec, const State& state, const FillProblem& problem,
            const FillPolicy& policy, const FillColumns<>& columns) {
  const auto launch_for = [&]<class Known>(Known) {
    using Source = ColumnSource<A, Known>;
    TeamFill<A, Exec, Source>::launch(exec, state, policy, problem.items, Source(state, columns));
  };
  if constexpr (!runs_on_host<Exec> && A != Arithmetic::integer) {
    const Lookup& lookup = state.locator.lookups.axis[0];
    const auto all_are = [&]<class T>(T) {
      return state.locator.lookups.rank == 1 && state.sums.lanes() == 1 && !lookup.paired &&
             holds<T>(columns.keys[0]) && (A == Arithmetic::count || holds<T>(columns.lanes[0]));
    };
    if (all_are(float{})) return launch_for(float{});
    if (all_are(double{})) return launch_for(double{});
    if constexpr (A == Arithmetic::count) {
      if (all_are(std::int32_t{})) return launch_for(std::int32_t{});
    }
  }
  launch_for(AnyType{});
}

}  // namespace

void fill_in_teams(const Instance& exec, const State& state, const FillProblem& problem,
                   const FillPolicy& policy, const FillColumns<>& columns) {
  visit_arithmetic(problem.arithmetic, [&]<Arithmetic A>(std::integral_constant<Arithmetic, A>) {
    std::visit([&](const auto& space) { launch<A>(space, state, problem, policy, columns); }, exec);
  });
}

}  // namespace facet::detail
