#include <facet/core/arithmetic.hpp>
#include <facet/core/error.hpp>
#include <facet/histogram/detail/fill/policy.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/described_gpus.hpp"

// The choices of a fill, on described devices.

namespace facet::detail {
namespace {

constexpr DeviceLimits gpu = test::h100;
constexpr DeviceLimits server{.host = true,
                              .concurrency = 128,
                              .scratch_bytes = 32'768,
                              .max_scratch_bytes = 32'768,
                              .cache_bytes = 2 << 20};

FillProblem problem(AccumulatorId accumulator, std::uint32_t cells, std::int64_t items) {
  return {.accumulator = accumulator,
          .cells = cells,
          .words_per_cell = traits_of(accumulator).digits,
          .items = items,
          .samples = items,
          .workspace_limit = HistogramOptions{}.workspace_limit};
}

TEST(Policy, TheUsualCases) {
  using enum Strategy;
  const auto strategy = [](const DeviceLimits& device, std::uint32_t cells, std::int64_t items) {
    return choose_policy(device, problem(id_of<RealSum>, cells, items)).strategy;
  };
  EXPECT_EQ(strategy(server, 100, 1000), serial);
  EXPECT_EQ(strategy(server, 100, 1'000'000), thread_copies);
  EXPECT_EQ(strategy(server, 20'000'000, 1'000'000'000), atomic);
  EXPECT_EQ(strategy(gpu, 4096, 1'000'000), team_copies);
  EXPECT_EQ(strategy(gpu, 1'000'000, 1'000'000), team_cache);
  for (const std::uint32_t cells : {60'000, 1'000'000, 25'000'000}) {
    EXPECT_EQ(choose_policy(gpu, problem(id_of<Count>, cells, 1 << 28)).strategy, partition);
    EXPECT_EQ(choose_policy(gpu, problem(id_of<Count>, cells, 1 << 20)).strategy, team_cache);
  }
}

TEST(Policy, OneTeamToAComputeUnitHoldsWhatTwoCannot) {
  const FillPolicy lone = choose_policy(gpu, problem(id_of<RealSum>, 20'000, 1 << 28));
  EXPECT_EQ(lone.strategy, Strategy::team_copies);
  EXPECT_EQ(lone.team_size, 1024);
  EXPECT_EQ(choose_policy(gpu, problem(id_of<RealSum>, 10'000, 1 << 28)).team_size, 512);
}

TEST(Policy, PassesNeedColumnsAndSumsAFewTimesTheCache) {
  const auto passes = [](std::uint32_t cells, std::int64_t items, bool from_lambda = false) {
    FillProblem job = problem(id_of<RealSum>, cells, items);
    job.from_lambda = from_lambda;
    return choose_policy(gpu, job).passes;
  };
  EXPECT_GT(passes(10'000'000, 1 << 28), 1);
  EXPECT_EQ(passes(10'000'000, 1 << 28, true), 1);
  EXPECT_EQ(passes(10'000'000, 1 << 20), 1);
  EXPECT_EQ(passes(1'000'000, 1 << 28), 1);
  EXPECT_EQ(passes(200'000'000, 1 << 28), 1);
}

TEST(Policy, TablesAreCachedWhenTheyFit) {
  FillProblem job = problem(id_of<Count>, 256, 1 << 28);
  job.bucket_bytes = 4096;
  job.edge_bytes = 2056;
  EXPECT_EQ(choose_policy(gpu, job).edge_bytes, 2056U);
  job.edge_bytes = 150'000;
  EXPECT_EQ(choose_policy(gpu, job).edge_bytes, 0U);
  EXPECT_EQ(choose_policy(gpu, job).bucket_bytes, 4096U);
}

TEST(Policy, AnImpossibleStrategyIsRefused) {
  FillProblem job = problem(id_of<Count>, 1'000'000, 100);
  for (const Strategy strategy :
       {Strategy::serial, Strategy::thread_copies, Strategy::team_copies}) {
    job.strategy = strategy;
    EXPECT_THROW(choose_policy(gpu, job), ValueError);
  }
}

TEST(Policy, EachGpuHoldsWhatItsScratchMemoryCan) {
  for (const auto& [name, limits] : test::described_gpus) {
    SCOPED_TRACE(name);
    const auto fitting = static_cast<std::uint32_t>((limits.max_scratch_bytes - tally_bytes) / 8);
    const auto policy_for = [&device = limits](std::uint32_t cells) {
      return choose_policy(device, problem(id_of<RealSum>, cells, 1 << 28));
    };
    EXPECT_EQ(policy_for(fitting).strategy, Strategy::team_copies);
    EXPECT_EQ(policy_for(fitting).team_size, limits.max_team_size);
    EXPECT_EQ(policy_for(fitting + 1).strategy, Strategy::team_cache);
    EXPECT_EQ(policy_for(256).team_size * policy_for(256).workers, limits.concurrency);
    EXPECT_EQ(policy_for(100'000).passes, 1);
  }
}

TEST(Policy, PassesFollowTheCacheOfTheDevice) {
  const FillProblem job = problem(id_of<RealSum>, 1'000'000, 1 << 28);
  EXPECT_EQ(choose_policy(test::a100, job).passes, 1);
  EXPECT_EQ(choose_policy(test::pvc, job).passes, 1);
  EXPECT_EQ(choose_policy(test::mi250x, job).passes, 3);
  EXPECT_EQ(choose_policy(test::small_gpu, job).passes, 1);
}

void expect_within(const DeviceLimits& device, const FillProblem& job) {
  const FillPolicy teams = choose_policy(device, job);
  ASSERT_LE(teams.team_size, device.max_team_size);
  ASSERT_EQ(teams.team_size % device.lanes, 0);
  ASSERT_LE(teams.bytes_per_worker, teams.team_size == device.max_team_size
                                        ? device.max_scratch_bytes
                                        : device.scratch_bytes);
  ASSERT_TRUE(job.items / teams.workers <= std::int64_t{1} << 31 || teams.rounds > 0);
  if (teams.strategy != Strategy::partition) return;
  ASSERT_LE(teams.counting_team_size, device.max_team_size);
  ASSERT_LE(4 * divide_up(job.cells, teams.partitions), std::int64_t(device.max_scratch_bytes));
  ASSERT_GE(teams.round_items, std::uint32_t(tile_size * teams.team_size));
  const std::size_t greatest = greatest_workspace(device, job);
  ASSERT_LE(teams.workspace_bytes() + greatest,
            std::max(job.workspace_limit, std::size_t{8} * job.cells * job.words_per_cell));
  ASSERT_LE(teams.workspace_bytes(), greatest);
}

TEST(Policy, MemoryStaysWithinItsBounds) {
  std::mt19937_64 random(1);
  const auto up_to = [&](int bits) {
    return static_cast<std::int64_t>(random() >> (63 - random() % bits)) + 1;
  };
  for (int i = 0; i < 20'000; ++i) {
    FillProblem job = problem(static_cast<AccumulatorId>(i % 4), up_to(30), up_to(45));
    job.from_lambda = i % 3 == 0 && !job.traits().counts;
    job.workspace_limit = up_to(30);
    job.bucket_bytes = 4 * up_to(16);
    job.edge_bytes = 8 * up_to(16);

    for (const auto& [name, limits] : test::described_gpus) {
      SCOPED_TRACE(name);
      ASSERT_NO_FATAL_FAILURE(expect_within(limits, job));
    }

    const std::size_t reserved = greatest_workspace(server, job);
    ASSERT_LE(reserved,
              std::max(job.workspace_limit, std::size_t{8} * job.cells * job.words_per_cell));
    job.items = (job.items - 1) / up_to(10) + 1;
    job.samples = job.from_lambda ? up_to(45) : job.items;
    ASSERT_LE(choose_policy(server, job).workspace_bytes(), reserved);
  }
}

}  // namespace
}  // namespace facet::detail
