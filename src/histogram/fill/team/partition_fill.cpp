#include <facet/histogram/detail/team_fill.hpp>

#include "column_source.hpp"
#include "histogram/fill/fill.hpp"

#include <bit>
#include <variant>

// Counts in more cells than scratch memory holds, with no atomic operation per sample on the
// device's memory. One kernel sorts the samples into parts, and a second has a team count each.

namespace facet::detail {
namespace {

constexpr Arithmetic counts = Arithmetic::count;

/// Four samples, each as its place in its part, or `absent`.
using Quad = std::uint64_t;
constexpr std::uint32_t absent = 0xffff;

/// How the cells are dealt out, and where the samples wait between the kernels.
struct Partition {
  Partition(const FillPolicy& policy, std::byte* space)
      : parts(policy.parts),
        part_bits(std::countr_zero(policy.parts)),
        capacity(policy.part_capacity),
        quad_bits(std::countr_zero(policy.part_capacity / 4)),
        teams(policy.workers),
        rounds(policy.rounds),
        quads(reinterpret_cast<Quad*>(space)),
        stored_rounds(reinterpret_cast<int*>(quads + parts * part_quads())) {}

  // Neighbouring cells go to different parts, and so do those a power of two apart.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t place_of(std::uint32_t cell) const {
    return cell >> part_bits;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t part_of(std::uint32_t cell) const {
    return (cell + 37 * place_of(cell)) & (parts - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t cell_of(std::uint32_t part,
                                                                  std::uint32_t place) const {
    return place << part_bits | ((part - 37 * place) & (parts - 1));
  }

  /// A part holds the rounds of one team after another.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t part_quads() const {
    return static_cast<std::uint32_t>(teams * rounds) << quad_bits;
  }

  std::uint32_t parts;
  int part_bits;
  std::uint32_t capacity;
  int quad_bits;
  int teams, rounds;
  Quad* quads;
  int* stored_rounds;  ///< by each team
};

/// Gathers samples by part in scratch memory, and stores them a round at a time.
template <class Columns>
struct Sorter {
  static constexpr int items_per_step = tile_size;
  static constexpr bool takes_the_team = true;

  Columns columns;
  Partition partition;
  std::int64_t first;
  std::uint32_t staging_offset, round_items;

  template <class Exec, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void feed(TeamThread<counts, Exec>& thread, Share share,
                                        const Team& team, char* scratch) const {
    const std::uint32_t quad_count = partition.parts << partition.quad_bits;
    auto* quads = reinterpret_cast<Quad*>(scratch + staging_offset);
    auto* places = reinterpret_cast<unsigned char*>(quads);
    auto* lengths = reinterpret_cast<std::uint32_t*>(quads + quad_count);
    const auto each = [&](std::uint32_t count, const auto& body) {
      for (std::uint32_t i = thread.rank; i < count; i += thread.team_size) body(i);
    };
    each(quad_count, [&](std::uint32_t i) { quads[i] = ~Quad{0}; });
    each(partition.parts, [&](std::uint32_t i) { lengths[i] = 0; });
    team.team_barrier();

    const auto stage = [&](std::uint32_t cell) {
      const std::uint32_t part = partition.part_of(cell);
      const std::uint32_t position = ScratchArray<std::uint32_t>(lengths).fetch_add(part, 1);
      if (position >= partition.capacity) return false;
      store_half_word(places + 2 * (part * partition.capacity + position),
                      partition.place_of(cell));
      return true;
    };
    Held<counts> held;
    const auto sort = [&](const typename Columns::Samples& /*tile*/,
                          const std::uint32_t(&cells)[tile_size]) {
      thread.tally(cells);
      FACET_UNROLL
      for (int i = 0; i < tile_size; ++i) {
        if (cells[i] >= thread.accumulator.layout().cells) continue;
        auto addend = Addend<counts>::of(cells[i], 1);
        if (held.addend.absorb(addend)) continue;
        if (recurs(cells, i)) Kokkos::kokkos_swap(held.addend, addend);
        if (addend.sum != 1 || !stage(addend.cell)) thread.accumulator.deposit(0, addend);
      }
    };

    int stored = 0;
    for (std::int64_t begin = share.begin; begin < share.end; begin += round_items) {
      const std::int64_t end = Kokkos::min(begin + round_items, share.end);
      columns.locate(thread, {first + begin, first + end}, sort);
      team.team_barrier();
      // Where most samples are held or out of range, a few rounds go together.
      std::uint32_t waiting = 0;
      for (int part = 0; part < 8; ++part) waiting += lengths[part];
      team.team_barrier();
      if (end < share.end && waiting < 3 * partition.capacity) continue;
      const std::uint32_t round = team.league_rank() * partition.rounds + stored++;
      each(quad_count, [&](std::uint32_t i) {
        const std::uint32_t within = i & ((1U << partition.quad_bits) - 1);
        partition.quads[(i >> partition.quad_bits) * partition.part_quads() +
                        (round << partition.quad_bits) + within] = quads[i];
        quads[i] = ~Quad{0};
      });
      each(partition.parts, [&](std::uint32_t i) { lengths[i] = 0; });
      team.team_barrier();
    }
    thread.accumulator.release(held, 0);
    if (thread.rank == 0) partition.stored_rounds[team.league_rank()] = stored;
  }

