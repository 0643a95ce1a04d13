#pragma once

#include <facet/exec/share.hpp>
#include <facet/exec/teams.hpp>
#include <facet/histogram/detail/accumulator.hpp>
#include <facet/histogram/detail/lookup.hpp>
#include <facet/histogram/detail/policy.hpp>
#include <facet/histogram/detail/state.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

namespace facet::detail {

/// What a source of samples gets from the team kernel, for one thread.
template <Arithmetic A, class Exec>
struct TeamThread {
  Accumulator<A, Exec> accumulator;
  Tables tables;
  int rank, team_size;
  std::int64_t tallies[tally_count];

  /// Counts those of a tile that are in no cell.
  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void tally(const std::uint32_t (&cells)[Size]) {
    const std::uint32_t limit = accumulator.layout().cells;
    if (greatest_of(cells) < limit) return;
    int dropped = 0;
    int nans = 0;
    FACET_UNROLL
    for (int i = 0; i < Size; ++i) {
      dropped += cells[i] == limit + dropped_tally ? 1 : 0;
      nans += cells[i] == limit + nan_tally ? 1 : 0;
    }
    tallies[dropped_tally] += dropped;
    tallies[nan_tally] += nans;
  }

  /// The number for a sample that is neither added nor tallied.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t nowhere() const {
    return accumulator.layout().cells + nan_tally + 1;
  }
};

/// The kernel of every fill by teams. A team sets up its scratch memory, takes a contiguous share
/// of the items through `source.feed(thread, share)`, and adds what it holds to the result.
template <Arithmetic A, class Exec, class Source>
class TeamFill {
  using Local = typename Accumulator<A, Exec>::Local;

 public:
  static void launch(const Exec& exec, const State& state, const FillPolicy& policy,
                     std::int64_t items, const Source& source) {
    launch_teams(exec, "facet::fill", {policy.workers, policy.team_size, policy.bytes_per_worker},
                 TeamFill(state, policy, items, source));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* scratch) const {
    // In order: tallies, edges, slots, tags, buckets. So each is aligned.
    auto* tallies = reinterpret_cast<std::int64_t*>(scratch);
    auto* edges = reinterpret_cast<double*>(scratch + tally_bytes);
    auto* slots = reinterpret_cast<Local*>(scratch + tally_bytes + policy_.edge_bytes);
    auto* tags = reinterpret_cast<std::uint32_t*>(slots + policy_.slots);
    const std::uint32_t tag_count = policy_.strategy == Strategy::team_cache ? policy_.slots : 0;
    std::uint32_t* buckets = tags + tag_count;

    each(team, tally_bytes / 8, [&](std::uint32_t i) { tallies[i] = 0; });
    each(team, policy_.slots, [&](std::uint32_t i) { slots[i] = 0; });
    each(team, tag_count, [&](std::uint32_t i) { tags[i] = 0; });
    each(team, policy_.edge_bytes / 8, [&](std::uint32_t i) { edges[i] = tables_.edges[i]; });
    each(team, policy_.bucket_bytes / 4, [&](std::uint32_t i) { buckets[i] = tables_.buckets[i]; });
    team.team_barrier();

    TeamThread<A, Exec> thread{
        {result_, policy_, slots, tags, tallies + tally_count, team.team_rank()},
        {policy_.bucket_bytes != 0 ? buckets : tables_.buckets,
         policy_.edge_bytes != 0 ? edges : tables_.edges},
        team.team_rank(),
        team.team_size(),
        {}};
    const std::int64_t unit = std::int64_t{Source::items_per_step} * team.team_size();
    const Share share = share_of(items_, unit, team.league_rank(), team.league_size());
    if constexpr (requires { Source::takes_the_team; }) {
      source_.feed(thread, share, team, scratch);
    } else {
      source_.feed(thread, share);
    }
    FACET_UNROLL
    for (std::uint32_t i = 0; i < tally_count; ++i) {
      if (thread.tallies[i] == 0) continue;
      Accumulator<A, Exec>::add_halves(ScratchArray<std::uint32_t>(tallies), i, thread.tallies[i]);
    }
    team.team_barrier();

    each(team, tally_count, [&](std::uint32_t i) { tally(i, tallies[i]); });
    each(team, tag_count, [&](std::uint32_t i) { result_.contribute(tags[i] - 1, slots[i]); });
    if (policy_.strategy == Strategy::team_copies) contribute_copy(team, slots);
  }

 private:
  TeamFill(const State& state, const FillPolicy& policy, std::int64_t items, const Source& source)
      : result_(state.sums),
        policy_(policy),
        tables_(state.locator.tables),
        items_(items),
        source_(source) {}

  template <class Team, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void each(const Team& team, std::uint32_t count,
                                               const Body& body) {
    for (std::uint32_t i = team.team_rank(); i < count; i += team.team_size()) body(i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void tally(std::uint32_t which, std::int64_t count) const {
    if (count != 0) Kokkos::atomic_add(result_.layout().tallies + which, count);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void contribute_copy(const Team& team, const Local* slots) const {
    const std::uint32_t replicas = policy_.replicas;
    each(team, policy_.slots / replicas, [&](std::uint32_t word) {
      Word<A> sum = 0;
      for (std::uint32_t i = 0; i < replicas; ++i) {
        // Each thread starts at another replica, and so at another bank.
        const Local part = slots[word * replicas + ((word + i) & (replicas - 1))];
        if constexpr (A == Arithmetic::exact) {
          result_.contribute(word, part);
        } else {
          sum = wrapping_sum(sum, static_cast<Word<A>>(part));
        }
      }
      const std::uint32_t cells = result_.layout().cells;
      if (A != Arithmetic::count || word < cells) {
        result_.contribute(word, sum);
      } else if (word - cells <= nan_tally) {
        tally(word - cells, static_cast<std::int64_t>(sum));
      }
    });
  }

  SharedSums<A, Exec> result_;
  FillPolicy policy_;
  Tables tables_;
  std::int64_t items_;
  Source source_;
};

}  // namespace facet::detail
