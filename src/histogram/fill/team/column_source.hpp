#pragma once

#include <facet/histogram/detail/fill/team_fill.hpp>

#include <algorithm>

#include "column_tile.hpp"
#include "histogram/fill/fill.hpp"

namespace facet::detail {

/// Columns as a source on a GPU. With a `Known` type it takes one axis and one weight, both of that
/// type, and no mask, as the commonest fills do.
template <Accumulator A, class Known>
class ColumnSource {
  static constexpr bool general = std::same_as<Known, AnyType>;
  static constexpr bool weighs_freely = general && !A::traits.counts;
  using Shape = TileShape<tile_size, general ? limits::rank : 1,
                          weighs_freely ? most_weight_channels : 1, weighs_freely>;
  using Place = TilePlace<tile_size, 4, !general>;

 public:
  using Target = TeamTarget<A, Shape::most_axes>;
  using Tile = ColumnTile<Known, Shape, Place>;

  static constexpr int items_per_tile = tile_size;

  explicit ColumnSource(const Samples& samples) : mask_(samples.mask) {
    std::copy_n(samples.keys, Shape::most_axes, keys_);
    std::copy_n(samples.weights, Shape::most_channels, weights_);
  }

  /// Leaves out all samples but those whose cell or tally has one of these numbers.
  void confine(Share numbers) {
    first_ = static_cast<std::uint32_t>(numbers.begin);
    count_ = static_cast<std::uint32_t>(numbers.end - numbers.begin);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void feed(const Team& team, Share share, char* /*scratch*/,
                                        TileAdder<A>& adder) const {
    Run<A> runs[Shape::runs];
    locate(team, share, adder, [&](const Tile& tile, const std::uint32_t(&cells)[tile_size]) {
      adder.add(tile, cells, runs);
    });
    adder.template flush<Shape>(runs);
  }

  /// Calls `use(tile, cells)` for each of the thread's tiles in a share.
  template <class Team, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const Team& team, Share share, const TileAdder<A>& adder,
                                          const Use& use) const {
    for_each_tile<Place>(share, team.team_rank(), team.team_size(), [&](const Place& place) {
      const Tile tile{{},
                      place,
                      keys_,
                      adder.rank,
                      weights_,
                      adder.sums().weight_channels(),
                      general ? mask_ : nullptr};
      std::uint32_t cells[tile_size];
      adder.locate(tile, cells);
      if (!A::traits.counts && count_ != 0) {
        FACET_UNROLL
        for (int i = 0; i < tile_size; ++i) {
          if (cells[i] - first_ >= count_) cells[i] = adder.nowhere();
        }
      }
      use(tile, cells);
    });
  }

 private:
  RawColumn keys_[Shape::most_axes];
  RawColumn weights_[Shape::most_channels];
  const std::uint8_t* mask_;
  std::uint32_t first_ = 0, count_ = 0;  // See `confine`.
};

/// Calls `body(source)` with the lightest source that takes the columns.
template <Accumulator A, class Body>
void with_column_source(const State& state, const Samples& samples, const Body& body) {
  const auto all_are = [&]<class T>(T) {
    return state.axes.size() == 1 && state.sums.channels() == 1 &&
           !state.locator.lookups.any_mapped && samples.mask == nullptr &&
           holds<T>(samples.keys[0]) && (A::traits.counts || holds<T>(samples.weights[0]));
  };
  if constexpr (A::traits.counts || std::floating_point<typename A::Weight>) {
    if (all_are(float{})) return body(ColumnSource<A, float>(samples));
    if (all_are(double{})) return body(ColumnSource<A, double>(samples));
  }
  if constexpr (A::traits.counts) {
    if (all_are(std::int32_t{})) return body(ColumnSource<A, std::int32_t>(samples));
  }
  body(ColumnSource<A, AnyType>(samples));
}

/// The library instantiates this for a GPU, and a test for a host space.
template <class Exec>
void fill_in_teams(const Exec& exec, const FillJob& job, const Samples& samples) {
  visit_accumulator(job.problem.accumulator, [&]<class A>(A) {
    with_column_source<A>(*job.state, samples, [&]<class Source>(Source source) {
      const std::int64_t numbers = std::int64_t{job.problem.cells} + nan_tally + 1;
      const int passes = job.policy.passes;
      for (int pass = 0; pass < passes; ++pass) {
        if (passes > 1) source.confine(share_of(numbers, 1, pass, passes));
        launch_fill(exec, job.policy.team_shape(), job.problem.items, source,
                    typename Source::Target(*job.state, job.policy));
      }
    });
  });
}

}  // namespace facet::detail
