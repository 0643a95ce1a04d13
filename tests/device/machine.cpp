// The real machine, with Kokkos running.

#include <facet/device.hpp>
#include <facet/device/allocate.hpp>

#include <gmock/gmock.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "described.hpp"
#include "kernel.hpp"
#include "support/spaces.hpp"

namespace facet::test {
namespace {

using Best = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;
constexpr bool has_gpu = !std::same_as<Best, Host>;

static_assert(std::same_as<DeviceWith<>, Best::device_type>);
// With SYCL and no GPU architecture, only the host is certain to have doubles.
constexpr bool doubles_are_certain = !detail::probed_aspects<Best>.has(Aspect::fp64);
static_assert(std::same_as<DeviceWith<Aspect::fp64, Aspect::emulated>,
                           std::conditional_t<doubles_are_certain, Best, Host>::device_type>);
static_assert(std::same_as<DeviceWith<Aspect::cpu | Aspect::fp64>, Host::device_type>);
static_assert(std::same_as<DeviceWith<Aspects{}, Aspect::gpu>, Host::device_type>);
static_assert(std::same_as<DeviceWith<Aspect::usm_system_allocations>, Host::device_type>);
static_assert(std::same_as<DeviceWith<Aspect::usm_shared_allocations>,
                           Kokkos::Device<Best, Kokkos::SharedSpace>>);
static_assert(std::same_as<DeviceWith<Aspect::usm_host_allocations>,
                           Kokkos::Device<Best, Kokkos::SharedHostPinnedSpace>>);
static_assert(has_device_with<Aspect::gpu> == has_gpu);
static_assert(!has_device_with < Aspect::gpu | Aspect::cpu >);
static_assert(!has_device_with<Aspect::cpu, Aspect::cpu>);

TEST(RealMachine, ListsEachSpaceAndGpuBestFirst) {
  const Machine all = devices();
  const auto gpus = std::ranges::count(all, DeviceKind::gpu, &Device::kind);
  EXPECT_EQ(std::ssize(all) - gpus, ExecutionSpaces::size - (has_gpu ? 1 : 0));
  EXPECT_EQ(gpus > 0, has_gpu);
  EXPECT_TRUE(std::ranges::is_sorted(all, is_better));
  EXPECT_EQ(all.front(), device_of(Best()));
  EXPECT_EQ(all.front().started_on, has_gpu);
  EXPECT_EQ(select_device({"fp64"}, {"emulated"}), all.front());
  EXPECT_THAT(devices({"sim", 1, 2}).front().name,
              testing::StartsWith("/job:sim/replica:1/task:2/"));
}

TEST(RealMachine, Cpu0IsTheBestHostSpaceInEverySpelling) {
  for (const char* request : {"CPU:0", "/cpu:0", "/device:CPU:0", "cpu"}) {
    EXPECT_EQ(find_device(request), device_of(Host())) << request;
  }
  EXPECT_LE(find_device("cpu").memory,
            static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
}

TEST(RealMachine, VisitRunsOnEachUsableDevice) {
  for (const Device& device : select_devices()) {
    EXPECT_EQ(find_device(device.name), device);
    EXPECT_EQ(visit(device, [](auto exec) { return device_of(exec).ordinal; }), device.ordinal);
    EXPECT_EQ(visit(device, [](auto exec) { return device_of(exec).backend; }), device.backend);
    EXPECT_EQ(visit(device, [](const auto& exec) { return sum_on(exec); }), expected_sum);
    EXPECT_THROW(visit(device, [](auto) { throw std::range_error("body"); }), std::range_error);
  }
}

TEST(RealMachine, KeepsItsOwnGpuAfterAnInstanceHasEnded) {
  const Device own = devices().front();
  (void)Kokkos::Experimental::partition_space(Best(), 1, 1);
  EXPECT_EQ(devices().front(), own);
  EXPECT_EQ(devices().front().started_on, has_gpu);
}

TEST(RealMachine, VisitRefusesADeviceThatIsNotThere) {
  EXPECT_THROW(visit(gpu(4096, 1), [](auto) { ADD_FAILURE(); }), NoDeviceError);
  EXPECT_THROW(visit(cpu(0, "abacus", 1), [](auto) { ADD_FAILURE(); }), NoDeviceError);
}

template <class Exec>
class OnEachSpace : public testing::Test {};
TYPED_TEST_SUITE(OnEachSpace, Spaces, SpaceNames);

TYPED_TEST(OnEachSpace, FactsAgreeWithKokkos) {
  const TypeParam exec;
  const Device device = device_of(exec);
  constexpr bool on_host = detail::runs_on_host<TypeParam>;
  EXPECT_STRCASEEQ(device.backend.c_str(), TypeParam::name());
  EXPECT_EQ(find_device(device.backend), device);
  EXPECT_EQ(device.concurrency, exec.concurrency());
  EXPECT_EQ(device.scratch,
            static_cast<std::uint64_t>(Kokkos::TeamPolicy<TypeParam>::scratch_size_max(0)));
  EXPECT_NE(device.model, "");
  EXPECT_TRUE(device.aspects.has({"fp64", "atomic64", "usm_device_allocations"}));
  const Aspects probed = detail::probed_aspects<TypeParam>;
  EXPECT_EQ(device.aspects - probed, detail::static_aspects<TypeParam>());
  if (!probed.has("fp16")) {
    EXPECT_EQ(device.aspects.has("fp16"), sizeof(Kokkos::Experimental::half_t) == 2);
  }
  EXPECT_EQ(device.aspects.has("gpu"), !on_host);
  EXPECT_EQ(device.aspects.has("cpu"), on_host);
  EXPECT_EQ(device.aspects.has("host_debuggable"), on_host);
  EXPECT_TRUE(visit(device, [&](auto visited) { return Instance(visited) == Instance(exec); }));
}

TYPED_TEST(OnEachSpace, KernelsUseTheMemoryThatTheAspectsPromise) {
  const TypeParam exec;
  ASSERT_TRUE(device_of(exec).aspects.has({"usm_shared_allocations", "usm_host_allocations"}));
  EXPECT_EQ((sum_on<TypeParam, Kokkos::SharedSpace>(exec)), expected_sum);
  EXPECT_EQ((sum_on<TypeParam, Kokkos::SharedHostPinnedSpace>(exec)), expected_sum);
}

TYPED_TEST(OnEachSpace, FreeMemoryIsPartOfTheTotal) {
  const Device device = device_of(TypeParam());
  EXPECT_GT(free_memory(device), 0U);
  EXPECT_LT(free_memory(device), device.memory);
  EXPECT_EQ(select_device({}, {}, {.request = device.name, .min_free_memory = 1}), device);
  EXPECT_THROW(select_device({}, {}, {.request = device.name, .min_free_memory = device.memory}),
               NoDeviceError);
}

TYPED_TEST(OnEachSpace, AllocatesLabelledViews) {
  using Table = Kokkos::View<double**, typename TypeParam::memory_space>;
  using HostPoints = Kokkos::View<float* [3], Kokkos::HostSpace>;
  const TypeParam exec;
  const auto table = detail::allocate<Table>(exec, "table", 3, std::size_t{5});
  EXPECT_EQ(table.label(), "facet::table");
  EXPECT_EQ(table.extent(0), 3U);
  EXPECT_EQ(table.extent(1), 5U);
  EXPECT_EQ(detail::allocate<Table>(exec, "empty", 1 << 30, 0).size(), 0U);
  EXPECT_EQ(detail::allocate<HostPoints>(exec, "points", 4).size(), 12U);
  EXPECT_THAT([&] { detail::allocate<HostPoints>(exec, "points", std::int64_t{1} << 50); },
              throws_with<OutOfMemoryError>("1125899906842624 x 12 bytes", "in all"));
}

TYPED_TEST(OnEachSpace, RefusesWhatCannotFit) {
  using Table = Kokkos::View<double**, typename TypeParam::memory_space>;
  const TypeParam exec;
  const auto table_of = [&](auto rows, auto columns) {
    return [=] { detail::allocate<Table>(exec, "table", rows, columns); };
  };
  constexpr std::uint64_t root = std::uint64_t{1} << 32;  // Its square wraps to 0.
  EXPECT_THAT(table_of(root, root), throws_with<OutOfMemoryError>("facet::table", "addressed"));
  EXPECT_THAT(table_of(-1, 1), throws_with<OutOfMemoryError>("facet::table", "addressed"));

  const std::uint64_t total = device_of(exec).memory;
  EXPECT_THAT(table_of(total / 8 + 1, 1),
              throws_with<OutOfMemoryError>(std::to_string(total + 8), std::to_string(total)));
  if constexpr (!detail::runs_on_host<TypeParam>) {
    // The context holds part of a GPU's memory, so this passes the check and fails in Kokkos.
    EXPECT_THAT(table_of(total / 8, 1), throws_with<OutOfMemoryError>("table", "is free"));
    EXPECT_EQ(sum_on(exec), expected_sum);
  }
}

}  // namespace
}  // namespace facet::test
