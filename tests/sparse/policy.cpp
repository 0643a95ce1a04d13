#include "sparse/plan/policy.hpp"

#include "reference.hpp"
#include "support/described_gpus.hpp"

namespace facet::sparse::test {
namespace {

using facet::test::described_gpus;
using facet::test::h100;

TEST(Policy, WeighsTheDeviceAndTheMatrix) {
  const auto form = [](const detail::Features& features) {
    return detail::choose_form(features).form;
  };
  detail::Features weights{.device = h100,
                           .packed_lanes = 32,
                           .values = f32,
                           .rows = 32'768,
                           .columns = 32'768,
                           .entries = 107'000'000,
                           .longest_row = 3500};
  EXPECT_EQ(form(weights), Form::packed);
  detail::Features graph = weights;
  graph.entries = 230'000;
  EXPECT_EQ(form(graph), Form::balanced);
  weights.packed_lanes = 1;
  EXPECT_EQ(form(weights), Form::balanced) << "too few rows for a thread each";
  weights.device = {.concurrency = 16};
  weights.packed_lanes = 8;
  EXPECT_EQ(form(weights), Form::short_offsets);
  weights.slots = 2 * weights.entries;
  EXPECT_EQ(form(weights), Form::balanced) << "half of the slots would be idle";
  weights.entries *= 4;
  EXPECT_EQ(form(weights), Form::packed);
  weights.packed_lanes = 2;
  EXPECT_EQ(form(weights), Form::short_offsets)
      << "narrow vectors pay only if they are nearly full";
  weights.vectors = 16;
  EXPECT_EQ(form(weights), Form::csr);
}

constexpr detail::Features short_rows_on_gpu{.device = h100,
                                             .rows = 4'000'000,
                                             .columns = 4'000'000,
                                             .entries = 64'000'000,
                                             .longest_row = 30};

TEST(Policy, TakesSlicesForSeveralVectorsOnlyOnAGpu) {
  detail::Features features = short_rows_on_gpu;
  features.vectors = 8;
  EXPECT_EQ(detail::choose_form(features).form, Form::short_offsets);
  features.slots = 2 * features.entries;
  EXPECT_EQ(detail::choose_form(features).form, Form::balanced);
  features.rows = 100'000;
  features.longest_row = 700;
  EXPECT_EQ(detail::choose_form(features).form, Form::csr) << "these rows fill its lanes";
}

TEST(Policy, KeepsXInCacheByOrderOrByPanels) {
  detail::Features features = short_rows_on_gpu;
  EXPECT_TRUE(detail::choose_balancing(features).reorder_columns);
  EXPECT_EQ(detail::choose_balancing(features).panels, 1);
  features.popular_entries = 0;
  EXPECT_FALSE(detail::choose_balancing(features).reorder_columns);
  EXPECT_EQ(detail::choose_balancing(features).panels, 2);
  features.scattered_entries = 0;
  EXPECT_EQ(detail::choose_balancing(features).panels, 1) << "each row reads only a part of x";
}

TEST(Policy, AsksForMoreThreadsOnlyWhereAComputeUnitRunsThem) {
  detail::Features features = short_rows_on_gpu;
  EXPECT_TRUE(detail::choose_balancing(features).high_occupancy);
  features.device.concurrency = 1024 * features.device.compute_units;  // As on a T4.
  EXPECT_FALSE(detail::choose_balancing(features).high_occupancy);
}

TEST(Policy, GivesASliceAllLanesOfEachGpu) {
  for (const auto& [name, limits] : described_gpus) {
    detail::Features features = short_rows_on_gpu;
    features.device = limits;
    const detail::Balancing choices = detail::choose_balancing(features);
    EXPECT_EQ(choices.lanes, limits.lanes) << name;
    EXPECT_EQ(choices.window, 16 * limits.lanes) << name;
  }
}

TEST(Policy, CutsPanelsToTheCacheOfEachGpu) {
  const auto panels = [](const facet::detail::DeviceLimits& limits) {
    detail::Features features = short_rows_on_gpu;
    features.device = limits;
    features.entries = 64 * features.rows;
    features.popular_entries = 0;
    return detail::choose_balancing(features).panels;
  };
  // x has 30.5 MiB, and a panel takes 48% of the cache.
  EXPECT_EQ(panels(facet::test::pvc), 1);
  EXPECT_EQ(panels(facet::test::a100), 2);
  EXPECT_EQ(panels(facet::test::mi250x), 8);
  EXPECT_EQ(panels(facet::test::v100), 11);
  EXPECT_EQ(panels(facet::test::mi300a), 16);
  EXPECT_EQ(panels(facet::test::small_gpu), 1) << "its cache is unknown";
}

TEST(Policy, ReordersColumnsSoonerWhereTheNearCacheIsSmall) {
  for (const auto& [name, limits] : described_gpus) {
    detail::Features features = short_rows_on_gpu;
    features.device = limits;
    features.columns = (1 << 20) / 8;
    EXPECT_EQ(detail::choose_balancing(features).reorder_columns,
              limits.max_scratch_bytes <= 128 << 10)
        << name;
  }
}

TEST(Policy, BalancesAStencilThatLeavesAGpuIdle) {
  for (const auto& [name, limits] : described_gpus) {
    const auto form = [device = limits](int64_t rows) {
      return detail::choose_form({.device = device,
                                  .rows = rows,
                                  .columns = rows,
                                  .entries = 7 * rows,
                                  .longest_row = 7})
          .form;
    };
    EXPECT_EQ(form(limits.concurrency / 2), Form::balanced) << name;
    EXPECT_EQ(form(limits.concurrency), Form::short_offsets) << name;
  }
}

}  // namespace
}  // namespace facet::sparse::test
