#include <facet/device/request.hpp>

#include <gmock/gmock.h>

#include <cstddef>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "described.hpp"

namespace facet::test {
namespace {

DevicePattern pattern(const std::string& text) {
  const std::vector<DevicePattern> patterns = parse_device_request(text);
  EXPECT_EQ(patterns.size(), 1U) << text;
  return patterns.at(0);
}

Machine matching(const std::string& text, const Machine& machine) {
  Machine found;
  for (const Device& device : machine) {
    if (matches(pattern(text), device, machine)) found.push_back(device);
  }
  return found;
}

Machine cluster() {
  Machine machine;
  for (const Process& process : std::vector<Process>{{"sim", 1, 2}, {"sim", 4, 0}, {"Sim", 1, 2}}) {
    machine.insert(machine.end(), {cpu(0, "openmp", 8, process), cpu(1, "serial", 1, process),
                                   gpu(0, 1, {}, process), gpu(1, 1, {}, process)});
  }
  return machine;
}

TEST(Request, SpellingsOfOneMeaningParseAlike) {
  constexpr auto kind = DeviceKind::gpu;
  const std::vector<std::pair<DevicePattern, std::vector<std::string>>> cases{
      {{}, {"", " ", "/", "*", "/device:*", "/job:*/task:*", "::"}},
      {{.kind = kind, .index = 1},
       {"/device:GPU:1", "/gpu:1", "/GPU:1", "GPU:1", "/device:gpu:1", "device:GPU:1", ":gpu:1",
        " gpu:01\n"}},
      {{.kind = kind}, {"/device:GPU", "/device:GPU:*", "/gpu:*", "gpu", "gpu:*"}},
      {{.replica = 4, .kind = kind}, {"/job:*/replica:4/gpu:*"}},
      {{.job = "sim", .replica = 1, .task = 2, .kind = DeviceKind::cpu, .index = 1},
       {"/job:sim/cpu:1/task:2/replica:1", "job:sim/replica:1/task:2/device:CPU:1"}},
      {{.backend = "cuda", .index = 1, .index_is_relative = true}, {"cuda:1", "CUDA::1"}}};
  for (const auto& [expected, spellings] : cases) {
    for (const std::string& text : spellings) EXPECT_EQ(pattern(text), expected) << text;
  }
}

TEST(Request, AFaultComesWithItsPosition) {
  const std::vector<std::pair<std::string, std::size_t>> cases{{"/job:123", 5},
                                                               {"/task:-2", 6},
                                                               {"/task:-0", 6},
                                                               {"/bar:3", 1},
                                                               {"/device:GPU:", 12},
                                                               {"/device:GPU:3/extra", 14},
                                                               {"/gpu:0/cpu:1", 7},
                                                               {"/task:1/task:1", 8},
                                                               {"/device:TPU:0", 8},
                                                               {"/gpu:1x", 5},
                                                               {"/gpu:0:1", 5},
                                                               {"/task", 5},
                                                               {"//", 1},
                                                               {"GPU:", 4},
                                                               {"gpu:99999999999999999999", 4},
                                                               {"cudaa:gpu", 0},
                                                               {"cuda:gup", 5},
                                                               {"gpu:cuda", 4},
                                                               {"cuda:gpu:0:1", 11},
                                                               {"gpu,", 4},
                                                               {"gpu, cpu:-1", 9}};
  for (const auto& [text, position] : cases) {
    try {
      parse_device_request(text);
      ADD_FAILURE() << text << " parsed";
    } catch (const DeviceNameError& error) {
      EXPECT_EQ(error.position(), position) << error.what();
      EXPECT_THAT(error.what(),
                  testing::HasSubstr("'" + text + "' at position " + std::to_string(position)));
    }
  }
}

TEST(Request, AFiltersIndexCountsTheDevicesThatItsOtherPartsLeave) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"cuda:gpu:1", "GPU:1"}, {"cuda:3", "GPU:3"},
      {"openmp", "CPU:0"},     {"serial:cpu:0", "CPU:1"},
      {"serial:cpu:1", ""},    {"cpu:1", "CPU:1"},
      {"0", "GPU:0"},          {"4", "CPU:0"},
      {"cuda:cpu", ""},        {"hip", ""},
      {"level_zero:gpu", ""}};
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(short_names(matching(text, four_gpus())), expected) << text;
  }
}

TEST(Request, MatchesAcrossProcesses) {
  const Machine all = cluster();
  EXPECT_EQ(matching("/", all), all);
  EXPECT_EQ(matching("/job:*/replica:4/gpu:*", all), (Machine{all[6], all[7]}));
  EXPECT_EQ(matching("/job:sim/cpu:1/task:2/replica:1", all), Machine{all[1]});
  EXPECT_EQ(matching("cuda:gpu:1", all), (Machine{all[3], all[7], all[11]}));
}

TEST(Request, EveryPrintedNameParsesBackToItsDeviceAlone) {
  Machine all = cluster();
  all.push_back(described({.kind = DeviceKind::accelerator}));
  all.push_back(described({.kind = DeviceKind::custom, .index = 2147483647}));
  for (const Device& device : all) EXPECT_EQ(matching(device.name, all), Machine{device});
}

TEST(Request, AnyTextParsesOrHasAFaultWithinIt) {
  const std::vector<std::string> pieces{"/", ":",   ",",   "*",    "gpu",    "cuda", "1",
                                        " ", "job", "a_1", "task", "device", "-",    "\xff"};
  std::mt19937 random(7);
  int parsed = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text;
    for (auto n = 1 + random() % 6; n > 0; --n) text += pieces[random() % pieces.size()];
    try {
      EXPECT_FALSE(parse_device_request(text).empty()) << text;
      ++parsed;
    } catch (const DeviceNameError& error) {
      EXPECT_LE(error.position(), text.size()) << text;
    }
  }
  EXPECT_GT(parsed, 100);
}

}  // namespace
}  // namespace facet::test
