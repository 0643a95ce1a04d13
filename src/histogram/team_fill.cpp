#include <facet/histogram/detail/team_fill.hpp>

#include "fill.hpp"
#include "tile_adder.hpp"

#include <variant>

namespace facet::detail {
namespace {

/// Feeds a team from columns. With a `Known` type it takes one axis and one lane, all of that type,
/// and no filter, as the commonest fills do.
template <Arithmetic A, class Known>
class ColumnSource {
  static constexpr bool general = std::same_as<Known, AnyType>;
  using Adder = TileAdder<A, Known, general ? limits::rank : 1,
                          general && A != Arithmetic::count ? 2 * limits::weights : 1, tile_size>;

 public:
  static constexpr int items_per_step = tile_size;

  ColumnSource(const State& state, const FillColumns<>& columns)
      : adder_(state, columns), keep_(columns.keep) {}

  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION void feed(TeamThread<A, Exec>& thread, Share share) const {
    using Samples = Tile<tile_size>;
    const bool filters = general && keep_ != nullptr;
    typename Adder::Holders held;
    for_each_tile<Samples>(share, thread.rank, thread.team_size, [&](const Samples& tile) {
      const auto is_kept = [&](int i) {
        return tile.offset(i) < tile.left && (!filters || keep_[tile.item(i)] != 0);
      };
      adder_.add(thread, held, tile, tile.whole() && !filters, is_kept,
                 [](const RawColumn& column) -> const RawColumn& { return column; });
    });
    Adder::release(thread, held);
  }

 private:
  Adder adder_;
  const std::uint8_t* keep_;
};

template <Arithmetic A, class Exec>
void launch(const Exec& exec, const State& state, const FillJob& job) {
  const FillColumns<>& columns = job.columns;
  const auto launch_for = [&]<class Known>(Known) {
    using Source = ColumnSource<A, Known>;
    TeamFill<A, Exec, Source>::launch(exec, state, job.policy, job.problem.items,
                                      Source(state, columns));
  };
  if constexpr (!runs_on_host<Exec> && A != Arithmetic::integer) {
    const Lookup& lookup = state.locator.lookups.axis[0];
    const auto all_are = [&]<class T>(T) {
      return state.locator.lookups.rank == 1 && state.sums.lanes() == 1 && !lookup.paired &&
             columns.keep == nullptr && holds<T>(columns.keys[0]) &&
             (A == Arithmetic::count || holds<T>(columns.lanes[0]));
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

void fill_in_teams(const Instance& exec, const State& state, const FillJob& job) {
  visit_arithmetic(job.problem.arithmetic,
                   [&]<Arithmetic A>(std::integral_constant<Arithmetic, A>) {
                     std::visit([&](const auto& space) { launch<A>(space, state, job); }, exec);
                   });
}

}  // namespace facet::detail
