#pragma once

#include <facet/core/arithmetic.hpp>
#include <facet/exec/limits.hpp>
#include <facet/exec/teams.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>

#include "exec/reduce.hpp"
#include "expression/evaluate.hpp"
#include "expression/reducer.hpp"
#include "tile_evaluator.hpp"

// The kernels of the GPU's evaluator. The library instantiates them for a GPU alone, and a test
// does so for a host space.
namespace facet::detail {

template <class Word, class Evaluator>
struct ReduceTile {
  std::uint32_t elements;
  const typename Evaluator::Tile& tile;
  Bits128& partial;

  template <int Case, class R = ReductionCase<Case>, class T = typename R::Element>
  KOKKOS_FORCEINLINE_FUNCTION void call() const {
    if constexpr (R::occurs && sizeof(T) <= sizeof(Word)) {
      using Partial = typename R::Partial;
      auto total = from_word<Partial>(partial);
      FACET_UNROLL
      for (int i = 0; i < Evaluator::size; ++i) {
        if ((elements >> i & 1U) == 0) continue;
        total = joined<R::opcode>(total, convert<Partial>(from_word<T>(tile.words[i])));
      }
      partial = to_word<Bits128>(total);
    }
  }
};

/// This kernel holds all routines and compiles slowly, so it serves with or without a reduction.
template <class Word, class AnyBytecode>
struct EvaluateTiles {
  using Evaluator = TileEvaluator<Word, AnyBytecode>;

  std::int64_t threads;
  PartialResult* partials;  ///< One for each thread; null without a reduction.
  PartialResult start;
  int reduction_case;
  TiledBytecode<AnyBytecode> code;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* /*scratch*/) const {
    const std::int64_t thread =
        std::int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    if (thread >= threads) return;
    typename Evaluator::Slots slots;
    PartialResult partial = start;
    for (std::int64_t tile = thread; tile < code.tiling.tiles; tile += threads) {
      const Evaluator evaluator(code, tile);
      const auto result = evaluator.run(slots);
      if (partials == nullptr) continue;
      const std::uint32_t elements = evaluator.elements(slots);
      partial.passed += Kokkos::Experimental::popcount_builtin(elements);
      dispatch<0, reduction_cases>(reduction_case,
                                   ReduceTile<Word, Evaluator>{elements, result, partial.value});
    }
    if (partials != nullptr) partials[thread] = partial;
  }
};

struct JoinPartials {
  using value_type = PartialResult;  // NOLINT(readability-identifier-naming): as Kokkos spells it

  Reducer reducer;
  const PartialResult* partials;

  KOKKOS_FUNCTION void operator()(std::int64_t i, PartialResult& total) const {
    reducer.join(total, partials[i]);
  }
  KOKKOS_FUNCTION void init(PartialResult& total) const { total = reducer.start; }
  KOKKOS_FUNCTION void join(PartialResult& total, const PartialResult& other) const {
    reducer.join(total, other);
  }
  KOKKOS_FUNCTION void final(PartialResult& total) const { reducer.finish(total); }
};

/// Queues the kernel for `resident` threads, which the device can run at once, or a multiple of
/// that.
template <class Word, class Exec>
void launch_tiles(const Exec& exec, const Bytecode& code, const Reducer* reducer,
                  PartialResult* partials, std::int64_t resident) {
  // The threads share nothing, and small teams spread a short array over more compute units.
  const DeviceLimits device = limits_of(exec);
  const int team_size = std::max(device.max_team_size / 4, device.lanes);
  const auto launch = [&]<class AnyBytecode>(const TiledBytecode<AnyBytecode>& tiled) {
    // A thread takes a few tiles, to spread the cost of its start. In a reduction it takes as many
    // as it can, so that there are few partial results.
    const std::int64_t threads =
        resident * (reducer != nullptr ? 1 : 1 + tiled.tiling.tiles / resident / 8);
    // Kokkos's own loop over a range would take registers that the evaluator needs.
    launch_teams(exec, "facet::evaluate",
                 {static_cast<int>(divide_up(threads, team_size)), team_size, 0},
                 EvaluateTiles<Word, AnyBytecode>{
                     threads, partials, reducer != nullptr ? reducer->start : PartialResult{},
                     reducer != nullptr ? reducer->element_case : 0, tiled});
  };
  if constexpr (sizeof(Word) <= sizeof(double)) {
    if (ShortBytecode::fits(code)) return launch(TiledBytecode<ShortBytecode>(code));
  }
  launch(TiledBytecode<Bytecode>(code));
}

/// As `evaluate_on_gpu`, on any space.
template <class Exec>
void evaluate_in_tiles(const Exec& exec, const Bytecode& code, const Reducer* reducer,
                       PartialResult* partials) {
  const std::int64_t resident = partial_count(exec, code);
  const auto launch = code.width <= 4   ? &launch_tiles<std::uint32_t, Exec>
                      : code.width == 8 ? &launch_tiles<std::uint64_t, Exec>
                                        : &launch_tiles<Bits128, Exec>;
  launch(exec, code, reducer, partials, resident);
  if (reducer != nullptr)
    queue_reduction(exec, "facet::reduce", resident, JoinPartials{*reducer, partials});
}

}  // namespace facet::detail
