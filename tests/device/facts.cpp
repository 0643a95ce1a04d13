#include <facet/device/facts.hpp>
#include <facet/device/select.hpp>

#include <gmock/gmock.h>

#include <limits>
#include <optional>

#include "described.hpp"

namespace facet::test {
namespace {

TEST(Facts, TheNameHasAllFourParts) {
  EXPECT_EQ(cpu(0, "openmp", 4).name, "/job:localhost/replica:0/task:0/device:CPU:0");
  EXPECT_EQ(gpu(3, 1, {}, {"sim_2", 1, 7}).name, "/job:sim_2/replica:1/task:7/device:GPU:3");
}

TEST(Facts, ANameThatWouldNotParseIsRefused) {
  for (const Process& process : std::vector<Process>{
           {"", 0, 0}, {"2nd", 0, 0}, {"a/b", 0, 0}, {"a,b", 0, 0}, {"a", -1, 0}, {"a", 0, -1}}) {
    EXPECT_THROW(gpu(0, 1, {}, process), ValueError) << process.job;
  }
  EXPECT_THROW(gpu(-1, 1), ValueError);
}

TEST(Facts, ExactlyOneKindHolds) {
  EXPECT_EQ(gpu(0, 1, {"cpu", "custom", "fp64"}).aspects, Aspects({"gpu", "fp64"}));
  EXPECT_EQ(described({.kind = DeviceKind::accelerator}).aspects, Aspects("accelerator"));
}

TEST(Facts, KindOutranksWidth) {
  constexpr int most = std::numeric_limits<int>::max();
  const Device accelerator = described({.kind = DeviceKind::accelerator, .concurrency = most});
  EXPECT_GT(gpu(0, 0).score, cpu(0, "openmp", most).score);
  EXPECT_GT(cpu(0, "threads", 1).score, cpu(1, "serial", 1).score);
  EXPECT_GT(cpu(1, "serial", 1).score, accelerator.score);
  EXPECT_GT(accelerator.score, described({.kind = DeviceKind::custom, .concurrency = most}).score);
}

Machine three_gpus_with(const std::optional<std::string>& visible_list) {
  Machine machine = detail::visible_gpus({gpu(0, 1), gpu(1, 1), gpu(2, 1)}, visible_list);
  for (Device& device : machine) device = described(device);
  return machine;
}

TEST(VisibleGpus, AreNumberedByTheirPlaceInTheList) {
  const Machine machine = three_gpus_with("2,0");
  const auto ordinal = [&](const char* request) {
    return select_device({}, {}, {.request = request, .among = machine}).ordinal;
  };
  for (const char* request : {"GPU:0", "/gpu:0", "cuda:gpu:0"}) EXPECT_EQ(ordinal(request), 2);
  for (const char* request : {"GPU:1", "/gpu:1", "cuda:gpu:1"}) EXPECT_EQ(ordinal(request), 0);
  for (const char* request : {"GPU:2", "/gpu:2", "cuda:gpu:2"}) {
    EXPECT_THROW(ordinal(request), NoDeviceError);
  }
}

TEST(VisibleGpus, KeepKokkosDeviceIdsPastEntriesThatNameNone) {
  EXPECT_EQ(short_names(three_gpus_with(std::nullopt)), "GPU:0 GPU:1 GPU:2");
  EXPECT_EQ(short_names(three_gpus_with("7,1,-1,0")), "GPU:1 GPU:3");
  EXPECT_EQ(short_names(three_gpus_with("")), "");
}

}  // namespace
}  // namespace facet::test
