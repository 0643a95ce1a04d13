#include <facet/histogram/detail/fill/policy.hpp>

#include <facet/core/arithmetic.hpp>
#include <facet/core/error.hpp>
#include <facet/core/message.hpp>
#include <facet/exec/share.hpp>

#include "histogram/fill/host/add_loop.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace facet::detail {
namespace {

constexpr std::int64_t kibibyte = 1024;

/// The replicas of a thread's copy may take this much, which is about a core's L1 cache.
constexpr auto replicated_bytes = static_cast<std::int64_t>(host_chains * replica_bytes);

/// Counters take one byte where four would outgrow this, which is about a core's L2 cache.
constexpr std::int64_t wide_counter_bytes = 384 * kibibyte;

/// The samples that repay waking a host thread.
constexpr std::int64_t samples_per_thread = 8192;

std::int64_t words_of(const FillProblem& problem) {
  return std::int64_t{problem.cells} * problem.words_per_cell;
}

std::size_t budget_of(const FillProblem& problem) {
  return std::max(problem.workspace_limit, static_cast<std::size_t>(words_of(problem)) * 8);
}

FillPolicy in_thread_copies(const FillProblem& problem, std::int64_t samples_each) {
  FillPolicy policy{.strategy = Strategy::thread_copies};
  // An odd number of cache lines keeps the replicas of one cell in different sets of the cache.
  std::int64_t cells = (divide_up(std::int64_t{problem.cells} + spare_cells, 16) | 1) * 16;
  const std::int64_t words = cells * problem.words_per_cell;
  if (problem.traits().counts) {
    policy.word_bytes = words * 4 > wide_counter_bytes ? 1 : 4;
  }
  if (problem.traits().digits == 1 && samples_each >= cells * host_chains &&
      words * policy.word_bytes * host_chains <= replicated_bytes) {
    policy.replicas = host_chains;
    if (problem.words_per_cell == 1 && samples_each >= replicated_bytes) {
      cells = static_cast<std::int64_t>(replica_bytes / policy.word_bytes);
    }
  }
  policy.copy_cells = static_cast<std::uint32_t>(cells);
  const std::int64_t bytes = cells * problem.words_per_cell * policy.word_bytes * policy.replicas;
  policy.clears_lazily = bytes > replicated_bytes;
  // The last bytes record which range of the copy's cells is in use.
  policy.bytes_per_worker = divide_up(bytes + std::int64_t{sizeof(Share)}, 128) * 128;
  return policy;
}

FillPolicy on_host(const DeviceLimits& device, const FillProblem& problem) {
  const std::int64_t threads = std::clamp<std::int64_t>(problem.items, 1, device.concurrency);
  // The items of a lambda may be slow whatever they add, so all threads take part.
  const bool all_threads = problem.from_lambda || problem.strategy != Strategy::automatic;
  const std::int64_t wanted =
      all_threads ? threads
                  : std::clamp<std::int64_t>(problem.samples / samples_per_thread, 1, threads);
  const FillPolicy serial{.strategy = Strategy::serial};
  const FillPolicy atomic{.strategy = Strategy::atomic, .workers = static_cast<int>(wanted)};
  if (problem.strategy == Strategy::serial) return serial;
  if (problem.strategy == Strategy::atomic) return atomic;

  FillPolicy copies = in_thread_copies(problem, problem.samples / wanted);
  const auto affordable = static_cast<std::int64_t>(std::min<std::size_t>(
      budget_of(problem) / copies.bytes_per_worker, static_cast<std::size_t>(wanted)));
  if (problem.strategy == Strategy::thread_copies) {
    copies.workers = static_cast<int>(std::max<std::int64_t>(affordable, 1));
    return copies;
  }

  // Clearing and merging a word of a copy costs about an eighth of adding a sample to a channel.
  const std::int64_t copy_cost = problem.cells * (problem.traits().digits > 1 ? 5L : 1L);
  const std::int64_t repaid = problem.samples / std::max<std::int64_t>(copy_cost / 2, 1024);
  const std::int64_t workers = problem.from_lambda && copy_cost <= samples_per_thread
                                   ? affordable
                                   : std::min(affordable, repaid);
  // An atomic addition costs about four plain ones.
  const bool too_few = problem.from_lambda ? 2 * workers <= wanted : 4 * workers < wanted;
  if (too_few && wanted > (problem.from_lambda ? 1 : 4)) return atomic;
  if (workers == 0 || (workers == 1 && repaid < 4)) return serial;
  copies.workers = static_cast<int>(workers);
  return copies;
}

int count_teams(const DeviceLimits& device, const FillProblem& problem, int team_size) {
  const std::int64_t resident = std::max(device.concurrency / team_size, 1);
  const std::int64_t step = std::int64_t{team_size} * (problem.from_lambda ? 1 : tile_size);
  const std::int64_t teams = std::clamp<std::int64_t>(divide_up(problem.items, step), 1, resident);
  return static_cast<int>(std::max(teams, divide_up(problem.items, samples_per_worker)));
}

/// Whether a team that would use so much scratch memory takes a whole compute unit.
bool takes_compute_unit(const DeviceLimits& device, std::size_t wanted_bytes) {
  return wanted_bytes > device.scratch_bytes && device.max_scratch_bytes > device.scratch_bytes;
}

int team_size_for(const DeviceLimits& device, std::size_t wanted_bytes) {
  return takes_compute_unit(device, wanted_bytes) ? device.max_team_size : device.team_size();
}

/// Atomic additions are four times as fast within the cache as beyond it. So where the sums outgrow
/// the cache a few times over, it pays to read the samples once for each range of them that fits.
int count_passes(const DeviceLimits& device, const FillProblem& problem) {
  constexpr std::int64_t most_passes = 6;
  if (problem.from_lambda || problem.traits().counts) return 1;
  if (problem.items < problem.cells || device.cache_bytes == 0) return 1;

  const std::int64_t words =
      words_of(problem) / problem.traits().digits * problem.traits().active_digits;
  const std::int64_t passes =
      divide_up(8 * words, static_cast<std::int64_t>(device.cache_bytes) / 5 * 2);
  return passes <= most_passes ? static_cast<int>(passes) : 1;
}

FillPolicy in_teams(const DeviceLimits& device, const FillProblem& problem) {
  FillPolicy policy{.strategy = problem.strategy};
  const bool counts = problem.traits().counts;
  policy.word_bytes = counts ? 4 : 8;
  const std::int64_t words = words_of(problem) + (counts ? 3 : 0);  // dropped, NaN, padding
  const std::int64_t copy_bytes = words * policy.word_bytes;

  const std::size_t wanted_bytes = tally_bytes + copy_bytes + problem.bucket_bytes;
  policy.team_size = team_size_for(device, wanted_bytes);
  policy.workers = count_teams(device, problem, policy.team_size);
  const std::int64_t items_each = divide_up(problem.items, policy.workers);
  const std::size_t scratch_bytes =
      takes_compute_unit(device, wanted_bytes) ? device.max_scratch_bytes : device.scratch_bytes;
  std::int64_t room = static_cast<std::int64_t>(scratch_bytes) - tally_bytes;
  const bool copy_fits = copy_bytes <= room;
  const bool tags_fit = words < std::int64_t{0xffffffff};
  if (policy.strategy == Strategy::automatic) {
    policy.strategy = copy_fits  ? Strategy::team_copies
                      : tags_fit ? Strategy::team_cache
                                 : Strategy::atomic;
  }
  if (policy.strategy == Strategy::team_copies
          ? !copy_fits
          : policy.strategy == Strategy::team_cache && !tags_fit) {
    throw ValueError(message("sums of ", copy_bytes, " bytes are too many for that strategy, with ",
                             scratch_bytes, " bytes of scratch memory; use automatic"));
  }

  // Clearing and scanning a large cache would take longer than a small fill.
  if (policy.strategy == Strategy::team_cache)
    room = std::min(room, std::max(8 * items_each, 8 * kibibyte));

  // A table is cached if it leaves room for the sums, and if the team has samples to repay that.
  const std::int64_t reserved = policy.strategy == Strategy::team_copies  ? copy_bytes
                                : policy.strategy == Strategy::team_cache ? room / 2
                                                                          : 0;
  const auto cache = [&](std::size_t table_bytes) -> std::uint32_t {
    const auto bytes = static_cast<std::int64_t>(table_bytes);
    if (bytes > room - reserved || bytes > 4 * items_each) return 0;
    room -= bytes;
    return static_cast<std::uint32_t>(bytes);
  };
  policy.bucket_bytes = cache(problem.bucket_bytes);
  policy.edge_bytes = cache(problem.edge_bytes);

  if (policy.strategy == Strategy::team_copies) {
    // Counts need no replicas, since the hardware merges the equal increments of a warp. Sums wait
    // or retry when threads collide.
    const std::int64_t useful = std::min(counts ? 1 : 128, policy.team_size);
    const std::int64_t repaid = items_each / words;
    policy.replicas = std::bit_floor(static_cast<std::uint32_t>(
        std::max<std::int64_t>(std::min({room / copy_bytes, useful, repaid}), 1)));
    policy.slots = static_cast<std::uint32_t>(words) * policy.replicas;
  } else if (policy.strategy == Strategy::team_cache) {
    policy.slots = static_cast<std::uint32_t>(room / (policy.word_bytes + 4));
    policy.slot_step = 0xffffffffU / policy.slots + 1;
    policy.passes = count_passes(device, problem);
    // With flat data, the replicas waste half of the cache. That matters only where the cache could
    // have held a good share of the sums.
    if (problem.traits().real && words > 3 * std::int64_t{policy.slots}) {
      policy.replicas = 8;
    }
  }
  const std::uint32_t tag_bytes = policy.strategy == Strategy::team_cache ? 4 : 0;
  policy.bytes_per_worker = tally_bytes + policy.bucket_bytes + policy.edge_bytes +
                            std::size_t{policy.slots} * (policy.word_bytes + tag_bytes);
  return policy;
}

/// Returns nothing if the cells are too many, or the memory is too small.
std::optional<FillPolicy> in_partitions(const DeviceLimits& device, const FillProblem& problem) {
  // A sample travels as 16 bits, and one team counts the cells of a partition in its scratch
  // memory.
  const auto room = static_cast<std::int64_t>(device.scratch_bytes);
  const auto most_cells =
      static_cast<std::int64_t>(std::min<std::size_t>(device.max_scratch_bytes / 4, 0xffff));
  const auto partitions = std::bit_ceil<std::uint32_t>(
      std::max<std::int64_t>(divide_up(problem.cells, most_cells), 256));
  const auto staged = std::bit_floor<std::uint32_t>(room / 3);
  if (staged / partitions < 32) return std::nullopt;

  // What does not fit in a round, such as the samples of a spike, goes through a small cache.
  const std::uint32_t staging_bytes = 2 * staged + 4 * partitions;
  FillProblem rest = problem;
  rest.strategy = Strategy::team_cache;
  const auto spare = static_cast<std::size_t>(std::min(room - staging_bytes - 8, 24 * kibibyte));
  DeviceLimits remaining = device;
  remaining.scratch_bytes = remaining.max_scratch_bytes = spare;
  FillPolicy policy = in_teams(remaining, rest);
  policy.strategy = Strategy::partition;
  policy.partitions = partitions;
  policy.counting_team_size = team_size_for(device, 4 * divide_up(problem.cells, partitions));
  policy.partition_capacity = staged / partitions;
  policy.staging_offset = static_cast<std::uint32_t>(
      divide_up(static_cast<std::int64_t>(policy.bytes_per_worker), 8) * 8);
  policy.bytes_per_worker = policy.staging_offset + staging_bytes;
  // A round leaves a margin for partitions that get more than the mean. A small partition needs a
  // wider one.
  policy.round_items = staged / 8 * std::min(std::countr_zero(policy.partition_capacity) - 1, 6);

  policy.workers = std::min(policy.workers, 2 * device.compute_units);
  policy.rounds = 1;
  // A workspace that is outgrown stays allocated, so each gets half of the budget.
  const std::size_t budget =
      std::min<std::size_t>(budget_of(problem) / 2, 128 * kibibyte * kibibyte);
  const auto affordable = static_cast<std::int64_t>(budget / policy.workspace_bytes());
  const std::int64_t needed =
      divide_up(problem.items, std::int64_t{policy.workers} * policy.round_items);
  policy.rounds = static_cast<int>(std::min(needed, affordable));
  return policy.rounds > 0 ? std::optional(policy) : std::nullopt;
}

FillPolicy on_teams(const DeviceLimits& device, const FillProblem& problem) {
  const bool can = problem.traits().counts && !problem.from_lambda;
  if (problem.strategy == Strategy::partition) {
    if (const auto policy = can ? in_partitions(device, problem) : std::nullopt) return *policy;
    throw ValueError(
        "the strategy partition takes counts from columns, in a few million cells at most; use "
        "automatic");
  }
  const FillPolicy direct = in_teams(device, problem);
  const bool repays = problem.strategy == Strategy::automatic &&
                      direct.strategy == Strategy::team_cache &&
                      problem.items >= std::max<std::int64_t>(1 << 23, 4L * problem.cells);
  return can && repays ? in_partitions(device, problem).value_or(direct) : direct;
}

}  // namespace

