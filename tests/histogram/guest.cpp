#include "histogram/reference.hpp"
#include "support/openmp.hpp"

#include <set>
#include <string>
#include <string_view>

// What Kokkos Tools see of Facet: its labels, its instance, its allocations and its fences.

namespace facet::test {

struct Seen {
  std::set<std::string> labels, fences;
  std::set<std::uint32_t> instances;
  int kernels = 0, allocations = 0, frees = 0;
};

namespace {

Seen seen;  // Callbacks are plain functions.

/// Kokkos's SYCL back end passes a large functor through one of four buffers. It enlarges them as
/// it needs, and waits for the kernel that last used one. Those events are not Facet's.
bool is_about_a_functor([[maybe_unused]] std::string_view label) {
#ifdef KOKKOS_ENABLE_SYCL
  return label.find("USMObject") != std::string_view::npos || label == "[unlabeled]" ||
         label.ends_with("fence before deallocate");
#else
  return false;
#endif
}

template <class Body>
Seen watch(const Body& body) {
  namespace tools = Kokkos::Tools::Experimental;
  const auto kernel = [](const char* label, std::uint32_t instance, std::uint64_t* /*id*/) {
    seen.labels.insert(label);
    seen.instances.insert(instance);
    ++seen.kernels;
  };
  seen = {};

  tools::set_begin_parallel_for_callback(kernel);
  tools::set_begin_parallel_reduce_callback(kernel);
  tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    if (!is_about_a_functor(label)) seen.fences.insert(label);
  });
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        // Kokkos's own launch of teams asks the allocator for no bytes each time.
        if (bytes == 0 && !detail::launches_on_stream<Kokkos::DefaultExecutionSpace>) return;
        if (is_about_a_functor(label)) return;
        seen.labels.insert(label);
        ++seen.allocations;
      });
  tools::set_deallocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
        if (!is_about_a_functor(label)) ++seen.frees;
      });
  body();
  tools::set_callbacks({});
  // Kokkos fences for the sake of a tool, and only when there is one.
  seen.fences.erase("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
  return seen;
}

template <class Exec>
Exec own_instance() {
  return Kokkos::Experimental::partition_space(Exec{}, std::vector{1})[0];
}

}  // namespace

template <class Exec, class Sum>
void steps_neither_allocate_nor_fence(const Axis& axis, bool reserved) {
  const Exec exec = own_instance<Exec>();
  constexpr std::int64_t size = 300'000;
  const auto x = on<Exec>(mixed_samples(size, 1));
  const auto w = on<Exec>(Counts(size, 2));
  using Kept = HistogramOn<Exec, Sum>;
  const Kept kept(exec, "step", {axis});
  const Kept total = kept.empty_like(exec);
  const auto body = KOKKOS_LAMBDA(std::int64_t i, typename Kept::Sink& sink) {
    sink.add(x(i), w(i));
  };
  const auto step = [&](std::int64_t items) {
    const std::pair<std::int64_t, std::int64_t> some{0, items};
    kept.reset(exec);
    kept.fill(exec, Kokkos::subview(x, some));
    kept.fill(exec, Kokkos::subview(x, some), Kokkos::subview(w, some));
    kept.fill(exec, items, body);
    total.merge(exec, kept);
  };
  if (reserved) {
    kept.reserve(exec, size);
  } else {
    step(size);
  }
  const Seen steps = watch([&] {
    for (const std::int64_t items : {size, size / 7, std::int64_t{100}}) step(items);
  });
  exec.fence();
  EXPECT_GE(steps.kernels, 15);
  EXPECT_EQ(steps.allocations + steps.frees, 0);
  EXPECT_THAT(steps.fences, testing::IsEmpty());
  EXPECT_THAT(steps.labels, testing::Each(testing::StartsWith("facet::")));
  EXPECT_THAT(steps.instances, testing::ElementsAre(Kokkos::Tools::Experimental::device_id(exec)));
}

FACET_SUITE(Guest);

