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
  std::size_t bucket_bytes = 0, edge_bytes = 0;  ///< of the `Tables`
  std::int64_t items = 0;
  std::int64_t samples = 0;  ///< an estimate, if `from_lambda`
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
  std::uint32_t word_bytes = 8;  ///< in a copy: counts are narrower there than in the result
  std::uint32_t copy_cells = 0;  ///< of a thread's replica, with room for `spare_cells`
  bool clears_lazily = false;    ///< only the range of cells that the thread meets
  std::uint32_t slots = 0;       ///< words in a team's scratch memory
  std::uint32_t slot_step = 0;   ///< of a cache: 2^32 over the slots, rounded up

  /// How much of each table a team holds in scratch memory: all of it or nothing.
  std::uint32_t bucket_bytes = 0, edge_bytes = 0;

  std::size_t bytes_per_worker = 0;  ///< of workspace on the host, or of a team's scratch memory

  /// A fill from columns reads them so many times, and adds to another range of cells each time.
  int passes = 1;

  // The strategy `partition` deals the cells out to `partitions`. In one round, a team gathers up
  // to `partition_capacity` samples for each, at `staging_offset` in its scratch memory, and then
  // stores them in the workspace.
  std::uint32_t partitions = 0, partition_capacity = 0, staging_offset = 0;
  std::uint32_t round_items = 0;
  int rounds = 0;              ///< of each team, until the workspace is full
  int counting_team_size = 0;  ///< of the team that then counts a partition

  [[nodiscard]] TeamShape team_shape() const { return {workers, team_size, bytes_per_worker}; }

  [[nodiscard]] std::size_t workspace_bytes() const {
    if (strategy == Strategy::thread_copies) return workers * bytes_per_worker;
    const std::size_t staged = std::size_t{2} * partitions * partition_capacity * rounds;
    return strategy == Strategy::partition ? workers * (staged + sizeof(int)) : 0;
  }
};

/// A team or a host thread never counts more samples at one go than its 32-bit counters hold.
inline constexpr std::int64_t samples_per_worker = std::int64_t{1} << 31;

/// The samples of a View that a thread of a team takes at once.
inline constexpr int tile_size = 8;

/// The bytes at the start of a team's scratch memory that hold its tallies, and then the number of
/// words in its cache.
inline constexpr std::uint32_t tally_bytes = 32;

/// How many independent chains of additions a host thread keeps when samples share a cell.
inline constexpr std::uint32_t host_chains = 8;

/// After the last cell of a thread's copy: dropped, NaN, and stand-ins for a block's hottest cell.
inline constexpr std::uint32_t spare_cells = 2 + host_chains;

/// A pure function. Throws `ValueError` for a strategy that is asked for and impossible.
FillPolicy choose_policy(const DeviceLimits& device, const FillProblem& problem);

/// A bound on the workspace of such a fill, whatever samples its items give. On the host it holds
/// for fills with no more items, and on a GPU for any number.
std::size_t greatest_workspace(const DeviceLimits& device, const FillProblem& problem);

}  // namespace facet::detail
