// The real machine, before and after Kokkos runs. Kokkos starts only once in a process, and CUDA
// reads its environment only once, so each test has a process of its own.

#include <facet/device.hpp>

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <iostream>
#include <string>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda.h>
#endif

#include "described.hpp"
#include "kernel.hpp"

namespace facet::test {
namespace {

/// A child's failures are shown only if they go to standard error.
[[noreturn]] void run_and_exit(void (*body)()) {
  body();
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? 1 : 0);
}

void in_new_process(void (*body)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(0), "");
}

bool can_start() { return !has_device_with<Aspect::gpu> || devices().front().aspects.has("gpu"); }

TEST(Start, DiscoveryAnswersAndVisitRefusesWithoutKokkos) {
  const Device cpu = select_device({"cpu", "fp64"});
  EXPECT_EQ(short_name(cpu), "CPU:0");
  EXPECT_GT(free_memory(cpu), 0U);
  EXPECT_THROW(visit(cpu, [](auto) { ADD_FAILURE(); }), InitializationError);
  EXPECT_THROW(initialization_settings(gpu(4096, 1)), NoDeviceError);
  EXPECT_FALSE(Kokkos::is_initialized());
}

void start_on(const char* request) {
  const Machine before = devices();
  const Device chosen = find_device(request);
  {
    const Kokkos::ScopeGuard kokkos(initialization_settings(chosen));
    EXPECT_THAT(devices(), testing::UnorderedElementsAreArray(before));
    const Device now = find_device(chosen.name);
    EXPECT_EQ(now.started_on, chosen.kind == DeviceKind::gpu);
    EXPECT_EQ(now.aspects, chosen.aspects);
    EXPECT_LE(chosen.scratch, now.scratch);
    EXPECT_EQ(visit(chosen, [](auto exec) { return sum_on(exec); }), expected_sum);
  }
  EXPECT_THAT(devices(), testing::UnorderedElementsAreArray(before));
  EXPECT_THROW(instance_of(chosen), InitializationError);
}

TEST(Start, OnTheBestDevice) {
  if (!can_start()) GTEST_SKIP() << "no GPU";
  in_new_process([] { start_on(""); });
}

TEST(Start, OnTheHost) {
  if (!can_start()) GTEST_SKIP() << "no GPU";
  in_new_process([] { start_on("cpu"); });
}

void allocate_with_no_address_space() {
  using Bytes = Kokkos::View<char*, Kokkos::HostSpace>;
  const Kokkos::ScopeGuard kokkos;
  const Kokkos::DefaultHostExecutionSpace exec;
  const auto half = device_of(exec).memory / 2;
  rlimit limit{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &limit), 0);
  const rlimit tight{half, limit.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  EXPECT_THAT([&] { detail::allocate<Bytes>(exec, "bytes", half); },
              throws_with<OutOfMemoryError>("facet::bytes", "too little is free"));
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
  EXPECT_EQ(sum_on(exec), expected_sum);
}

TEST(Start, ThenAFailedAllocationIsATypedError) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer ends a process that runs out of address space";
#endif
  if (has_device_with<Aspect::gpu>) GTEST_SKIP() << "a GPU's driver needs the address space";
  // QEMU ignores `setrlimit` for the address space, and reads this as the new process starts.
  const std::string half = std::to_string(select_device({"cpu"}).memory / 2 >> 20U) + "M";
  setenv("QEMU_RESERVED_VA", half.c_str(), 1);
  in_new_process(allocate_with_no_address_space);
  unsetenv("QEMU_RESERVED_VA");
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)

void expect_no_gpu() {
  EXPECT_EQ(short_name(devices().front()), "CPU:0");
  EXPECT_THROW(select_device("gpu"), NoDeviceError);
  EXPECT_THAT(
      [] { initialization_settings(select_device()); },
      throws_with<InitializationError>(Kokkos::DefaultExecutionSpace::name(), "No GPU is usable"));
}

TEST(StartGpu, WithNoGpuVisibleToKokkosIsAnErrorAndNoAbort) {
  in_new_process([] {
    setenv("KOKKOS_VISIBLE_DEVICES", "4096", 1);
    expect_no_gpu();
  });
}

