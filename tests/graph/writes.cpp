#include <facet/graph.hpp>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "../ops/support.hpp"

// Graphs whose nodes write to given outputs.
namespace facet::test {
namespace {

using enum ElementType;

FACET_SUITE_ON_SPACES(Writes);

TEST_P(Writes, ComeAfterEarlierReadersAndBeforeLaterOnes) {
  for (const bool fuse : {true, false}) {
    const Array x = array({1.0, 2.0, 3.0});
    Graph graph;
    const Node input = graph.input("x");
    graph.define("y", graph.parse("x * 2"));
    graph.define("large", graph.parse("x[x > 1]"));
    graph.output("before", graph.parse("sum(x)"));
    graph.apply("add", {input, 1}, {.outputs = {x}});
    graph.output("after", graph.parse("sum(x)"));
    graph.output("earlier", graph.parse("sum(y)"));
    graph.output("later", graph.parse("sum(x * 2)"));
    graph.output("filtered", graph.parse("sum(large)"));
    graph.output("moved", graph.parse("sum(large * 10)"));
    Executor executor(context, graph, {.fuse = fuse});
    const auto sums = [&](const Array& given) {
      const RunResult result = executor.run({given});
      std::vector<double> all;
      for (const Value& value : result.values()) all.push_back(value.array().item<double>());
      return all;
    };
    EXPECT_THAT(sums(x), ElementsAre(6, 9, 12, 18, 5, 50));
    // One executor serves for an input that it does not write, and for another wrapper of x.
    EXPECT_THAT(sums(array({1.0, 2.0, 3.0})), ElementsAre(6, 6, 12, 12, 5, 50));
    x.wait();
    EXPECT_THAT(sums(Array(x.buffer(), f64, {3})), ElementsAre(9, 12, 18, 24, 9, 90));
  }
}

TEST_P(Writes, OfAFillComeInOrderForAnInputThatShowsItsSums) {
  for (const bool fuse : {true, false}) {
    const AnyHistogram kept(exec, "kept", {Axis::uniform(2, 0, 2)}, i64);
    Graph graph;
    const Node x = graph.input("x");
    graph.input("sums");
    const Node doubled = graph.parse("sums * 2");
    graph.output("before", graph.parse("sum(sums)"));
    graph.fill(kept, {x});
    graph.output("after", graph.parse("sum(sums)"));
    graph.output("doubled", graph.apply("sum", {doubled}));
    const RunResult result =
        Executor(context, graph, {.fuse = fuse}).run({array({0.5, 1.5, 1.5}), kept.values()});
    EXPECT_EQ(result.array("before").item<std::int64_t>(), 0);
    EXPECT_EQ(result.array("after").item<std::int64_t>(), 3);
    EXPECT_EQ(result.array("doubled").item<std::int64_t>(), 0);
  }
}

TEST_P(Writes, ReachWhatAUsersKernelHandsOn) {
  const Array kept = array({1, 2});
  context.add("kept", {.kind = GetParam().kind, .inputs = {i32}, .run = [&](Call& call) {
                         call.keep(kept);
                         call.add_output(kept);
                       }});
  Graph graph;
  const Node x = graph.input("x");
  const Node tripled = graph.parse("kept(x) * 3");
  graph.apply("negative", {x}, {.outputs = {kept}});
  graph.output("out", graph.apply("sum", {tripled}));
  EXPECT_EQ(Executor(context, graph).run({array({5, 5})}).array("out").item<std::int64_t>(), 9);
}

TEST_P(Writes, ThatReachNoInputLeaveFusionAndSharingAsTheyAre) {
  const AnyHistogram kept(exec, "kept", {Axis::uniform(2, -10, 10)}, i64);
  Graph graph;
  graph.input("x");
  graph.define("hot", graph.parse("(x * x)[x > 1]"));
  for (int i = 0; i < 3; ++i) {
    graph.fill(kept, {graph.parse("x - mean(x)")});
    graph.fill(kept, {graph.parse("-hot")});
  }
  // One mean, and a pass for each fill.
  EXPECT_EQ(Executor(context, graph).run({array({1.0, 2.0, 3.0})}).events().size(), 7);
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(), ElementsAre(9, 6));
}

// The reference runs each node at once, on plain vectors.
TEST_P(Writes, InRandomGraphsMatchALoopOverTheNodes) {
  using Numbers = std::vector<std::int64_t>;
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<Numbers> values{{1, -2, 3, 4}, {5, 6, -7, 8}};
    const std::vector<Value> inputs{Array::from_values(exec, values[0]),
                                    Array::from_values(exec, values[1])};
    Graph graph;
    std::vector<Node> nodes{graph.input("x"), graph.input("y")};
    std::vector<std::size_t> places{0, 1};  // where in `values` each node's elements are
    Numbers expected;
    for (int step = 0; step < 24; ++step) {
      const std::size_t a = engine() % nodes.size();
      const std::size_t b = engine() % nodes.size();
      const Numbers left = values[places[a]];
      const Numbers right = values[places[b]];
      const auto choice = engine() % 6;
      if (choice < 2) {
        const bool filters = choice == 1;
        const Node all = nodes[a];
        const Node some = graph.apply("filter", {all, graph.apply("greater", {nodes[b], 0})});
        graph.output(std::to_string(step), graph.apply("sum", {filters ? some : all}));
        expected.push_back(0);
        for (std::size_t i = 0; i < left.size(); ++i) {
          if (!filters || right[i] > 0) expected.back() += left[i];
        }
        continue;
      }
      const bool writes = choice == 2;
      places.push_back(writes ? engine() % inputs.size() : values.size());
      NodeOptions options;
      if (writes) options.outputs = {inputs[places.back()]};
      if (!writes) values.emplace_back(left.size());
      std::ranges::transform(left, right, values[places.back()].begin(), std::minus());
      nodes.push_back(graph.apply("subtract", {nodes[a], nodes[b]}, options));
    }
    const RunResult result = Executor(context, graph, {.fuse = trial % 4 != 0}).run(inputs);
    Numbers sums;
    for (const Value& value : result.values()) sums.push_back(value.array().item<std::int64_t>());
    EXPECT_EQ(sums, expected) << trial;
    EXPECT_EQ(inputs[0].array().to_vector<std::int64_t>(), values[0]) << trial;
    EXPECT_EQ(inputs[1].array().to_vector<std::int64_t>(), values[1]) << trial;
  }
}

}  // namespace
}  // namespace facet::test
