#include <string>
#include <vector>

#include "support.hpp"

namespace facet::test {
namespace {

using enum ElementType;

Kernel kernel_for(DeviceKind kind, TypeSet types, int priority = 0) {
  return {.kind = kind, .inputs = {types}, .priority = priority, .run = [](Call&) {}};
}

/// f32 runs anywhere, f16 on GPUs alone, and i64 on CPUs alone.
std::vector<Kernel> described_kernels() {
  return {kernel_for(DeviceKind::cpu, {f32, i64}), kernel_for(DeviceKind::gpu, {f16, f32})};
}

/// Tasks 0 and 1 have two GPUs each, and task 2 has none.
Machine cluster() {
  Machine machine;
  for (const int task : {0, 1, 2}) {
    const Process process{"sim", 0, task};
    machine.push_back(cpu(0, "openmp", 64, process));
    for (int i = 0; i < 2 && task < 2; ++i) machine.push_back(gpu(i, 200'000, {}, process));
  }
  return machine;
}

/// Such as "task:1/device:GPU:0".
std::string placed(const Machine& machine, PlacementQuery query,
                   const std::vector<Kernel>& kernels = described_kernels()) {
  const std::string& name = machine[place(machine, kernels, query).device].name;
  return name.substr(name.find("task"));
}

TEST(Placement, PrefersInputsThenPriorityThenScoreThenIndex) {
  const Machine machine = four_gpus();
  std::vector<Kernel> kernels = described_kernels();
  const auto log = [&](std::vector<std::size_t> holders) {
    const std::string line = place(machine, kernels, {"op", {f32}, holders}).log;
    return line.substr(line.find("device:") + 7);
  };
  EXPECT_EQ(log({}), "GPU:2: it has the highest score");
  EXPECT_EQ(log({0}), "CPU:1: it holds the most inputs");
  EXPECT_EQ(log({3, 4, 3}), "GPU:1: it holds the most inputs");
  EXPECT_EQ(log({1, 3}), "GPU:1: it has the highest score");
  kernels.push_back(kernel_for(DeviceKind::cpu, f32, 5));
  EXPECT_EQ(log({}), "CPU:0: it has the highest score");
  EXPECT_EQ(log({1, 3}), "CPU:0: its kernel has the highest priority");
  EXPECT_EQ(log({3}), "GPU:1: it holds the most inputs");
  EXPECT_EQ(placed({gpu(1, 100), gpu(0, 100)}, {"op", {f32}}), "task:0/device:GPU:0");
}

TEST(Placement, KeepsARankOnItsOwnGpuAndOffAnUnusableOne) {
  Machine machine = four_gpus();
  machine[4].obstacle = "is too old";
  EXPECT_EQ(placed(machine, {"op", {f32}}), "task:0/device:GPU:3");
  machine[3].started_on = true;
  EXPECT_EQ(placed(machine, {"op", {f32}}), "task:0/device:GPU:1");
  EXPECT_THAT([&] { placed(machine, {"op", {f32}, {}, "gpu:2"}); },
              throws_with<UnmetRequestError>("GPU:2 (cuda) is too old"));
}

TEST(Placement, TakesTheLastKernelOfTheHighestPriority) {
  const std::vector kernels{kernel_for(DeviceKind::cpu, f32, 1),
                            kernel_for(DeviceKind::cpu, f32, 1), kernel_for(DeviceKind::cpu, f32),
                            kernel_for(DeviceKind::cpu, f64, 2)};
  EXPECT_EQ(place(cpu_only(), kernels, {"op", {f32}}).kernel, 1U);
}

TEST(Placement, FollowsEverySpellingOfARequest) {
  for (const char* request : {"/device:GPU:1", "/gpu:1", "/GPU:1", "GPU:1", "/device:gpu:1",
                              "cuda:gpu:1", "gpu:7,gpu:1,cpu", "/gpu:1/task:0/job:*"}) {
    EXPECT_EQ(placed(four_gpus(), {"op", {f32}, {0}, request}), "task:0/device:GPU:1") << request;
  }
  EXPECT_EQ(placed(four_gpus(), {"op", {i64}, {}, "gpu,serial"}), "task:0/device:CPU:1");
  EXPECT_EQ(placed(cluster(), {"op", {f32}, {}, "/task:1"}), "task:1/device:GPU:0");
  EXPECT_EQ(placed(cluster(), {"op", {f32}, {5}, "/gpu:*"}), "task:1/device:GPU:1");
  EXPECT_THROW(placed(cluster(), {"op", {f32}, {}, "/gpu:0/cpu:1"}), DeviceNameError);
}

TEST(Placement, SoftlyDropsKindAndIndexButNeverTheTask) {
  const auto soft = [](ElementType type, const char* request) {
    return placed(cluster(), {"op", {type}, {}, request, true});
  };
  EXPECT_EQ(soft(i64, "/task:1/gpu:1"), "task:1/device:CPU:0");
  EXPECT_EQ(soft(f32, "/task:1/gpu:9"), "task:1/device:GPU:0");
  EXPECT_EQ(soft(f32, "/task:2/gpu:0"), "task:2/device:CPU:0");
  EXPECT_EQ(soft(f32, "hip:gpu:0"), "task:0/device:GPU:0");
  EXPECT_EQ(soft(f32, "/task:2/gpu:0,/task:1/cpu:0"), "task:1/device:CPU:0");
  EXPECT_THROW(soft(f16, "/task:2/gpu:0"), UnmetRequestError);
  EXPECT_THROW(soft(f32, "/job:other/cpu:0"), UnmetRequestError);
  EXPECT_THROW(soft(f32, "/replica:1"), UnmetRequestError);
  EXPECT_EQ(place(cluster(), described_kernels(), {"op", {i64}, {}, "/task:1/gpu:1", true}).log,
            "op(i64) runs on /job:sim/replica:0/task:1/device:CPU:0: soft placement, since "
            "'/task:1/gpu:1' cannot be met, and it is the only candidate");
}

TEST(Placement, HasThreeErrors) {
  EXPECT_THAT([] { placed(cluster(), {"op", {c64}, {}, "gpu:9"}); },
              throws_with<NoKernelError>("op(c64)", "CPU (i64|f32), priority 0", "GPU (f16|f32)"));
  EXPECT_THAT([] { placed(cluster(), {"op", {i64}, {}, "/gpu:0"}); },
              throws_with<UnmetRequestError>("'/gpu:0'", "runs on a CPU", "task:0/device:GPU:1",
                                             "task:2/device:CPU:0"));
  for (const char* request : {"", "/"}) {
    EXPECT_THAT([&] { placed(cpu_only(), {"op", {f16}, {}, request, true}); },
                throws_with<MissingDeviceKindError>("op(f16) runs on a GPU", "CPU:1"));
  }
  EXPECT_THROW(placed(cluster(), {"op", {f32, f32}}), NoKernelError);
  EXPECT_THROW(placed({}, {"op", {f32}}), MissingDeviceKindError);
}

TEST(OperationTable, TellsWhichTypesAnOperationTakes) {
  const Table table = Table::builtin();
  EXPECT_EQ(table.types("add"), types::any);
  EXPECT_EQ(table.types("invert"), types::integers | boolean);
  EXPECT_EQ(table.types("sqrt", 1), TypeSet());
  EXPECT_TRUE(table.supports("subtract", {boolean, i8}));
  EXPECT_FALSE(table.supports("subtract", {boolean, boolean}));
  EXPECT_FALSE(table.supports("bitwise_or", {i64, u64}));
  EXPECT_TRUE(table.supports("fill", {f32}));
  EXPECT_TRUE(table.supports("fill", {f32, u8, c64}));
  EXPECT_FALSE(table.supports("fill", {}));
  EXPECT_THAT(table.operations(), testing::IsSupersetOf({"arctanh", "bincount", "mean", "where"}));
  EXPECT_THAT([&] { (void)table.kernels("plus"); },
              throws_with<UnknownOperationError>("'plus'", "absolute, add,"));
  EXPECT_THROW(Table().add("idle", {}), ValueError);
}

}  // namespace
}  // namespace facet::test
