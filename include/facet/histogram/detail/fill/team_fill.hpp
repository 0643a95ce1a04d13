#pragma once

#include <facet/exec/share.hpp>
#include <facet/exec/teams.hpp>
#include <facet/histogram/detail/fill/tile_adder.hpp>
#include <facet/histogram/detail/state.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

// The kernel of every fill on a GPU. Each team privatizes the cells of its targets in scratch
// memory, lets the source feed them from a share of the items, and merges them into the histograms.

namespace facet::detail {

/// Calls `body(i)` for each i below `count`, spread over the threads of a team.
template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_in_team(const Team& team, std::uint32_t count,
                                                  const Body& body) {
  for (std::uint32_t i = team.team_rank(); i < count; i += team.team_size()) body(i);
}

/// A histogram of up to `Axes` axes, as the kernel takes it.
template <Accumulator A, int Axes>
class TeamTarget {
  using PrivateWord = typename A::PrivateWord;

  /// A team's scratch memory. In this order, each array is aligned.
  struct Scratch {
    KOKKOS_FORCEINLINE_FUNCTION Scratch(char* start, const FillPolicy& policy)
        : tallies(reinterpret_cast<std::int64_t*>(start)),
          edges(reinterpret_cast<double*>(start + tally_bytes)),
          slots(reinterpret_cast<PrivateWord*>(start + tally_bytes + policy.edge_bytes)),
          tags(reinterpret_cast<std::uint32_t*>(slots + policy.slots)),
          tag_count(policy.strategy == Strategy::team_cache ? policy.slots : 0),
          buckets(tags + tag_count) {}

    std::int64_t* tallies;
    double* edges;
    PrivateWord* slots;
    std::uint32_t* tags;
    std::uint32_t tag_count;
    std::uint32_t* buckets;
  };

 public:
  TeamTarget(const State& state, const FillPolicy& policy)
      : sums_(state.sums),
        policy_(policy),
        tables_(state.locator.tables),
        lookups_(state.locator.template first<Axes>()) {}

  KOKKOS_FORCEINLINE_FUNCTION std::size_t scratch_bytes() const {
    return (policy_.bytes_per_worker + 7) / 8 * 8;
  }

  /// Clears the team's cells and copies the tables. The adder is ready after the next barrier.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION TileAdder<A> begin(const Team& team, char* start) const {
    const Scratch own(start, policy_);
    const auto each = [&](std::uint32_t count, const auto& body) {
      for_each_in_team(team, count, body);
    };
    each(tally_bytes / 8, [&](std::uint32_t i) { own.tallies[i] = 0; });
    each(policy_.slots, [&](std::uint32_t i) { own.slots[i] = A::identity; });
    each(own.tag_count, [&](std::uint32_t i) { own.tags[i] = 0; });
    each(policy_.edge_bytes / 8, [&](std::uint32_t i) { own.edges[i] = tables_.edges[i]; });
    each(policy_.bucket_bytes / 4, [&](std::uint32_t i) { own.buckets[i] = tables_.buckets[i]; });
    return {{sums_, policy_, own.slots, own.tags, own.tallies + tally_count, team.team_rank()},
            lookups_.axis,
            lookups_.rank,
            lookups_.any_mapped,
            {policy_.bucket_bytes != 0 ? own.buckets : tables_.buckets,
             policy_.edge_bytes != 0 ? own.edges : tables_.edges},
            {}};
  }

  /// Merges the team's cells and tallies into the histogram.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Team& team, char* start,
                                          const TileAdder<A>& adder) const {
    const Scratch own(start, policy_);
    FACET_UNROLL
    for (std::uint32_t i = 0; i < tally_count; ++i) {
      if (adder.tallies[i] == 0) continue;
      add_in_halves(ScratchArray<std::uint32_t>(own.tallies), i, adder.tallies[i]);
    }
    team.team_barrier();
    for_each_in_team(team, tally_count, [&](std::uint32_t i) { tally(i, own.tallies[i]); });
    for_each_in_team(team, own.tag_count,
                     [&](std::uint32_t i) { merge_word<A>(sums_, own.tags[i] - 1, own.slots[i]); });
    if (policy_.strategy != Strategy::team_copies) return;
    for_each_in_team(team, policy_.slots / policy_.replicas,
                     [&](std::uint32_t word) { merge_replicas(word, own.slots); });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void tally(std::uint32_t which, std::int64_t count) const {
    if (count != 0) Kokkos::atomic_add(sums_.tallies + which, count);
  }

  KOKKOS_FORCEINLINE_FUNCTION void merge_replicas(std::uint32_t word,
                                                  const PrivateWord* slots) const {
    const std::uint32_t replicas = policy_.replicas;
    typename A::Word sum = A::identity;
    for (std::uint32_t i = 0; i < replicas; ++i) {
      // Each thread starts at another replica, and so at another bank.
      const typename A::Word value = slots[word * replicas + ((word + i) & (replicas - 1))];
      if constexpr (has_carries<A>) {
        merge_word<A>(sums_, word, value);
      } else {
        A::combine(sum, value);
      }
    }
    if (!A::traits.counts || word < sums_.cells) {
      merge_word<A>(sums_, word, sum);
    } else if (word - sums_.cells <= nan_tally) {
      tally(word - sums_.cells, static_cast<std::int64_t>(sum));
    }
  }

  Sums sums_;
  FillPolicy policy_;
  Tables tables_;
  Lookups<Axes> lookups_;
};

/// The kernel. It opens its `Target`s one after another, and the last step runs the source.
template <class Source, class... Targets>
struct TeamFill {
  std::int64_t items;
  Source source;

  template <class Team, class... Adders>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* scratch,
                                              Adders&... adders) const {
    team.team_barrier();
    const std::int64_t unit = std::int64_t{Source::items_per_tile} * team.team_size();
    const Share share = share_of(items, unit, team.league_rank(), team.league_size());
    source.feed(team, share, scratch, adders...);
  }
};

template <class Source, class Target, class... Others>
struct TeamFill<Source, Target, Others...> {
  TeamFill(std::int64_t items, const Source& source, const Target& first, const Others&... others)
      : target(first), rest{items, source, others...} {}

  template <class Team, class... Adders>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, char* scratch,
                                              Adders&... adders) const {
    auto adder = target.begin(team, scratch);
    rest(team, scratch + target.scratch_bytes(), adders..., adder);
    target.finish(team, scratch, adder);
  }

  Target target;
  TeamFill<Source, Others...> rest;
};

/// Queues a fill of one or more histograms. Each thread calls `source.feed(team, share, scratch,
/// adders...)` with an adder for each target, and with what the targets leave of the team's scratch
/// memory. A team's share is a multiple of `Source::items_per_tile` for each of its threads.
template <class Exec, class Source, class... Targets>
void launch_fill(const Exec& exec, const TeamShape& shape, std::int64_t items, const Source& source,
                 const Targets&... targets) {
  launch_teams(exec, "facet::fill", shape, TeamFill<Source, Targets...>(items, source, targets...));
}

}  // namespace facet::detail
