#include "tile_machine.hpp"

#include <facet/core/arithmetic.hpp>
#include <facet/exec/limits.hpp>
#include <facet/exec/teams.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>

#include "exec/reduce.hpp"
#include "expression/fold.hpp"
#include "expression/machines.hpp"

namespace facet::detail {
namespace {

template <class Word, class Machine>
struct FoldTile {
  std::uint32_t elements;
  const typename Machine::Tile& tile;
  Bits128& partial;

  template <int Case, class Is = FoldCase<Case>, class T = typename Is::Element>
  KOKKOS_FORCEINLINE_FUNCTION void call() const {
    if constexpr (Is::occurs && sizeof(T) <= sizeof(Word)) {
      using Partial = typename Is::Partial;
      auto total = from_word<Partial>(partial);
      FACET_UNROLL
      for (int i = 0; i < Machine::size; ++i) {
        if ((elements >> i & 1U) == 0) continue;
        total = joined<Is::opcode>(total, convert<Partial>(from_word<T>(tile.words[i])));
      }
      partial = to_word<Bits128>(total);
    }
  }
};

/// One kernel serves with and without a fold, since each holds all routines and is slow to compile.
template <class Word, class AnyCode>
struct Evaluate {
  using Machine = TileMachine<Word, AnyCode>;

  std::int64_t threads;
  Subtotal* partials;  ///< One for each thread; null with no fold.
  Subtotal start;
  int fold_case;
  TiledCode<AnyCode> code;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* /*scratch*/) const {
    const std::int64_t thread =
        std::int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    if (thread >= threads) return;
    typename Machine::Slots slots;
    Subtotal partial = start;
    for (std::int64_t tile = thread; tile < code.tiling.tiles; tile += threads) {
      const Machine machine(code, tile);

      const auto result = machine.run(slots);
      if (partials == nullptr) continue;
      const std::uint32_t elements = machine.elements(slots);
      partial.kept += Kokkos::Experimental::popcount_builtin(elements);
      dispatch<0, fold_cases>(fold_case, FoldTile<Word, Machine>{elements, result, partial.value});
    }
    if (partials != nullptr) partials[thread] = partial;
  }
};

struct JoinPartials {
  using value_type = Subtotal;  // NOLINT(readability-identifier-naming): as Kokkos spells it

  Fold fold;
  const Subtotal* partials;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Subtotal& total) const {
    fold.join(total, partials[i]);
  }
  KOKKOS_FUNCTION void init(Subtotal& total) const { total = fold.start; }
  KOKKOS_FUNCTION void join(Subtotal& total, const Subtotal& other) const {
    fold.join(total, other);
  }
  KOKKOS_FUNCTION void final(Subtotal& total) const { fold.finish(total); }
};

template <class Word, class AnyCode, class Exec>
void launch(const Exec& exec, const Code& code, const Fold* fold, Subtotal* partials) {
  constexpr const char* label = "facet::evaluate";
  const TiledCode<AnyCode> tiled(code);
  // A thread takes a few tiles, which share the cost of its start; with a fold, as many as it can.
  const std::int64_t resident = partial_count(exec, code);
  const std::int64_t threads =
      resident * (fold != nullptr ? 1 : 1 + tiled.tiling.tiles / resident / 8);
  // The threads share nothing, and small teams spread a short array over more compute units.
  const DeviceLimits device = limits_of(exec);
  const int team_size = std::max(device.max_team_size / 4, device.lanes);
  // Kokkos's own loop over a range would take registers that the machine needs.
  launch_teams(
      exec, label, {static_cast<int>(divide_up(threads, team_size)), team_size, 0},
      Evaluate<Word, AnyCode>{threads, partials, fold != nullptr ? fold->start : Subtotal{},
                              fold != nullptr ? fold->elements : 0, tiled});
  if (fold != nullptr)
    queue_reduction(exec, "facet::reduce", threads, JoinPartials{*fold, partials});
}

template <class Exec>
void launch_for_width(const Exec& exec, const Code& code, const Fold* fold, Subtotal* partials) {
  const auto with_word = [&]<class Word>(Word /*word*/) {
    if (ShortCode::fits(code)) return launch<Word, ShortCode>(exec, code, fold, partials);
    launch<Word, Code>(exec, code, fold, partials);
  };
  if (code.width <= 4) return with_word(std::uint32_t{});
  if (code.width == 8) return with_word(std::uint64_t{});
  launch<Bits128, Code>(exec, code, fold, partials);
}

}  // namespace

std::int64_t partial_count(const Instance& instance, const Code& code) {
  // A compute unit has registers for as many threads as its largest team.
  const DeviceLimits device = limits_of(instance);
  return std::clamp<std::int64_t>(Tiling(code).tiles, 1,
                                  device.compute_units * device.max_team_size);
}

void run_on_gpu(const Instance& instance, const Code& code, const Fold* fold, Subtotal* partials) {
  by_kind(instance, [&](const auto& exec) { launch_for_width(exec, code, fold, partials); }, [] {});
}

}  // namespace facet::detail
