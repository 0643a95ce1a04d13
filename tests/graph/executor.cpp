#include <facet/graph.hpp>

#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "../ops/support.hpp"

namespace facet::test {
namespace {

using enum ElementType;
using testing::HasSubstr;

FACET_SUITE_ON_SPACES(Runs);

Graph sum_of_x_and_y() {
  Graph graph;
  const Node x = graph.input("x", f64, Shape{2, 2});
  graph.output("sum", graph.apply("add", {x, graph.input("y")}));
  return graph;
}

bool is_ready(const std::shared_future<RunResult>& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

/// An array, and whether anything still holds it.
std::pair<Array, std::weak_ptr<void>> watched(const Shape& shape) {
  const auto values = std::make_shared<std::vector<double>>(element_count(shape), 1.0);
  return {Array::wrap(Host(), values->data(), f64, shape, contiguous_strides(shape), values),
          values};
}

TEST_P(Runs, StartWhenTheirLastInputComes) {
  Executor executor(context, sum_of_x_and_y());
  const Array x = array({1.0, 2.0, 3.0, 4.0}).reshaped({2, 2});
  const auto future = executor.feed(140429, "y", array({10.0, 20.0}));
  EXPECT_EQ(executor.held(140429), 1);
  EXPECT_EQ(executor.waiting(), 1);
  EXPECT_FALSE(is_ready(future));
  executor.feed(140429, "x", x);
  ASSERT_TRUE(is_ready(future));
  EXPECT_THAT(future.get().array("sum").to_vector<double>(), ElementsAre(11, 22, 13, 24));
  EXPECT_EQ(executor.held(140429), 0);
  EXPECT_EQ(executor.waiting(), 0);
  EXPECT_THROW((void)future.get()["product"], ValueError);

  executor.feed(2, "x", x);
  executor.feed(1, "x", x);
  const auto complex = executor.feed(1, "y", array({Kokkos::complex<float>(0, 1)}));
  const auto whole = executor.feed(2, "y", array({5}));
  EXPECT_THAT(whole.get().array("sum").to_vector<double>(), ElementsAre(6, 7, 8, 9));
  EXPECT_EQ(complex.get().array("sum").to_vector<Kokkos::complex<double>>()[3],
            Kokkos::complex<double>(4, 1));
  EXPECT_EQ(executor.statistics().misses, 3);
}

TEST_P(Runs, SharePlansWhateverTheirLength) {
  Graph graph;
  graph.input("x");
  graph.output("twice", graph.parse("x + x"));
  Executor executor(context, graph, {.plans = 2});
  for (const std::int64_t length : {3, 0, 1000}) executor.run({random<float>({length})});
  EXPECT_EQ(executor.statistics().misses, 1);
  EXPECT_EQ(executor.plans()[0].hits, 2);
  executor.run({random<float>({2, 2})});
  executor.run({random<float>({2})});
  executor.run({random<int>({2})});  // It takes the place of that of rank 2.
  executor.run({random<float>({2})});
  EXPECT_EQ(executor.statistics().misses, 3);
  executor.run({random<float>({2, 2})});
  EXPECT_EQ(executor.statistics().misses, 4);
  EXPECT_EQ(executor.statistics().hits, 4);
  EXPECT_EQ(executor.statistics().plans, 2);
}

TEST_P(Runs, StayAsTheyWereAfterABadInput) {
  Executor executor(context, sum_of_x_and_y(), {.waiting_runs = 1});
  const auto future = executor.feed(7, "y", array({1.0}));
  EXPECT_THROW(executor.feed(7, "y", array({2.0})), InputError);
  EXPECT_THROW(executor.feed(7, "z", array({2.0})), InputError);
  EXPECT_THROW(executor.feed(7, "x", random<float>({2, 2})), TypeError);
  EXPECT_THROW(executor.feed(7, "x", 2.0), TypeError);
  EXPECT_THROW(executor.feed(7, "x", random<double>({4})), ShapeError);
  EXPECT_THROW(executor.feed(8, "y", array({2.0})), LimitError);
  EXPECT_THROW(executor.run({array({2.0})}), InputError);
  EXPECT_EQ(executor.waiting(), 1);
  executor.feed(7, "x", array({0.0, 0.0, 0.0, 0.0}).reshaped({2, 2}));
  EXPECT_THAT(future.get().array("sum").to_vector<double>(), ElementsAre(1, 1, 1, 1));
}

TEST(Run, TakesAnInputOnlyByItsDeclaredName) {
  Context context;
  Graph graph = sum_of_x_and_y();
  graph.define("alias", graph.parse("y"));
  graph.define("two", 2);
  Executor executor(context, graph);
  for (const char* name : {"alias", "two"}) {
    EXPECT_THROW(executor.feed(1, name, watched({2}).first), InputError) << name;
  }
  EXPECT_EQ(executor.waiting(), 0);
}

TEST(Run, ThatFailsOrIsCancelledFreesItsInputsAndLeavesOthersAlone) {
  Context context;
  auto executor = std::make_unique<Executor>(context, sum_of_x_and_y());
  const auto feed = [&](std::int64_t run, const char* name, const Shape& shape) {
    const auto [array, owner] = watched(shape);
    return std::pair(executor->feed(run, name, array), owner);
  };
  const auto [failed, first] = feed(1, "y", {3});
  const auto [good, second] = feed(2, "y", {2});
  const auto [cancelled, third] = feed(3, "y", {2});
  const auto [abandoned, fourth] = feed(4, "y", {2});
  feed(1, "x", {2, 2});
  EXPECT_THROW(failed.get(), ShapeError);
  EXPECT_TRUE(first.expired());
  EXPECT_TRUE(executor->cancel(3));
  EXPECT_FALSE(executor->cancel(3));
  EXPECT_THROW(cancelled.get(), CancelledError);
  EXPECT_TRUE(third.expired());
  EXPECT_FALSE(second.expired());
  feed(2, "x", {2, 2});
  EXPECT_THAT(good.get().array("sum").to_vector<double>(), ElementsAre(2, 2, 2, 2));
  executor.reset();
  EXPECT_THROW(abandoned.get(), CancelledError);
}

TEST_P(Runs, TakeUsersKernelsAndFuseNoneOfThem) {
  int calls = 0;
  const auto both = [&](Call& call) {
    ++calls;
    for (const Value& input : call.inputs()) call.add_output(input);
  };
  context.add("both", {.kind = GetParam().kind, .inputs = {types::any, types::any}, .run = both});
  Graph graph;
  graph.input("x");
  graph.define("second", graph.parse("both(x, x + 1)").result(1));
  graph.output("a", graph.parse("second * 2 - x"));
  graph.output("b", graph.parse("max(second)"));
  graph.parse("both(x, x)");  // Nothing needs it.
  Executor executor(context, graph);
  const RunResult result = executor.run({array({1, 5})});
  EXPECT_THAT(result.array("a").to_vector<int>(), ElementsAre(3, 7));
  EXPECT_EQ(result.array("b").item<int>(), 6);
  EXPECT_EQ(calls, 1);

  context.add("subtract",
              {.kind = GetParam().kind, .inputs = {i32, i32}, .priority = 1, .run = both});
  EXPECT_THAT(executor.run({array({1, 5})}).array("a").to_vector<int>(), ElementsAre(4, 12));
}

TEST_P(Runs, PlaceEachNodeAsItAsks) {
  Graph graph;
  graph.input("x");
  graph.define("near", graph.parse("x + 1", "cpu:0"));
  graph.output("far", graph.parse("near * 2", GetParam().name));
  Executor executor(context, graph);
  EXPECT_THAT(executor.run({array({1, 2})}).array("far").to_vector<int>(), ElementsAre(4, 6));
  EXPECT_THAT(executor.plans()[0].text, HasSubstr("device:CPU:0\n  %2 = add(x, 1)\nfused pass on " +
                                                  GetParam().name + "\n  %4 = multiply(%2, 2)\n"));
  graph.output("nowhere", graph.parse("x - 1", "gpu:77"));
  EXPECT_THROW(Executor(context, graph).run({array({1})}), UnmetRequestError);
}

TEST_P(Runs, ReuseTheMemoryOfWhatIsSpent) {
  Graph graph;
  Node node = graph.input("x");
  for (int i = 0; i < 50; ++i) node = graph.apply("add", {node, 1});
  graph.output("y", graph.apply("max", {node}));
  const Array x = random<double>({1 << 16});
  EXPECT_EQ(Executor(context, graph, {.fuse = false}).run({x}).array("y").item<double>(), 149);
  EXPECT_LT(context.statistics().pool_bytes, 4 * sizeof(double) << 16);
}

TEST_P(Runs, ComeFromManyThreadsAtOnce) {
  constexpr int threads = 6;
  constexpr int runs = 300;
  const AnyHistogram kept(exec, "kept", {Axis::uniform(4, 0, runs)}, i64);
  Graph graph;
  for (const char* name : {"a", "b", "c"}) graph.input(name);
  graph.output("out", graph.parse("sum(a * b + c)"));
  graph.fill(kept, {graph.parse("c + 0.5")});
  Executor executor(context, graph, {.plans = 1});

  // Each input of a run comes from another thread, and the types take turns.
  std::vector<Array> numbers;
  numbers.reserve(runs);
  for (int run = 0; run < runs; ++run)
    numbers.push_back(run % 3 == 0 ? array({run, run}) : array({1.0 * run, 1.0 * run}));
  std::atomic<int> right = 0;
  const auto feed = [&](int thread) {
    std::vector<std::pair<int, std::shared_future<RunResult>>> futures;
    for (int run = thread / 3; run < runs; run += 2) {
      futures.emplace_back(run, executor.feed(run, graph.inputs()[thread % 3], numbers[run]));
      if (run % 50 == 0) (void)executor.plans();
    }
    for (const auto& [run, future] : futures) {
      const Array out = future.get().array("out");
      const double value =
          out.type() == f64 ? out.item<double>() : static_cast<double>(out.item<std::int64_t>());
      right += value == 2.0 * (run * run + run) ? 1 : 0;
    }
  };
  {
    std::vector<std::jthread> pool;
    pool.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) pool.emplace_back(feed, thread);
  }
  EXPECT_EQ(right, 3 * runs);
  EXPECT_EQ(executor.waiting(), 0);
  EXPECT_EQ(executor.statistics().hits + executor.statistics().misses, runs);
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(), testing::Each(runs / 2));
}

}  // namespace
}  // namespace facet::test
