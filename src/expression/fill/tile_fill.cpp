#include <algorithm>

#include "exec/loops.hpp"
#include "expression/machines.hpp"
#include "expression/team/tile_machine.hpp"
#include "histogram/fill/fill.hpp"
#include "histogram/fill/team/tile_adder.hpp"

namespace facet::detail {
namespace {

// With more, the kernel's arguments would pass the 4 KB that every GPU takes.
constexpr int most_axes = 3;
constexpr int most_weights = 4;
using FillCode = SizedCode<10, limits::program_constants, limits::program_steps + 8>;

/// Feeds a team from the evaluator's slots. Its items are tiles.
template <Arithmetic A, class Word>
class ProgramSource {
  using Machine = TileMachine<Word, FillCode>;
  static constexpr int size = Machine::size;
  using Adder = TileAdder<A, std::conditional_t<sizeof(Word) == 4, float, AnyFloat>, most_axes,
                          A == Arithmetic::count ? 1 : most_weights, size>;

 public:
  static constexpr int items_per_step = 1;

  template <class Exec>
  static void fill(const Exec& exec, const State& state, const Code& code, const FillJob& job) {
    const ProgramSource source(state, code, job);
    static_assert(sizeof(TeamFill<A, Exec, ProgramSource>) <= 4096);
    TeamFill<A, Exec, ProgramSource>::launch(exec, state, job.policy, source.code_.tiling.tiles,
                                             source);
  }

  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION void feed(TeamThread<A, Exec>& thread, Share share) const {
    typename Machine::Slots slots;
    typename Adder::Holders held;
    const auto in_slot = [&](const RawColumn& column) {
      const std::int64_t stride = sizeof(Word) == 8 && holds<float>(column) ? 2 : 1;
      return RawColumn{slots.data(static_cast<std::uint32_t>(column.size)), size, stride,
                       column.type};
    };
    for (std::int64_t tile = share.begin + thread.rank; tile < share.end;
         tile += thread.team_size) {
      const Machine machine(code_, tile);

      machine.run(slots);
      const std::uint32_t elements = machine.elements(slots);
      const Tile<size, size> results{0, size, size};
      std::uint32_t cells[size];
      adder_.find(
          thread, results, elements == Machine::all_elements,
          [=](int i) { return (elements >> i & 1U) != 0; }, in_slot, cells);
      adder_.add(thread, held, results, in_slot, cells);
    }
    Adder::release(thread, held);
  }

 private:
  ProgramSource(const State& state, const Code& code, const FillJob& job)
      : adder_(state, with_slots(state, code, job.columns)), code_(code) {}

  /// Each column's `size` becomes the number of its slot.
  static FillColumns<> with_slots(const State& state, const Code& code, FillColumns<> columns) {
    const std::uint8_t* result = code.results;
    for (RawColumn& keys : std::span(columns.keys, state.axes.size())) {
      keys.size = code.steps[*result++].slot;
    }
    for (RawColumn& weights : columns.lanes) {
      if (weights.data != nullptr) weights.size = code.steps[*result++].slot;
    }
    return columns;
  }

  Adder adder_;
  TiledCode<FillCode> code_;
};

bool has_kernel(const State& state, const Code& code, const FillJob& job) {
  const auto is_float = [](const RawColumn& column) {
    return column.data == nullptr || holds<float>(column) || holds<double>(column);
  };
  const Arithmetic arithmetic = job.problem.arithmetic;
  return (arithmetic == Arithmetic::count || arithmetic == Arithmetic::real) &&
         job.policy.strategy != Strategy::partition && code.width <= 8 && FillCode::fits(code) &&
         std::ssize(state.axes) <= most_axes && state.sums.weights <= most_weights &&
         state.sums.parts == 1 && !state.locator.lookups.any_mapped &&
         std::ranges::all_of(job.columns.keys, is_float) &&
         std::ranges::all_of(job.columns.lanes, is_float);
}

template <Arithmetic A, class Exec>
void fill_for_width(const Exec& exec, const State& state, const Code& code, const FillJob& job) {
  if (code.width == 8) return ProgramSource<A, std::uint64_t>::fill(exec, state, code, job);
  ProgramSource<A, std::uint32_t>::fill(exec, state, code, job);
}

}  // namespace

bool fill_from_tiles(const Instance& instance, const State& state, const Code& code,
                     const FillJob& job) {
  if (!has_kernel(state, code, job)) return false;
  const auto on_gpu = [&](const auto& exec) {
    if (job.problem.arithmetic == Arithmetic::count) {
      return fill_for_width<Arithmetic::count>(exec, state, code, job);
    }
    fill_for_width<Arithmetic::real>(exec, state, code, job);
  };
  by_kind(instance, on_gpu, [] {});
  return !is_host(instance);
}

}  // namespace facet::detail
