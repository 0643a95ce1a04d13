#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "support.hpp"

// Threads that share histograms, and kernels that make calls of their own.
namespace facet::test {
namespace {

using enum ElementType;

FACET_SUITE_ON_SPACES(Threads);

/// Calls `body(0)` and `body(1)` at the same time.
template <class Body>
void on_two_threads(const Body& body) {
  const std::jthread other(body, 1);
  body(0);
}

/// Makes a new wrapper of one typed histogram at each call.
template <class Exec>
std::function<AnyHistogram()> wrappers_of_one_histogram(const Exec& exec, const Axis& axis) {
  const Histogram<std::int64_t, 1, typename Exec::memory_space> typed(exec, "shared", {axis});
  return [=] { return AnyHistogram(exec, typed); };
}

TEST_P(Threads, FillOneHistogramThroughAWrapperEach) {
  constexpr int rounds = 100;
  const Array x = Array::from_values(exec, std::vector<double>(3000, 0.5));
  const auto wrap = std::visit(
      [](const auto& space) { return wrappers_of_one_histogram(space, Axis::uniform(2, 0, 2)); },
      exec);
  on_two_threads([&](int /*thread*/) {
    const Instance own = context.new_instance(GetParam().name);
    for (int round = 0; round < rounds; ++round) {
      context.call("fill", {x}, {.instance = own, .outputs = {wrap()}});
    }
  });
  EXPECT_THAT(wrap().values().to_vector<std::int64_t>(), ElementsAre(2 * rounds * x.size(), 0));
}

TEST_P(Threads, WaitWhileAnotherWrapperOfTheirHistogramIsWritten) {
  const auto wrap = std::visit(
      [](const auto& space) { return wrappers_of_one_histogram(space, Axis::uniform(1, 0, 1)); },
      exec);
  const AnyHistogram written = wrap();
  const AnyHistogram read = wrap();
  const Array x = array({0.5, 7.0});
  std::latch half_done(1);
  context.add("twice", {.kind = GetParam().kind, .inputs = {f64}, .run = [&](Call& /*call*/) {
                          context.call("fill", {x}, {.outputs = {written}});
                          half_done.count_down();
                          std::this_thread::sleep_for(std::chrono::milliseconds(20));
                          context.call("fill", {x}, {.outputs = {wrap()}});
                        }});
  on_two_threads([&](int thread) {
    if (thread == 0) return (void)context.call("twice", {x}, {.outputs = {written}});
    half_done.wait();
    EXPECT_EQ(read.values().item<std::int64_t>(), 2);
    EXPECT_EQ(read.tallies().dropped, 2);
  });
}

TEST_P(Threads, ResetAndCopyAHistogramBetweenTheFillsOfOthers) {
  // Each fill counts as many samples as it drops.
  std::vector<double> samples(4000, 0.5);
  std::fill_n(samples.begin(), 2000, 7.0);
  const Array x = Array::from_values(exec, samples);
  const AnyHistogram kept(exec, "kept", {Axis::uniform(1, 0, 1)}, i64);
  on_two_threads([&](int thread) {
    for (int round = 0; round < 200; ++round) {
      if (thread == 0) {
        context.call("fill", {x}, {.outputs = {kept}});
        continue;
      }
      if (round % 4 == 0) kept.reset();
      const AnyHistogram copy(Host(), kept.to_host<std::int64_t>());
      const auto count = copy.values().item<std::int64_t>();
      ASSERT_EQ(count % 2000, 0);
      ASSERT_EQ(count, copy.tallies().dropped);
    }
  });
}

TEST_P(Threads, ReduceOnOneInstanceThroughAContextEach) {
  on_two_threads([&](int thread) {
    Context own;
    const Array x = Array::from_values(exec, std::vector<int>(5000, thread));
    for (int round = 0; round < 100; ++round) {
      const Array kept = own.call("filter", {x, own.call("equal", {x, 1}).array()}).array();
      ASSERT_EQ(kept.size(), thread * x.size());
      ASSERT_EQ(own.call("sum", {x}).array().item<std::int64_t>(), kept.size());
    }
  });
}

TEST_P(Threads, RunAKernelThatReadsOnePartAndCallsToWriteAnother) {
  const Array x = array({1, 2, 0, 0});
  context.add("outer", {.kind = GetParam().kind, .inputs = {i32}, .run = [&](Call& call) {
                          context.call("multiply", {call.input(0), 10},
                                       {.outputs = {x.slice(0, 2, 4)}});
                        }});
  context.call("outer", {x.slice(0, 0, 2)});
  EXPECT_THAT(x.to_vector<int>(), ElementsAre(1, 2, 10, 20));
}

TEST_P(Threads, RunAKernelThatWritesItsOutputOnAnotherInstance) {
  const Instance other = context.new_instance(GetParam().name);
  context.add("outer", {.kind = GetParam().kind, .inputs = {i32}, .run = [&](Call& call) {
                          const Array output = call.output(i32, call.input(0).shape());
                          context.call("negative", {call.input(0)},
                                       {.instance = other, .outputs = {output}});
                        }});
  const Array x = Array::from_values(exec, std::vector<int>(100'000, 3));
  const Array y = context.call("outer", {x}).array();
  EXPECT_EQ(context.call("sum", {y}).array().item<std::int64_t>(), -300'000);
}

TEST_P(Threads, GetAnErrorWhereTheirKernelsWouldWaitForEachOther) {
  const std::vector<Array> arrays{array({1}), array({1})};
  std::latch inside(2);
  context.add("cross", {.kind = GetParam().kind, .inputs = {i32}, .run = [&](Call& call) {
                          inside.arrive_and_wait();
                          const Array& other =
                              arrays[call.input(0).data() == arrays[0].data() ? 1 : 0];
                          context.call("add", {other, 1}, {.outputs = {other}});
                        }});
  std::atomic<int> errors = 0;
  on_two_threads([&](int thread) {
    try {
      context.call("cross", {arrays[thread]});
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("all that it writes as outputs"));
      ++errors;
    }
  });
  EXPECT_EQ(errors, 1);
  EXPECT_EQ(arrays[0].item<int>() + arrays[1].item<int>(), 3);
}

TEST_P(Threads, ThatWaitForAKernelDoNotHoldUpItsCalls) {
  const std::vector<Array> arrays{array({1}), array({1})};
  // In one of the two rounds, the waiting call comes to the free Array first.
  for (const int held : {0, 1}) {
    const Array& free = arrays[1 - held];
    std::latch inside(1);
    context.add("slow", {.kind = GetParam().kind, .inputs = {i32}, .run = [&](Call& /*call*/) {
                           inside.count_down();
                           std::this_thread::sleep_for(std::chrono::milliseconds(20));
                           context.call("positive", {array({5})}, {.outputs = {free}});
                         }});
    on_two_threads([&](int thread) {
      if (thread == 0) return (void)context.call("slow", {arrays[held]});
      inside.wait();
      context.call("add", {free, 1}, {.outputs = {arrays[held]}});
    });
    EXPECT_EQ(arrays[held].item<int>(), 6);
  }
}

}  // namespace
}  // namespace facet::test
