#include <facet/exec/limits.hpp>

#include <support/gate.hpp>

#include <Kokkos_Core.hpp>
#include <atomic>
#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "support.hpp"

namespace facet::test {
namespace {

using enum ElementType;
using testing::HasSubstr;

FACET_SUITE_ON_SPACES(Contexts);

/// A user's kernel: y = a x + x.
template <class Exec>
void scale_and_add(const Exec& exec, Call& call) {
  const Array input = call.input(0);
  const auto x = input.view<float*>(exec);
  const auto a = call.input(1).view<const float>(exec);
  const auto y = call.output(f32, input.shape()).view<float*>(exec);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Exec>(exec, 0, x.size()),
      KOKKOS_LAMBDA(int i) { y(i) = a() * x(i) + x(i); });
}

Kernel users_kernel(DeviceKind kind, int priority = 0) {
  return {.kind = kind, .inputs = {f32, f32}, .priority = priority, .run = [](Call& call) {
            std::visit([&](const auto& exec) { scale_and_add(exec, call); }, call.instance());
          }};
}

TEST_P(Contexts, RunUsersKernels) {
  const Array x = array({1.F, 2.F});
  const auto values = [&](const char* operation) {
    return context.call(operation, {x, 3}).array().to_vector<float>();
  };
  EXPECT_THROW(values("scale"), UnknownOperationError);
  context.add("scale", users_kernel(GetParam().kind));
  EXPECT_THAT(values("scale"), ElementsAre(4, 8));
  EXPECT_THROW(context.call("scale", {x, 3}, {.outputs = {x}}), OverlapError);
  EXPECT_EQ(context.table()->types("scale"), TypeSet(f32));

  context.add("add", users_kernel(GetParam().kind, -1));
  EXPECT_THAT(values("add"), ElementsAre(4, 5));
  context.add("add", users_kernel(GetParam().kind, 1));
  EXPECT_THAT(values("add"), ElementsAre(4, 8));
}

TEST_P(Contexts, GoOnAfterAKernelThrows) {
  context.add("fail", {.kind = GetParam().kind, .inputs = {i32}, .run = [](Call& call) {
                         (void)call.output(i32, {1}, {.may_overlap = true});
                         throw std::logic_error("of the user's own");
                       }});
  const Array x = array({1});
  EXPECT_THROW(context.call("fail", {x}, {.outputs = {x}}), std::logic_error);
  std::thread([&] { context.call("add", {x, x}, {.outputs = {x}}); }).join();
  EXPECT_EQ(x.item<int>(), 2);
}

TEST_P(Contexts, PlaceOnceAndLogEachDecisionAndCopy) {
  std::vector<std::string> log;
  Context logging({.process = {"sim", 0, 3},
                   .soft_placement = true,
                   .log = [&](std::string_view line) { log.emplace_back(line); }});
  const std::string name = "/job:sim/replica:0/task:3/device:" + short_name(GetParam());
  const Array x = array({1, 2});
  EXPECT_EQ(logging.call("negative", {x}).device->name, name);
  EXPECT_EQ(logging.call("negative", {array({3})}).device->name, name);
  EXPECT_EQ(logging.statistics().placements, 1U);
  EXPECT_THAT(log, testing::Each(testing::StartsWith("negative(i32) runs on " + name + ": it")));
  EXPECT_EQ(log.size(), 2U);

  EXPECT_EQ(logging.call("negative", {x}, {.device = "/gpu:99"}).device->name, name);
  EXPECT_THAT(log.back(), HasSubstr("soft placement"));
  EXPECT_THROW(logging.call("negative", {x}, {.device = "/task:0/gpu:99"}), UnmetRequestError);
  EXPECT_THROW(context.call("negative", {x}, {.device = "/gpu:99"}), UnmetRequestError);
  EXPECT_THROW(context.call("negative", {x}, {.device = "cpu", .instance = exec}), ValueError);

  for (const char* request : {"CPU:0", "/cpu:0", "/device:CPU:0"}) {
    const Result result = logging.call("negative", {x}, {.device = request});
    EXPECT_EQ(short_name(*result.device), "CPU:0");
    EXPECT_THAT(result.array().to_vector<int>(), ElementsAre(-1, -2));
    EXPECT_EQ(log.back().starts_with("copy of the i32 array of shape (2,) from " + name),
              GetParam().kind == DeviceKind::gpu);
  }
}

TEST_P(Contexts, ReuseMemoryAndBoundWhatTheyHold) {
  const Array x = random<double>({1'000'000});
  const void* first = context.call("add", {x, 1}).array().data();
  const Array kept = context.call("add", {x, 2}).array();
  EXPECT_EQ(kept.data(), first);
  EXPECT_NE(context.call("add", {x, 3}).array().data(), first);

  for (std::int64_t size = 1000; size <= x.size(); size += size / 20) {
    context.call("add", {x.slice(0, 0, size), 1});
    ASSERT_LE(context.statistics().pool_bytes, (64U + 2 * 16U) << 20U);
  }
  context.release_memory();
  EXPECT_LE(context.statistics().pool_bytes, 8'500'000U);
  EXPECT_EQ(kept.at(0, 5).item<double>(), x.at(0, 5).item<double>() + 2);
}

TEST_P(Contexts, MayGoBeforeTheirArrays) {
  const Result result = Context().call("add", {array({1, 2}), 1});
  EXPECT_THAT(result.array().to_vector<int>(), ElementsAre(2, 3));
  EXPECT_THROW((void)result.array(1), ValueError);
}

TEST_P(Contexts, OrderTheWorkOfManyThreadsOnOneArray) {
  constexpr int threads = 4;
  constexpr int rounds = 200;
  const Array total = Array::from_values(exec, std::vector<int>(3000));
  std::atomic<int> torn = 0;
  const auto work = [&](const Instance& instance) {
    for (int round = 0; round < rounds; ++round) {
      context.call("add", {total, 1}, {.instance = instance, .outputs = {total}});
      const Array copy = context.call("positive", {total}, {.instance = instance}).array();
      if (copy.at(0, 0).item<int>() != context.call("max", {copy}).array().item<int>()) ++torn;
      if (round % 50 == 0) context.add("scale", users_kernel(DeviceKind::cpu));
    }
  };
  {
    std::vector<std::jthread> workers(threads);
    for (auto& worker : workers) worker = std::jthread(work, context.new_instance(GetParam().name));
  }
  EXPECT_EQ(torn, 0);
  EXPECT_THAT(total.to_vector<int>(), testing::Each(threads * rounds));
}

/// On a GPU, a closed gate shows that nothing waits; on the host, that all is done at once.
class Events : public OnSpace {
 protected:
  using Exec = Kokkos::DefaultExecutionSpace;
  static constexpr bool queues = Gate<Exec>::holds;

