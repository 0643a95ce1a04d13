#include <facet/exec/backend/scratch_array.hpp>
#include <facet/exec/teams.hpp>

#include <gmock/gmock.h>

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "support/spaces.hpp"

namespace facet::test {

/// Each thread counts itself in each word of its team's scratch memory.
struct CountThreads {
  std::uint32_t words;
  std::int64_t* total;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, char* scratch) const {
    auto* const counts = reinterpret_cast<std::uint32_t*>(scratch);
    for (std::uint32_t i = team.team_rank(); i < words; i += team.team_size()) counts[i] = 0;
    team.team_barrier();
    for (std::uint32_t i = 0; i < words; ++i) {
      detail::ScratchArray<std::uint32_t>(counts).increment(i);
    }
    team.team_barrier();
    std::int64_t sum = 0;
    for (std::uint32_t i = team.team_rank(); i < words; i += team.team_size()) sum += counts[i];
    Kokkos::atomic_add(total, sum);
  }
};

namespace {

template <class Exec>
class Teams : public testing::Test {};
TYPED_TEST_SUITE(Teams, Spaces, SpaceNames);

TYPED_TEST(Teams, GetAllThatTheLimitsPromise) {
  const TypeParam exec;
  const detail::DeviceLimits limits = detail::limits_of(exec);
  EXPECT_EQ(limits.host, detail::runs_on_host<TypeParam>);
  EXPECT_EQ(limits.team_size() % limits.lanes, 0);
  for (const detail::TeamShape shape :
       {detail::TeamShape{3, limits.team_size(), limits.scratch_bytes},
        detail::TeamShape{2, limits.max_team_size, limits.max_scratch_bytes}}) {
    const Kokkos::View<std::int64_t, TypeParam> total("total");
    const auto words = static_cast<std::uint32_t>(shape.scratch_bytes / 4);
    detail::launch_teams(exec, "count", shape, CountThreads{words, total.data()});
    std::int64_t counted = 0;
    Kokkos::deep_copy(counted, total);
    EXPECT_EQ(counted, std::int64_t{shape.teams} * shape.team_size * words);
  }
}

}  // namespace
}  // namespace facet::test
