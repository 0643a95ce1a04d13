#include <facet/device/select.hpp>

#include <gmock/gmock.h>

#include <random>
#include <string>

#include "described.hpp"

namespace facet::test {
namespace {

std::string best(const Machine& machine, Aspects required = {}, Aspects excluded = {},
                 const std::string& request = "") {
  return short_name(select_device(required, excluded, {.request = request, .among = machine}));
}

TEST(Select, OnAMachineWithNoDevices) {
  EXPECT_THAT([] { best({}); }, throws_with<NoDeviceError>("no device", "there are no devices"));
}

TEST(Select, OnAMachineWithOnlyACpu) {
  EXPECT_EQ(best(cpu_only()), "CPU:0");
  EXPECT_EQ(best(cpu_only(), {}, {}, "gpu,cpu"), "CPU:0");
  for (const char* request : {"CPU:0", "/cpu:0", "/device:CPU:0"}) {
    EXPECT_EQ(best(cpu_only(), {}, {}, request), "CPU:0");
  }
  EXPECT_THROW(best(cpu_only(), "gpu"), NoDeviceError);
}

TEST(Select, AmongFourMixedGpus) {
  const Machine machine = four_gpus();
  EXPECT_EQ(short_names(select_devices({}, {}, {.among = machine})),
            "GPU:2 GPU:3 GPU:0 GPU:1 CPU:0 CPU:1");
  EXPECT_EQ(short_names(select_devices({"fp64"}, {"emulated"}, {.among = machine})),
            "GPU:3 GPU:0 CPU:0 CPU:1");
  EXPECT_EQ(best(machine, {"gpu", "fp64"}, Aspect::fp16), "GPU:0");
  EXPECT_EQ(best(machine, Aspect::emulated), "GPU:1");
  EXPECT_EQ(best(machine, {}, "gpu"), "CPU:0");
}

TEST(Select, TheFirstListedWinsATie) {
  EXPECT_EQ(best({gpu(0, 9), gpu(1, 9), gpu(2, 9)}), "GPU:0");
  EXPECT_EQ(best({gpu(2, 8), gpu(1, 9), gpu(0, 9)}), "GPU:1");
}

TEST(Select, KokkosOwnGpuWinsWheneverItQualifies) {
  Machine machine = four_gpus();
  machine[2].started_on = true;
  EXPECT_EQ(best(machine), "GPU:0");
  EXPECT_EQ(best(machine, {}, {}, "/gpu:*"), "GPU:0");
  EXPECT_EQ(best(machine, "fp16"), "GPU:2");
  EXPECT_EQ(best(machine, {}, {}, "gpu:3"), "GPU:3");
}

TEST(Select, TakesTheFirstFallbackWithADeviceThatQualifies) {
  const Machine machine = four_gpus();
  EXPECT_EQ(best(machine, {}, {}, "cpu,gpu"), "CPU:0");
  EXPECT_EQ(best(machine, {}, {}, "hip, /gpu:7, serial"), "CPU:1");
  EXPECT_EQ(best(machine, "fp64", {}, "cuda:gpu:2,cuda:gpu:1"), "GPU:1");
  EXPECT_EQ(short_names(select_devices({}, {}, {.request = "gpu:0,cuda", .among = machine})),
            "GPU:0 GPU:2 GPU:3 GPU:1");
  EXPECT_THROW(best(machine, {}, {}, "gpu,cpuu"), DeviceNameError);
}

TEST(Select, ContradictionsAreNoMatch) {
  EXPECT_THROW(best(four_gpus(), {"gpu", "cpu"}), NoDeviceError);
  EXPECT_THROW(best(four_gpus(), "cpu", "cpu"), NoDeviceError);
}

TEST(Select, NoMatchSaysOfEachDeviceWhy) {
  Machine machine = four_gpus();
  machine[5].obstacle = "is too old";
  EXPECT_THAT(
      [&] { best(machine, {"fp16", "fp64"}, "emulated", "gpu,openmp"); },
      throws_with<NoDeviceError>(
          "matching 'gpu,openmp'; with fp16, fp64; without emulated", "GPU:0 (cuda) lacks fp16",
          "GPU:1 (cuda) has the excluded emulated", "GPU:2 (cuda) lacks fp64",
          "GPU:3 (cuda) is too old", "CPU:0 (openmp) lacks fp16", "CPU:1 (serial) does not match"));
}

TEST(Select, ReadsFreeMemoryOnlyWhereItDecides) {
  Machine asked;
  SelectionOptions options{.among = four_gpus(), .read_free_memory = [&](const Device& device) {
                             asked.push_back(device);
                             return device.index == 0 ? 8 * gib : gib;
                           }};
  EXPECT_EQ(short_name(select_device("fp64", {}, options)), "GPU:3");
  EXPECT_EQ(short_names(asked), "");

  options.min_free_memory = 8 * gib;
  EXPECT_EQ(short_name(select_device("fp64", {}, options)), "GPU:0");
  EXPECT_EQ(short_names(asked), "GPU:3 GPU:0");

  ++options.min_free_memory;
  EXPECT_THAT([&] { select_device({}, {}, options); },
              throws_with<NoDeviceError>("with 8589934593 bytes", "only 8589934592 bytes free"));
}

TEST(Select, CanRequireScratch) {
  EXPECT_EQ(short_name(select_device("cpu", {}, {.min_scratch = 32768, .among = four_gpus()})),
            "CPU:0");
  EXPECT_THAT([] { select_device("cpu", {}, {.min_scratch = 32769, .among = four_gpus()}); },
              throws_with<NoDeviceError>("with 32769 bytes", "only 32768 bytes of scratch"));
}

TEST(Select, AgreesWithAPlainScanOnRandomMachines) {
  std::mt19937 random(11);
  const auto some_aspects = [&](unsigned one_in) {
    Aspects aspects;
    for (const Aspect aspect : {Aspect::fp16, Aspect::fp64, Aspect::image, Aspect::emulated}) {
      aspects.set(aspect, random() % one_in == 0);
    }
    return aspects;
  };
  for (int trial = 0; trial < 500; ++trial) {
    Machine machine;
    for (int i = 0; i < trial % 24; ++i) {
      machine.push_back(gpu(i, 1 + static_cast<int>(random() % 3), some_aspects(2)));
    }
    const Aspects required = some_aspects(4);
    const Aspects excluded = some_aspects(6);
    const Device* expected = nullptr;
    for (const Device& device : machine) {
      const auto bits = device.aspects.bits;
      if ((bits & required.bits) != required.bits || (bits & excluded.bits) != 0) continue;
      if (expected == nullptr || device.concurrency > expected->concurrency) expected = &device;
    }
    if (expected != nullptr) {
      EXPECT_EQ(best(machine, required, excluded), short_name(*expected));
    } else {
      EXPECT_THROW(best(machine, required, excluded), NoDeviceError);
    }
  }
}

}  // namespace
}  // namespace facet::test
