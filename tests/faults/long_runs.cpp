#include <facet/graph.hpp>
#include <facet/histogram.hpp>

#include "../ops/support.hpp"
#include "heap.hpp"

namespace facet::test {
namespace {

FACET_SUITE_ON_SPACES(LongRuns);

/// Room for the lists of a GPU's queued work, but not for a byte from each step.
constexpr std::size_t slack = 256 << 10;

TEST_P(LongRuns, AnInputLongerThanTwoToTheThirtyOne) {
  constexpr std::int64_t length = (std::int64_t{1} << 31) + 1001;
  const Array x = Array::allocate(exec, ElementType::u8, {length});
  const auto set = [&](std::int64_t begin, std::uint8_t value) {
    const Array one = array({value});
    context
        .call("positive", {Array::wrap(exec, one.data(), one.type(), {length - begin}, {0})},
              {.outputs = {x.slice(0, begin, length)}})
        .event.wait();
  };
  set(0, 1);
  set(length - 7, 2);
  const Result counts = context.call("histogram", {x}, {.attribute = Binning{{2}}});
  EXPECT_THAT(counts.array().to_vector<std::int64_t>(), ElementsAre(length - 7, 7));
  EXPECT_EQ(context.call("max", {x}).array().item<std::uint8_t>(), 2);
}

TEST_P(LongRuns, AMillionFillsAndRunsTakeNoMoreMemoryThanAThousand) {
  const AnyHistogram kept(exec, "kept", {Axis::uniform(4, 0, 4)}, ElementType::i64);
  Graph graph;
  graph.input("x");
  graph.fill(kept, {graph.parse("x + 1")});
  Executor executor(context, graph);
  const Array x = array({0.5, 2.5});
  const auto run = [&](std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) executor.feed(i, "x", x);
    (void)kept.tallies();
    return std::pair(heap.bytes.load(), context.statistics().pool_bytes);
  };
  const auto early = run(1000);
  const auto late = run(999'000);
  EXPECT_LE(late.first, early.first + slack);
  EXPECT_EQ(late.second, early.second);
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(), ElementsAre(0, 1'000'000, 0, 1'000'000));
}

}  // namespace

/// The bytes on the heap after so many steps, each with a fill from a View and one from a lambda.
std::size_t heap_after_steps(const Histogram<double, 1>& total, std::int64_t steps) {
  using Kept = Histogram<double, 1>;
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double*> x("x", 1);
  const Kept kept = total.empty_like(exec);
  const auto body = KOKKOS_LAMBDA(std::int64_t i, Kept::Sink& sink) { sink.add(x(i) + 1, 0.5); };
  for (std::int64_t step = 0; step < steps; ++step) {
    kept.reset(exec);
    kept.fill(exec, x);
    kept.fill(exec, 1, body);
    total.merge(exec, kept);
  }
  exec.fence();
  return heap.bytes;
}

TEST(LongTypedRuns, AMillionFillsTakeNoMoreMemoryThanAThousand) {
  const Kokkos::DefaultExecutionSpace exec;
  const Histogram<double, 1> total(exec, "total", {Axis::uniform(2, 0, 2)});
  const std::size_t early = heap_after_steps(total, 500);
  EXPECT_LE(heap_after_steps(total, 499'500), early + slack);
  EXPECT_EQ(total.to_host(exec).values()(0), 500'000);
  EXPECT_EQ(total.to_host(exec).values()(1), 250'000);
}

}  // namespace facet::test