TEST(StartGpu, ForTheHostAvoidsAnEntryThatNamesNoGpu) {
  if (!can_start()) GTEST_SKIP() << "no GPU";
  in_new_process([] {
    setenv("KOKKOS_VISIBLE_DEVICES", "4096,0", 1);
    start_on("cpu");
  });
}

// Listing one GPU twice makes a second device on a machine with one.
void visit_a_second_gpu() {
  setenv("KOKKOS_VISIBLE_DEVICES", "0,0", 1);
  const Kokkos::ScopeGuard kokkos(initialization_settings(find_device("gpu:0")));
  const Device second = find_device("gpu:1");
  EXPECT_FALSE(second.started_on);
  using Gpu = Kokkos::DefaultExecutionSpace;
  const auto kept = std::get<Gpu>(visit(second, [](auto exec) { return Instance(exec); }));
  EXPECT_FALSE(kept == Gpu());
  EXPECT_EQ(sum_on(kept), expected_sum);
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(visit(second, [](auto exec) { return sum_on(exec); }), expected_sum);
  }
}

TEST(StartGpu, AnotherGpusStreamOutlivesTheVisit) {
  if (!can_start()) GTEST_SKIP() << "no GPU";
  in_new_process(visit_a_second_gpu);
}

TEST(StartGpu, TheEnvironmentsDeviceIdWinsUnlessAnotherIsAskedFor) {
  if (!can_start()) GTEST_SKIP() << "no GPU";
  in_new_process([] {
    setenv("KOKKOS_VISIBLE_DEVICES", "0,0", 1);
    setenv("KOKKOS_DEVICE_ID", "1", 1);
    EXPECT_EQ(initialization_settings(select_device("fp64")).get_device_id(), 1);
    EXPECT_EQ(initialization_settings(find_device("gpu:0")).get_device_id(), 0);
    EXPECT_FALSE(initialization_settings(find_device("cpu")).has_device_id());
  });
}

#endif

#ifdef KOKKOS_ENABLE_CUDA

TEST(StartCuda, WithNoGpuIsAnErrorAndNoAbort) {
  in_new_process([] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    expect_no_gpu();
  });
}

bool has_context(int ordinal) {
  unsigned flags = 0;
  int active = 0;
  EXPECT_EQ(cuDevicePrimaryCtxGetState(ordinal, &flags, &active), CUDA_SUCCESS);
  return active != 0;
}

void compare_with_the_driver(const Device& gpu) {
  const int ordinal = gpu.ordinal.value();
  const auto attribute = [&](CUdevice_attribute which) {
    int value = -1;
    EXPECT_EQ(cuDeviceGetAttribute(&value, which, ordinal), CUDA_SUCCESS);
    return value;
  };
  std::size_t total = 0;
  EXPECT_EQ(cuDeviceTotalMem(&total, ordinal), CUDA_SUCCESS);
  EXPECT_EQ(gpu.memory, total);
  EXPECT_EQ(gpu.compute_units, attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  EXPECT_EQ(gpu.aspects.has("usm_system_allocations"),
            attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) == 1);
  EXPECT_TRUE(gpu.aspects.has({"fp16", "fp64", "queue_profiling"}));
}

// It runs wherever the driver has a GPU, so discovery that finds none cannot pass by skipping.
TEST(StartCuda, DiscoveryAgreesWithTheDriverAndLeavesNoContext) {
  int count = 0;
  if (cuInit(0) != CUDA_SUCCESS || cuDeviceGetCount(&count) != CUDA_SUCCESS || count == 0) {
    GTEST_SKIP() << "no GPU";
  }
  unsetenv("KOKKOS_VISIBLE_DEVICES");
  for (int i = 0; i < count; ++i) {
    const Device gpu = devices().at(static_cast<std::size_t>(i));
    ASSERT_EQ(gpu.kind, DeviceKind::gpu);
    compare_with_the_driver(gpu);
    EXPECT_FALSE(has_context(gpu.index));
    EXPECT_GT(free_memory(gpu), 0U);
    EXPECT_FALSE(has_context(gpu.index));
  }
}

#endif

}  // namespace
}  // namespace facet::test
