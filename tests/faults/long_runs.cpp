#include <facet/graph.hpp>

#include "../ops/support.hpp"
#include "heap.hpp"

namespace facet::test {
namespace {

FACET_SUITE_ON_SPACES(LongRuns);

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
    return std::pair(heap.live.load(), context.statistics().pool_bytes);
  };
  const auto early = run(1000);
  const auto late = run(999'000);
  EXPECT_LE(late.first, early.first + 16);
  EXPECT_EQ(late.second, early.second);
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(), ElementsAre(0, 1'000'000, 0, 1'000'000));
}

}  // namespace
}  // namespace facet::test
