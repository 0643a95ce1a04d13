#include <facet/graph.hpp>

#include <algorithm>
#include <cmath>
#include <string>

#include "../ops/support.hpp"

namespace facet::test {
namespace {

using enum ElementType;

FACET_SUITE_ON_SPACES(Fused);

Graph graph_of(const char* expression) {
  Graph graph;
  for (const char* name : {"x", "y", "z"}) graph.input(name);
  if (expression != nullptr) graph.output("out", graph.parse(expression));
  return graph;
}

/// Sums of 10 bins on [0, 100), by a plain loop.
template <class T>
std::pair<std::vector<double>, Tallies> expected_sums(const Array& x, const Array& y,
                                                      const Array& z, bool weighted) {
  const auto xs = x.to_vector<T>();
  const auto ys = y.to_vector<T>();
  const auto zs = z.to_vector<T>();
  std::vector<double> sums(10);
  Tallies tallies;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    if (zs[i] <= 30) continue;
    const double sample = std::sqrt(static_cast<double>(xs[i] * xs[i] - ys[i] * 9)) * 1.25;
    if (std::isnan(sample)) {
      ++tallies.nan;
    } else if (sample >= 100) {
      ++tallies.dropped;
    } else {
      sums[static_cast<std::size_t>(sample / 10)] += weighted ? static_cast<double>(zs[i]) : 1;
    }
  }
  return {sums, tallies};
}

TEST_P(Fused, FillMatchesALoopForEveryStrategy) {
  using enum Strategy;
  const Axis axis = Axis::uniform(10, 0, 100, {.include_upper = false});
  const auto check = [&]<class T>(T, Strategy strategy, ElementType sum, bool weighted) {
    const Array x = random<T>({50'003});
    const Array y = random<T>({50'003});
    const Array z = random<T>({50'003});
    const AnyHistogram kept(exec, "kept", {axis}, sum, {.strategy = strategy});
    Graph graph = graph_of(nullptr);
    std::vector<Graph::Operand> columns{graph.parse("sqrt(x*x - y*9) * 1.25")};
    if (weighted) columns.emplace_back(graph.parse("z"));
    graph.fill(kept, columns, graph.parse("z > 30"));
    EXPECT_EQ(Executor(context, graph).run({x, y, z}).events().size(), 1);
    const auto [sums, tallies] = expected_sums<T>(x, y, z, weighted);
    const Array got = context.call("cast", {kept.values()}, {.attribute = f64}).array();
    EXPECT_EQ(got.to_vector<double>(), sums) << static_cast<int>(strategy) << name(sum) << weighted;
    EXPECT_EQ(kept.tallies(), tallies);
  };
  for (const Strategy strategy :
       {automatic, serial, thread_copies, team_copies, team_cache, atomic}) {
    const bool needs_host = strategy == serial || strategy == thread_copies;
    const bool needs_gpu = strategy == team_copies || strategy == team_cache;
    if (GetParam().kind == DeviceKind::cpu ? needs_gpu : needs_host) continue;
    for (const bool weighted : {false, true}) {
      check(0.0F, strategy, weighted ? f64 : i64, weighted);
      check(0.0, strategy, f64, weighted);
      check(0, strategy, i64, weighted);
    }
  }
}

// Each sum, difference and product has its operands in another pair of places: an input, a
// constant, the latest result or an earlier one. All values are whole numbers, and so exact.
TEST_P(Fused, ArithmeticTakesItsOperandsFromAnyPlace) {
  const auto check = [&]<class T>(T) {
    const std::vector<Value> inputs{random<T>({5003}), random<T>({5003}), random<T>({5003})};
    const Graph graph = graph_of(
        "(3 - x) * (y - 2) - (z - (x - y)) + (x*x - (5 * z + 1)) - (7 - (y + z)) * (z - z) + (x + "
        "y)**2");
    const auto x = inputs[0].array().to_vector<T>();
    const auto y = inputs[1].array().to_vector<T>();
    const auto z = inputs[2].array().to_vector<T>();
    std::vector<T> expected;
    expected.reserve(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      expected.push_back((3 - x[i]) * (y[i] - 2) - (z[i] - (x[i] - y[i])) +
                         (x[i] * x[i] - (5 * z[i] + 1)) + (x[i] + y[i]) * (x[i] + y[i]));
    }
    EXPECT_EQ(Executor(context, graph, {.instance = exec})
                  .run(inputs)
                  .values()[0]
                  .array()
                  .template to_vector<T>(),
              expected);
  };
  check(0.0F);
  check(0.0);
}

TEST_P(Fused, FillTakesSeveralAxesWeightsAndSquares) {
  const std::vector axes{Axis::uniform(5, 0, 200), Axis::log(4, 1, 100, {Outside::flow})};
  const std::vector<Value> inputs{random<float>({40, 1}), random<double>({40, 333}),
                                  random<float>({333, 40}).transposed()};
  const auto filled = [&](bool fuse) {
    const AnyHistogram kept(exec, "kept", axes, f64, {.weights = 2, .squares = true});
    Graph graph = graph_of(nullptr);
    graph.fill(kept,
               {graph.parse("x + z"), graph.parse("y"), graph.parse("z"), graph.parse("y - x")},
               graph.parse("y != z"));
    Executor(context, graph, {.fuse = fuse}).run(inputs);
    return std::tuple(kept.values(0).to_vector<double>(), kept.values(1).to_vector<double>(),
                      kept.squares(1).to_vector<double>(), kept.tallies());
  };
  EXPECT_EQ(filled(true), filled(false));
  EXPECT_THAT(std::get<0>(filled(true)), testing::Contains(testing::Gt(1000)));
}

TEST_P(Fused, FillStretchesAWeightOverItsBlock) {
  const AnyHistogram kept(exec, "kept", {Axis::uniform(2, 0, 2)}, f64);
  const Array cells = array({0, 1, 1, 0, 0, 1}).reshaped({2, 3});
  const Array volumes = array({1.0, 8.0}).reshaped({2, 1});
  context.call("fill", {cells, volumes}, {.outputs = {kept}});
  EXPECT_THAT(kept.values().to_vector<double>(), ElementsAre(17, 10));
  Graph graph = graph_of(nullptr);
  graph.fill(kept, {graph.parse("x"), graph.parse("y")}, graph.parse("z > 1"));
  Executor(context, graph).run({cells, volumes, volumes});
  EXPECT_THAT(kept.values().to_vector<double>(), ElementsAre(33, 18));
}

TEST_P(Fused, FilterKeepsRowMajorOrderAcrossPieces) {
  const std::int64_t length = GetParam().kind == DeviceKind::gpu ? 9'000'001 : 300'001;
  const Array x = random<std::int16_t>({length, 2}).transposed();
  const Array y = array<std::int16_t>({0, 100}).reshaped({2, 1});
  std::vector<std::int16_t> expected;
  const auto values = x.to_vector<std::int16_t>();
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] % 7 == 0) expected.push_back(values[i] + (i < length ? 0 : 100));
  }
  const Array got = Executor(context, graph_of("(x + y)[x % 7 == 0]")).run({x, y, y}).array("out");
  EXPECT_TRUE(got.to_vector<std::int16_t>() == expected);
}

TEST_P(Fused, MemoryDoesNotGrowWithTheInputs) {
  const std::int64_t length = std::int64_t{1} << (GetParam().kind == DeviceKind::gpu ? 24 : 22);
  const Array x = random<std::int8_t>({1});
  const auto pool_bytes = [&](const char* expression, std::int64_t size) {
    const Array wide = Array::wrap(exec, x.data(), i8, {size}, {0});
    Context own;
    Executor(own, graph_of(expression)).run({wide, wide, wide}).wait();
    return own.statistics().pool_bytes;
  };
  for (const char* expression :
       {"histogram(sqrt(x*x + y*y), 64, (0, 9), weights=z, where=z > 0)",
        "histogram(x * 0.5, where=y >= 0)", "mean((x + y)[z > 3])", "max(x * y)", "x[y > 100]"}) {
    EXPECT_EQ(pool_bytes(expression, length), pool_bytes(expression, 3 * length)) << expression;
  }
}

// A plan has a line for each operation of each pass, so its length is the work of planning.
TEST_P(Fused, ChainThatManySumsShareIsPlannedInLinearTime) {
  const auto lines_for = [&](int length, bool by_constants) {
    Graph graph;
    const Node x = graph.input("x");
    Node node = x;
    for (int i = 1; i <= length; ++i) {
      node = graph.apply("add", {node, by_constants ? Graph::Operand(i) : Graph::Operand(x)});
      graph.output(std::to_string(i), graph.apply("sum", {node}));
    }
    Executor executor(context, graph);
    const RunResult result = executor.run({array({1.0, 2.0})});
    for (int i = 1; i <= length; ++i) {
      EXPECT_EQ(result.array(std::to_string(i)).item<double>(),
                3 + (by_constants ? i * (i + 1) : 3 * i));
    }
    EXPECT_LT(result.events().size(), length + length / 5);
    return std::ranges::count(executor.plans()[0].text, '\n');
  };
  for (const bool by_constants : {false, true}) {
    EXPECT_LT(lines_for(1000, by_constants), 5 * lines_for(250, by_constants));
  }
}

TEST_P(Fused, ChainThatManySumsShareHoldsFewArrays) {
  Graph graph;
  std::vector<Node> chain{graph.input("x")};
  for (int i = 1; i <= 300; ++i) chain.push_back(graph.apply("add", {chain.back(), i}));
  for (int i = 10; i <= 300; i += 10)
    graph.output(std::to_string(i), graph.apply("max", {chain[i]}));
  const Array x = random<double>({1 << (GetParam().kind == DeviceKind::gpu ? 22 : 14)});
  EXPECT_EQ(Executor(context, graph).run({x}).array("300").item<double>(), 99 + 300 * 301 / 2);
  EXPECT_LT(context.statistics().pool_bytes, 5 * sizeof(double) * x.size());
}

TEST_P(Fused, ShapesThatDoNotPairUpAreRefused) {
  const std::vector<Value> inputs{random<double>({3, 3}), random<double>({3}), random<int>({3, 3})};
  for (const bool fuse : {true, false}) {
    const auto run = [&](const char* text) {
      Executor(context, graph_of(text), {.fuse = fuse}).run(inputs);
    };
    EXPECT_THROW(run("x[y > 0]"), ShapeError);
    EXPECT_THROW(run("sum(x[y > 0])"), ShapeError);
    EXPECT_THROW(run("histogram(x + 1, weights=y)"), ShapeError);
    EXPECT_THROW(run("x[z]"), TypeError);
    Executor columns(context, graph_of("histogram(x + 1, weights=y)"), {.fuse = fuse});
    EXPECT_THROW(columns.run({inputs[0], inputs[1].array().reshaped({3, 1}), inputs[2]}),
                 ShapeError);
  }
}

TEST_P(Fused, PlanTellsWhatWasFusedAndWhere) {
  Executor executor(context, graph_of("histogram(sqrt(x*x), weights=y, where=z > mean(z))"));
  const Array x = random<float>({100});
  executor.run({x, x, x});
  const std::string on = " on " + GetParam().name + "\n";
  EXPECT_THAT(executor.plans()[0].text,
              testing::EndsWith("call" + on + "  %5 = mean(z)\nfused pass" + on +
                                "  %3 = multiply(x, x)\n  %4 = sqrt(%3)\n  %6 = greater(z, %5)\n"
                                "  %9 = histogram(%4, y) where %6\noutput out = %9\n"));
}

}  // namespace
}  // namespace facet::test
