#pragma once

#include <facet/histogram/detail/fill/team_fill.hpp>

#include "column_source.hpp"
#include "histogram/fill/fill.hpp"

#include <bit>

// Counts in more cells than scratch memory holds, with no atomic operation per sample on the
// device's memory. One kernel sorts the samples into partitions, and a second has a team count
// each.

namespace facet::detail {

/// Four samples, each as its place in its partition, or `absent`.
using Quad = std::uint64_t;
inline constexpr std::uint32_t absent = 0xffff;

/// How the cells are dealt out, and where the samples wait between the kernels.
struct Partitioning {
  Partitioning(const FillPolicy& policy, std::byte* space)
      : partitions(policy.partitions),
        partition_bits(std::countr_zero(policy.partitions)),
        capacity(policy.partition_capacity),
        quad_bits(std::countr_zero(policy.partition_capacity / 4)),
        teams(policy.workers),
        rounds(policy.rounds),
        quads(reinterpret_cast<Quad*>(space)),
        stored_rounds(reinterpret_cast<int*>(quads + partitions * partition_quads())) {}

  // Neighbouring cells go to different partitions, and so do those a power of two apart.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t place_of(std::uint32_t cell) const {
    return cell >> partition_bits;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t partition_of(std::uint32_t cell) const {
    return (cell + 37 * place_of(cell)) & (partitions - 1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t cell_of(std::uint32_t partition,
                                                                  std::uint32_t place) const {
    return place << partition_bits | ((partition - 37 * place) & (partitions - 1));
  }

  /// The room of one partition in the workspace. It has all rounds of the first team, then those of
  /// the second, and so on.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t partition_quads() const {
    return static_cast<std::uint32_t>(teams * rounds) << quad_bits;
  }

  std::uint32_t partitions;
  int partition_bits;
  std::uint32_t capacity;
  int quad_bits;
  int teams, rounds;
  Quad* quads;
  int* stored_rounds;  ///< How many rounds each team has stored.
};

/// Gathers samples by partition in scratch memory, and stores them a round at a time.
template <class Columns>
struct Sorter {
  static constexpr int items_per_tile = tile_size;

  Columns columns;
  Partitioning layout;
  std::int64_t first;
  std::uint32_t round_items;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void feed(const Team& team, Share share, char* scratch,
                                        TileAdder<Count>& adder) const {
    const std::uint32_t quad_count = layout.partitions << layout.quad_bits;
    auto* quads = reinterpret_cast<Quad*>(scratch);
    auto* places = reinterpret_cast<unsigned char*>(quads);
    auto* lengths = reinterpret_cast<std::uint32_t*>(quads + quad_count);
    for_each_in_team(team, quad_count, [&](std::uint32_t i) { quads[i] = ~Quad{0}; });
    for_each_in_team(team, layout.partitions, [&](std::uint32_t i) { lengths[i] = 0; });
    team.team_barrier();

    const auto stage = [&](std::uint32_t cell) {
      const std::uint32_t partition = layout.partition_of(cell);
      const std::uint32_t position = ScratchArray<std::uint32_t>(lengths).fetch_add(partition, 1);
      if (position >= layout.capacity) return false;
      store_half_word(places + 2 * (partition * layout.capacity + position), layout.place_of(cell));
      return true;
    };
    Run<Count> run;
    const auto sort = [&](const typename Columns::Tile& /*tile*/,
                          const std::uint32_t(&cells)[tile_size]) {
      adder.tally(cells);
      FACET_UNROLL
      for (int i = 0; i < tile_size; ++i) {
        if (cells[i] >= adder.sums().cells) continue;
        std::uint32_t cell = cells[i];
        std::uint32_t count = 1;
        if (run.absorbs(cell, count, recurs(cells, i))) continue;
        if (count != 1 || !stage(cell)) adder.writer.write(0, cell, count);
      }
    };

    int stored = 0;
    for (std::int64_t begin = share.begin; begin < share.end; begin += round_items) {
      const std::int64_t end = Kokkos::min(begin + round_items, share.end);
      columns.locate(team, {first + begin, first + end}, adder, sort);
      team.team_barrier();
      // If few samples were staged, as with a spike, the next round adds to them before they are
      // stored.
      std::uint32_t waiting = 0;
      for (int partition = 0; partition < 8; ++partition) waiting += lengths[partition];
      team.team_barrier();
      if (end < share.end && waiting < 3 * layout.capacity) continue;
      const std::uint32_t round = team.league_rank() * layout.rounds + stored++;
      for_each_in_team(team, quad_count, [&](std::uint32_t i) {
        const std::uint32_t within = i & ((1U << layout.quad_bits) - 1);
        layout.quads[(i >> layout.quad_bits) * layout.partition_quads() +
                     (round << layout.quad_bits) + within] = quads[i];
        quads[i] = ~Quad{0};
      });
      for_each_in_team(team, layout.partitions, [&](std::uint32_t i) { lengths[i] = 0; });
      team.team_barrier();
    }
    adder.writer.flush(run, 0);
    if (team.team_rank() == 0) layout.stored_rounds[team.league_rank()] = stored;
  }

