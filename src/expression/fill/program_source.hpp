#pragma once

#include <facet/histogram/detail/fill/team_fill.hpp>

#include <algorithm>

#include "expression/team/tile_evaluator.hpp"
#include "histogram/fill/fill.hpp"

namespace facet::detail {

// These limits keep the kernel's arguments within the 4 KB that every GPU takes.
inline constexpr int most_fused_axes = 3;
inline constexpr int most_fused_weights = 4;
using FillBytecode = SizedBytecode<10, limits::program_constants, limits::program_steps + 8>;

/// A program as a source on a GPU. Its items are the evaluator's tiles, and its results are all
/// `float` or `double`.
template <Accumulator A, class Word>
class ProgramSource {
  using Evaluator = TileEvaluator<Word, FillBytecode>;
  using Shape = TileShape<Evaluator::size, most_fused_axes,
                          A::traits.counts ? 1 : most_fused_weights, !A::traits.counts>;

  /// Where the evaluator leaves a result.
  struct Result {
    std::uint8_t slot;
    bool is_float;
  };

 public:
  static constexpr int items_per_tile = 1;

  /// The results in the evaluator's slots.
  struct Tile : Shape {
    const ProgramSource& source;
    const typename Evaluator::Slots& slots;
    std::uint32_t mask;

    KOKKOS_FORCEINLINE_FUNCTION int axes() const { return source.axes_; }
    KOKKOS_FORCEINLINE_FUNCTION int channels() const { return source.channels_; }
    KOKKOS_FORCEINLINE_FUNCTION bool is_full() const { return mask == Evaluator::all_elements; }
    KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const { return (mask >> i & 1U) != 0; }

    KOKKOS_FORCEINLINE_FUNCTION bool has_floats(int result) const {
      return sizeof(Word) == sizeof(float) || source.results_[result].is_float;
    }

    template <class Stored = float, class Real>
    KOKKOS_FORCEINLINE_FUNCTION void floats(int result, Real (&values)[Shape::size]) const {
      const auto tile = slots[source.results_[result].slot];
      FACET_UNROLL
      for (int i = 0; i < Shape::size; ++i) values[i] = from_word<Stored>(tile.words[i]);
    }

    KOKKOS_FORCEINLINE_FUNCTION void keys(int axis, const Lookup& /*lookup*/,
                                          const Tables& /*tables*/,
                                          double (&keys)[Shape::size]) const {
      doubles(axis, keys);
    }

    KOKKOS_FORCEINLINE_FUNCTION void weights(int channel, double (&weights)[Shape::size]) const {
      if (source.is_weighted_) doubles(axes() + channel, weights);
    }

    KOKKOS_FORCEINLINE_FUNCTION void doubles(int result, double (&values)[Shape::size]) const {
      if constexpr (sizeof(Word) == sizeof(double)) {
        if (!has_floats(result)) return floats<double>(result, values);
      }
      floats(result, values);
    }
  };

  template <class Exec>
  static void fill(const Exec& exec, const FillJob& job, const Bytecode& code, InputTypes types) {
    using Target = TeamTarget<A, most_fused_axes>;
    static_assert(sizeof(TeamFill<ProgramSource, Target>) <= 4096);
    const ProgramSource source(*job.state, code, types);
    launch_fill(exec, job.policy.team_shape(), source.code_.tiling.tiles, source,
                Target(*job.state, job.policy));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void feed(const Team& team, Share share, char* /*scratch*/,
                                        TileAdder<A>& adder) const {
    typename Evaluator::Slots slots;
    Run<A> runs[Shape::runs];
    for (std::int64_t tile = share.begin + team.team_rank(); tile < share.end;
         tile += team.team_size()) {
      const Evaluator evaluator(code_, tile);
      evaluator.run(slots);
      adder.add(Tile{{}, *this, slots, evaluator.elements(slots)}, runs);
    }
    adder.template flush<Shape>(runs);
  }

 private:
  ProgramSource(const State& state, const Bytecode& code, InputTypes types)
      : code_(code),
        axes_(static_cast<int>(state.axes.size())),
        channels_(state.sums.weights),
        is_weighted_(types.size() > state.axes.size()) {
    for (std::size_t k = 0; k < types.size(); ++k) {
      results_[k] = {code.steps[code.results[k]].slot, types[k] == sample_type<float>()};
    }
  }

  TiledBytecode<FillBytecode> code_;
  Result results_[most_fused_axes + most_fused_weights] = {};
  int axes_, channels_;
  bool is_weighted_;
};

/// Queues the fill if there is a kernel for it, and returns whether there is. The library
/// instantiates this for a GPU, and a test for a host space.
template <class Exec>
bool fill_from_program(const Exec& exec, const FillJob& job, const Bytecode& code,
                       InputTypes types) {
  const State& state = *job.state;
  const auto is_real = [](std::optional<SampleType> type) {
    return type == sample_type<float>() || type == sample_type<double>();
  };
  const auto fill_with = [&]<class A>(A) {
    if (job.problem.accumulator != id_of<A>) return false;
    code.width == 8 ? ProgramSource<A, std::uint64_t>::fill(exec, job, code, types)
                    : ProgramSource<A, std::uint32_t>::fill(exec, job, code, types);
    return true;
  };
  return job.policy.strategy != Strategy::partition && code.width <= 8 &&
         FillBytecode::fits(code) && std::ssize(state.axes) <= most_fused_axes &&
         state.sums.weights <= most_fused_weights && state.sums.components == 1 &&
         !state.locator.lookups.any_mapped && std::ranges::all_of(types, is_real) &&
         (fill_with(Count{}) || fill_with(RealSum{}));
}

}  // namespace facet::detail