  /// The barriers keep these stores apart from the loads of whole quads.
  KOKKOS_FORCEINLINE_FUNCTION static void store_half_word(unsigned char* place,
                                                          std::uint32_t value) {
    using HalfWord [[gnu::may_alias]] = std::uint16_t;
    *reinterpret_cast<HalfWord*>(place) = static_cast<std::uint16_t>(value);
  }
};

/// Counts the samples of one part.
template <class Exec>
struct PartCounter {
  Partition partition;
  SharedSums<counts, Exec> result;
  std::uint32_t places;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* scratch) const {
    constexpr std::uint32_t batch = 8;  // loads in flight
    const auto threads = static_cast<std::uint32_t>(team.team_size());
    const auto part = static_cast<std::uint32_t>(team.league_rank());
    auto* counters = reinterpret_cast<std::uint32_t*>(scratch);
    for (std::uint32_t i = team.team_rank(); i < places; i += threads) counters[i] = 0;
    team.team_barrier();

    const std::uint32_t count = partition.part_quads();
    const std::uint32_t per_team = static_cast<std::uint32_t>(partition.rounds)
                                   << partition.quad_bits;
    const Quad* quads = partition.quads + std::size_t{part} * count;
    for (std::uint32_t start = team.team_rank(); start < count; start += batch * threads) {
      Quad loaded[batch];
      FACET_UNROLL
      for (std::uint32_t k = 0; k < batch; ++k) {
        const std::uint32_t i = start + k * threads;
        const bool is_stored = i < count && static_cast<int>(i % per_team >> partition.quad_bits) <
                                                partition.stored_rounds[i / per_team];
        loaded[k] = is_stored ? quads[i] : ~Quad{0};
      }
      FACET_UNROLL
      for (std::uint32_t k = 0; k < 4 * batch; ++k) {
        const std::uint32_t place =
            static_cast<std::uint32_t>(loaded[k / 4] >> k % 4 * 16) & absent;
        if (place != absent) ScratchArray<std::uint32_t>(counters).increment(place);
      }
    }
    team.team_barrier();
    for (std::uint32_t i = team.team_rank(); i < places; i += threads) {
      result.contribute(partition.cell_of(part, i), counters[i]);
    }
  }
};

template <class Exec>
void fill_parts(const Exec& exec, const State& state, const FillJob& job) {
  const FillPolicy& policy = job.policy;
  const Partition partition(policy, state.parts.memory.get());
  const std::uint32_t places = partition.place_of(state.sums.cells - 1) + 1;
  const PartCounter<Exec> counter{partition, SharedSums<counts, Exec>(state.sums), places};
  FillPolicy overflow = policy;
  overflow.strategy = Strategy::team_cache;
  const std::int64_t step = std::int64_t{tile_size} * policy.team_size;
  const std::int64_t most =
      std::int64_t{policy.rounds} * policy.round_items / step * step * policy.workers;
  with_source<counts, Exec>(state, job.columns, [&]<class Columns>(const Columns& columns) {
    for (std::int64_t first = 0; first < job.problem.items; first += most) {
      TeamFill<counts, Exec, Sorter<Columns>>::launch(
          exec, state, overflow, std::min(most, job.problem.items - first),
          {columns, partition, first, policy.staging_offset, policy.round_items});
      launch_teams(exec, "facet::count parts",
                   {static_cast<int>(policy.parts), policy.counting_team_size,
                    places * sizeof(std::uint32_t)},
                   counter);
    }
  });
}

}  // namespace

bool reserve_partition(const Instance& exec, State& state, const FillProblem& problem,
                       const FillPolicy& policy) {
  // The work space grows only once, since freeing a second one that it outgrew would fence.
  std::size_t bytes = policy.workspace_bytes();
  if (state.parts.bytes > 0 && state.parts.bytes < bytes) {
    bytes = std::max(bytes, greatest_workspace(limits_of(exec), problem));
  }
  try {
    if (!state.parts_refused) state.parts.grow(exec, bytes);
  } catch (const OutOfMemoryError&) {
    state.parts_refused = true;
  }
  return !state.parts_refused;
}

void fill_by_partition(const Instance& exec, const State& state, const FillJob& job) {
  std::visit([&](const auto& space) { fill_parts(space, state, job); }, exec);
}

}  // namespace facet::detail