TYPED_TEST(Guest, StepsNeitherAllocateNorFence) {
  for (const bool reserved : {false, true}) {
    for (const Axis& axis : {Axis::log(50, 0.01, 1), Axis::uniform(120'000, 0, 1)}) {
      steps_neither_allocate_nor_fence<TypeParam, std::int64_t>(axis, reserved);
      steps_neither_allocate_nor_fence<TypeParam, Reproducible>(axis, reserved);
    }
  }
}

TYPED_TEST(Guest, SingleCallsUseTheirLabelsAndTheCallersInstance) {
  const auto exec = own_instance<TypeParam>();
  const auto x = on<TypeParam, int>({1, 2, 4, 8, 9});
  const auto calls = [&] {
    const auto result = histogram2d(exec, x, x, BinRule::automatic, BinRule::doane, x);
    (void)result.project(exec, {1}).template values_as<float>(exec);
    (void)bincount(exec, x);
    (void)digitize(exec, x, {2, 3});
  };
  calls();  // A new instance allocates its own memory for reductions.
  const Seen all = watch(calls);
  EXPECT_GT(all.allocations, 0);
  EXPECT_EQ(all.frees, all.allocations);
  EXPECT_THAT(all.labels, testing::Each(testing::StartsWith("facet::")));
  EXPECT_THAT(all.instances, testing::ElementsAre(Kokkos::Tools::Experimental::device_id(exec)));
}

TEST(GuestGpu, AFillWhoseWorkspaceGrowsFreesNothingAndDoesNotFence) {
  using Exec = Kokkos::DefaultExecutionSpace;
  if (detail::runs_on_host<Exec>) GTEST_SKIP() << "a host space has finished when a fill returns";
  const Exec exec;
  const auto x = on<Exec>(mixed_samples(6'000'000, 1));
  const Axis axis = Axis::uniform(100'000, 0, 1);
  const HistogramOn<Exec, std::int64_t> kept(exec, "grows", {axis},
                                             {.strategy = Strategy::partition});
  const Seen fills = watch([&] {
    for (const int items : {1000, 100'000, 1'000'000, 6'000'000}) {
      kept.fill(exec, Kokkos::subview(x, std::pair(0, items)));
    }
  });
  EXPECT_EQ(fills.allocations, 2);
  EXPECT_EQ(fills.frees, 0);
  EXPECT_THAT(fills.fences, testing::IsEmpty());
}

template <class Exec>
void call_inside_a_region(const Exec& exec) {
  const Doubles samples = mixed_samples(100'000, 2);
  const Axis axis = Axis::uniform(300'000, 0, 1);
  const Reference reference({axis}, {widen(samples)});
  const auto x = on<Exec>(samples);
  using Kept = HistogramOn<Exec, std::int64_t>;
  const auto body = KOKKOS_LAMBDA(std::int64_t i, typename Kept::Sink& sink) { sink.add(x(i)); };
  const Kept total(exec, "total", {axis});
  const int calls = call_inside_openmp([&] {
    total.merge(
        exec,
        histogram(exec, x, axis).to_host(exec).template copy_to<typename Exec::memory_space>(exec));
    total.fill(exec, std::ssize(samples), body);
    exec.fence();
  });
  Counts expected = reference.counts();
  for (std::int64_t& count : expected) count *= std::int64_t{2} * calls;
  EXPECT_TRUE(read(total.values()) == expected);
}

TYPED_TEST(Guest, CallsWorkInsideAnOpenMpRegion) { call_inside_a_region(TypeParam()); }

template <class Memory>
void fill_from_both_sides() {
  const Kokkos::DefaultExecutionSpace device;
  const Kokkos::DefaultHostExecutionSpace host;
  const Kokkos::View<double*, Memory> x("x", 3);
  x(2) = 5;
  const Histogram<std::int64_t, 1, Memory> kept(device, "both", {Axis::from_edges({0, 1, 9})});
  kept.fill(device, x);
  device.fence();
  kept.fill(host, x);
  host.fence();
  EXPECT_EQ((Counts{kept.values()(0), kept.values()(1)}), (Counts{4, 2}));
}

TEST(GuestMemory, SharedAndPinnedHistogramsFillFromHostAndDevice) {
  fill_from_both_sides<Kokkos::SharedSpace>();
  fill_from_both_sides<Kokkos::SharedHostPinnedSpace>();
}

template <class Exec, class Memory>
concept CanBin = requires(Exec exec, Kokkos::View<double*, Memory> x) { histogram(exec, x, 3); };

static_assert(CanBin<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace> ==
              Reaches<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>);

}  // namespace facet::test
