#pragma once

#include <facet/exec/limits.hpp>
#include <facet/histogram/detail/sums.hpp>
#include <facet/histogram/options.hpp>

#include <cstddef>
#include <cstdint>

namespace facet::detail {

struct FillProblem {
  AccumulatorId accumulator = id_of<Count>;
  std::uint32_t cells = 1;
  int words_per_cell = 1;
  std::size_t bucket_bytes = 0, edge_bytes = 0;  ///< The sizes of the `Tables`.
  std::int64_t items = 0;
  std::int64_t samples = 0;  ///< For a lambda, this is an estimate.
  bool from_lambda = false;
  std::size_t workspace_limit = 0;
  Strategy strategy = Strategy::automatic;

  [[nodiscard]] const AccumulatorTraits& traits() const { return traits_of(accumulator); }
};

/// Every choice that a fill makes.
struct FillPolicy {
  Strategy strategy = Strategy::serial;
  int workers = 1;    ///< host threads, or teams
  int team_size = 1;  ///< threads in each team

  /// How many times a worker's copy holds each cell, so that neighbouring samples need not wait
  /// for each other. In a cache, the slots of each word while it has few. A power of two.
  std::uint32_t replicas = 1;
  std::uint32_t word_bytes = 8;  ///< The size of a private word.
  std::uint32_t copy_cells = 0;  ///< The cells of a thread's replica, with the spare ones.
  bool clears_lazily = false;    ///< A thread clears only the range of cells that it meets.
  std::uint32_t slots = 0;       ///< The private words in a team's scratch memory.
  std::uint32_t slot_step = 0;   ///< A cache's hash multiplier: 2^32 / slots, rounded up.

  /// The bytes of each table that a team copies to scratch memory. That is all of them, or none.
  std::uint32_t bucket_bytes = 0, edge_bytes = 0;

  std::size_t bytes_per_worker = 0;  ///< A host thread's workspace, or a team's scratch memory.

  /// A fill from columns reads them so many times, and adds to another range of cells each time.
  int passes = 1;

  // The strategy `partition` deals the cells out to `partitions`. In one round, a team gathers up
  // to `partition_capacity` samples for each, at `staging_offset` in its scratch memory, and then
  // stores them in the workspace.
  std::uint32_t partitions = 0, partition_capacity = 0, staging_offset = 0;
  std::uint32_t round_items = 0;
  int rounds = 0;              ///< The rounds of each team that fill the workspace.
  int counting_team_size = 0;  ///< The threads that count one partition.

  [[nodiscard]] TeamShape team_shape() const { return {workers, team_size, bytes_per_worker}; }

  [[nodiscard]] std::size_t workspace_bytes() const {
    if (strategy == Strategy::thread_copies) return workers * bytes_per_worker;
    const std::size_t staged = std::size_t{2} * partitions * partition_capacity * rounds;
    return strategy == Strategy::partition ? workers * (staged + sizeof(int)) : 0;
  }
};

/// A team or a host thread never counts more samples between two merges than its 32-bit counters
/// hold.
inline constexpr std::int64_t samples_per_worker = std::int64_t{1} << 31;

/// The samples of a View that a thread of a team takes at once.
inline constexpr int tile_size = 8;

/// A team's scratch memory starts with so many bytes. They hold its tallies, and the count of the
/// words in its cache.
inline constexpr std::uint32_t tally_bytes = 32;

/// How many independent chains of additions a host thread keeps when samples share a cell.
inline constexpr std::uint32_t host_chains = 8;

/// A thread's copy has so many cells after its last: one for dropped samples, one for NaN, and the
/// replicas of a block's hottest cell.
inline constexpr std::uint32_t spare_cells = 2 + host_chains;

/// A pure function. Throws `ValueError` for a strategy that is asked for and impossible.
FillPolicy choose_policy(const DeviceLimits& device, const FillProblem& problem);

/// A bound on the workspace of such a fill, whatever samples its items give. On the host it holds
/// for fills with no more items, and on a GPU for any number.
std::size_t greatest_workspace(const DeviceLimits& device, const FillProblem& problem);

}  // namespace facet::detail