FillPolicy choose_policy(const DeviceLimits& device, const FillProblem& problem) {
  using enum Strategy;
  const Strategy asked = problem.strategy;
  if (device.host && (asked == team_copies || asked == team_cache || asked == partition)) {
    throw ValueError(
        "the strategies team_copies, team_cache and partition need a GPU; use automatic");
  }
  if (!device.host && (asked == serial || asked == thread_copies)) {
    throw ValueError("the strategies serial and thread_copies need a host space; use automatic");
  }
  return device.host ? on_host(device, problem) : on_teams(device, problem);
}

std::size_t greatest_workspace(const DeviceLimits& device, const FillProblem& problem) {
  if (!device.host) {
    FillProblem longest = problem;
    longest.items = std::int64_t{1} << 40;
    return choose_policy(device, longest).workspace_bytes();
  }
  const bool forced = problem.strategy == Strategy::thread_copies;
  if (!forced && problem.strategy != Strategy::automatic) return 0;
  const std::size_t least = in_thread_copies(problem, 0).bytes_per_worker;
  if (!forced && least > budget_of(problem)) return 0;
  const std::size_t each = in_thread_copies(problem, samples_per_worker).bytes_per_worker;
  const auto threads = std::clamp<std::int64_t>(problem.items, 1, device.concurrency);
  return std::min(each * static_cast<std::size_t>(threads),
                  std::max(budget_of(problem), forced ? each : 0));
}

}  // namespace facet::detail
