#include <facet/device/aspect.hpp>

#include <gmock/gmock.h>

#include <array>
#include <set>
#include <string>
#include <vector>

#include "described.hpp"

namespace facet::test {
namespace {

TEST(Aspect, NamesGoBothWays) {
  for (int i = 0; i < aspect_count; ++i) {
    const auto aspect = static_cast<Aspect>(i);
    EXPECT_EQ(parse_aspect(name(aspect)), aspect);
  }
  EXPECT_EQ(name(Aspect::cpu), "cpu");
  EXPECT_EQ(name(Aspect::atomic64), "atomic64");
  EXPECT_EQ(name(Aspect::usm_atomic_host_allocations), "usm_atomic_host_allocations");
  EXPECT_EQ(name(Aspect::host_debuggable), "host_debuggable");
  EXPECT_EQ(parse_aspect("usm_system_allocator"), Aspect::usm_system_allocations);
  EXPECT_EQ(parse_aspect(" FP64\r\n"), Aspect::fp64);
}

TEST(Aspect, AnUnknownNameSuggestsTheNearest) {
  const std::vector<std::array<std::string, 2>> cases{{"fp46", "fp16"},
                                                      {"f64", "fp64"},
                                                      {"gpus", "gpu"},
                                                      {"emulatde", "emulated"},
                                                      {"shared", "usm_shared_allocations"}};
  for (const auto& row : cases) {
    EXPECT_THAT([&] { parse_aspect(row[0]); },
                throws_with<UnknownAspectError>("'" + row[0] + "'", "mean '" + row[1] + "'"));
  }
  EXPECT_THROW(parse_aspect(""), UnknownAspectError);
  EXPECT_THAT([] { parse_aspect("cuda:gpu:0"); }, throws_with<UnknownAspectError>("filter"));
}

TEST(Aspects, ConvertFromValuesNamesAndLists) {
  constexpr Aspects both = Aspect::gpu | Aspect::fp64;
  EXPECT_EQ(both.list(), (std::vector{Aspect::gpu, Aspect::fp64}));
  EXPECT_EQ(Aspects({"fp64", "gpu"}), both);
  EXPECT_EQ(Aspects({Aspect::fp64, "gpu", std::string("gpu")}), both);
  EXPECT_EQ(Aspects(std::vector<std::string>{"gpu", "fp64"}), both);
  EXPECT_EQ(Aspects(std::set{Aspect::gpu, Aspect::fp64}), both);
  EXPECT_EQ(Aspects(std::string("gpu")), Aspects(Aspect::gpu));
  EXPECT_EQ(to_string(both), "gpu, fp64");
  EXPECT_THROW(Aspects({"gpu", "fast"}), UnknownAspectError);
}

static_assert((Aspect::gpu | Aspect::fp64).has(Aspect::gpu));
static_assert(!Aspects(Aspect::gpu).has(Aspect::gpu | Aspect::fp64));
static_assert((Aspect::gpu | Aspect::fp64) - Aspect::gpu == Aspects(Aspect::fp64));
static_assert((Aspects(Aspect::gpu) & Aspect::cpu).empty());

}  // namespace
}  // namespace facet::test