  /// The barriers keep these stores apart from the loads of whole quads.
  KOKKOS_FORCEINLINE_FUNCTION static void store_half_word(unsigned char* place,
                                                          std::uint32_t value) {
    using HalfWord [[gnu::may_alias]] = std::uint16_t;
    *reinterpret_cast<HalfWord*>(place) = static_cast<std::uint16_t>(value);
  }
};

/// Counts the samples of one partition.
struct PartitionCounter {
  Partitioning layout;
  Sums sums;
  std::uint32_t places;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* scratch) const {
    constexpr std::uint32_t batch = 8;  // loads in flight
    const auto threads = static_cast<std::uint32_t>(team.team_size());
    const auto partition = static_cast<std::uint32_t>(team.league_rank());
    auto* counters = reinterpret_cast<std::uint32_t*>(scratch);
    for (std::uint32_t i = team.team_rank(); i < places; i += threads) counters[i] = 0;
    team.team_barrier();

    const std::uint32_t count = layout.partition_quads();
    const std::uint32_t per_team = static_cast<std::uint32_t>(layout.rounds) << layout.quad_bits;
    const Quad* quads = layout.quads + std::size_t{partition} * count;
    for (std::uint32_t start = team.team_rank(); start < count; start += batch * threads) {
      Quad loaded[batch];
      FACET_UNROLL
      for (std::uint32_t k = 0; k < batch; ++k) {
        const std::uint32_t i = start + k * threads;
        const bool is_stored = i < count && static_cast<int>(i % per_team >> layout.quad_bits) <
                                                layout.stored_rounds[i / per_team];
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
      merge_word<Count>(sums, layout.cell_of(partition, i), counters[i]);
    }
  }
};

/// The library instantiates this for a GPU, and a test for a host space.
template <class Exec>
void fill_by_partition(const Exec& exec, const FillJob& job, const Samples& samples) {
  const State& state = *job.state;
  const FillPolicy& policy = job.policy;
  const Partitioning layout(policy, state.partition.memory.get());
  const std::uint32_t places = layout.place_of(state.sums.cells - 1) + 1;
  const TeamShape counting{static_cast<int>(policy.partitions), policy.counting_team_size,
                           places * sizeof(std::uint32_t)};
  FillPolicy overflow = policy;
  overflow.strategy = Strategy::team_cache;
  overflow.bytes_per_worker = policy.staging_offset;
  const std::int64_t step = std::int64_t{tile_size} * policy.team_size;
  const std::int64_t most =
      std::int64_t{policy.rounds} * policy.round_items / step * step * policy.workers;
  with_column_source<Count>(state, samples, [&]<class Columns>(const Columns& columns) {
    for (std::int64_t first = 0; first < job.problem.items; first += most) {
      launch_fill(exec, policy.team_shape(), std::min(most, job.problem.items - first),
                  Sorter<Columns>{columns, layout, first, policy.round_items},
                  typename Columns::Target(state, overflow));
      launch_teams(exec, "facet::count partitions", counting,
                   PartitionCounter{layout, state.sums, places});
    }
  });
}

}  // namespace facet::detail