  Events() : OnSpace(Exec()) {
    // The first launch of a kernel may block.
    context.call("sum", {context.call("add", {x, x}).array()});
    context.call("histogram", {x}, {.attribute = binning}).event.wait();
  }

  Exec first = std::get<Exec>(context.new_instance());
  Exec second = std::get<Exec>(context.new_instance());
  Array x = array({1.0, 2.0, 3.0});
  // SYCL waits while it copies explicit edges to the device.
  Binning binning{{detail::stages_host_copies<Exec> ? Axis::from_edges({0.0, 2.5, 4.0})
                                                    : Axis::uniform(2, 0, 5)}};
};

TEST_F(Events, LetACallerDropItsArgumentsAtOnce) {
  std::optional<Kokkos::View<double*, Exec>> view(std::in_place, "dropped", 100'000);
  Kokkos::deep_copy(*view, 2.0);
  const auto witness = std::make_shared<int>();
  std::vector<double> on_host(100'000, 0.5);
  Gate gate(first);
  gate.close();

  Result result = context.call("add",
                               {Array(first, *std::exchange(view, std::nullopt)),
                                Array::wrap(Host(), on_host.data(), f64, {100'000}, {1})},
                               {.instance = first});
  std::ranges::fill(on_host, -1.0);
  result = context.call("add", {result.array(), Array::wrap(first, x.data(), f64, {}, {}, witness)},
                        {.instance = first});
  result = context.call("sum", {result.array()}, {.instance = second});
  const Result counts = context.call("histogram", {x}, {.instance = first, .attribute = binning});
  EXPECT_EQ(result.event.done(), !queues);
  EXPECT_EQ(counts.event.done(), !queues);
  EXPECT_EQ(witness.use_count(), queues ? 2 : 1);

  gate.open();
  EXPECT_EQ(result.array().item<double>(), 350'000);
  EXPECT_THAT(counts.array().to_vector<std::int64_t>(), ElementsAre(2, 1));
  EXPECT_EQ(result.event.elapsed().count() > 0,
            result.device->aspects.has(Aspect::queue_profiling));
  counts.event.wait();
  context.call("add", {x, x});
  EXPECT_EQ(witness.use_count(), 1);
}

TEST_F(Events, HoldTheMemoryOfAKernelWhenItsContextEnds) {
  auto brief = std::make_unique<Context>();
  Event event;
  std::optional<bool> done_at_release;
  std::shared_ptr<void> owner(nullptr, [&](void*) { done_at_release = event.done(); });
  std::optional<Array> captured = Array::wrap(first, x.data(), f64, {3}, {1}, std::move(owner));
  brief->add("unused", {.run = [array = *captured](Call& call) { call.keep(array); }});
  Gate gate(first);
  gate.close();
  const Result result = brief->call("add", {*captured, 1.0}, {.instance = first});
  event = result.event;
  captured.reset();
  EXPECT_FALSE(done_at_release.has_value());

  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(queues ? 20 : 0));
    gate.open();
  });
  brief.reset();
  EXPECT_EQ(done_at_release, true);
  EXPECT_THAT(result.array().to_vector<double>(), ElementsAre(2, 3, 4));
}

TEST_F(Events, LetIndependentInstancesOverlap) {
  Gate gate(first);
  gate.close();
  const Event held = context.call("add", {x, 1.0}, {.instance = first}).event;
  const Result free = context.call("add", {x, 2.0}, {.instance = second});
  // SYCL's device for CPUs leaves one core to the host, so on two the gate takes all that it has.
  if (!queues || detail::limits_of(first).compute_units > 2) {
    free.event.wait();
    EXPECT_THAT(free.array().to_vector<double>(), ElementsAre(3, 4, 5));
  }
  EXPECT_EQ(held.done(), !queues);

  const Event dependent =
      context.call("add", {x, 3.0}, {.instance = second, .after = {held}}).event;
  std::this_thread::sleep_for(std::chrono::milliseconds(queues ? 20 : 0));
  EXPECT_EQ(dependent.done(), !queues);
  gate.open();
  dependent.wait();
  EXPECT_TRUE(held.done());
}

TEST_F(Events, KeepAWriteAfterTheReadsBeforeIt) {
  Gate gate(first);
  gate.close();
  const Array before = context.call("add", {x, 0.0}, {.instance = first}).array();
  const Event write = context.call("add", {x, x}, {.instance = second, .outputs = {x}}).event;
  const Array after = context.call("add", {x, 0.0}).array();
  EXPECT_EQ(write.done(), !queues);
  gate.open();
  EXPECT_THAT(before.to_vector<double>(), ElementsAre(1, 2, 3));
  EXPECT_THAT(after.to_vector<double>(), ElementsAre(2, 4, 6));
}

}  // namespace
}  // namespace facet::test
