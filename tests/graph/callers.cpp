#include <facet/graph.hpp>

#include <support/openmp.hpp>
#include <support/traps.hpp>

#include <cfenv>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "../ops/support.hpp"

// Calls and runs from a thread that traps floating-point exceptions, or is in an OpenMP region.
namespace facet::test {
namespace {

using enum ElementType;

FACET_SUITE_ON_SPACES(Callers);

template <class Body>
auto with_traps(const Body& body) {
  const Traps trapping;
  return body();
}

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinite = std::numeric_limits<double>::infinity();

TEST_P(Callers, ThatTrapGetTheUsualResults) {
  const auto call = [&](const char* operation, std::initializer_list<Value> inputs) {
    return with_traps([&] { return context.call(operation, inputs).array(); });
  };
  const Array x = array({1.0, not_a_number, 3.0});
  EXPECT_TRUE(std::isnan(call("min", {x}).item<double>()));
  EXPECT_TRUE(std::isnan(call("max", {x}).item<double>()));
  EXPECT_TRUE(std::isnan(call("mean", {x.slice(0, 0, 0)}).item<double>()));
  EXPECT_EQ(call("sum", {array({3e38F, 3e38F})}).item<float>(), infinite);
  EXPECT_EQ(call("add", {array({1.0F}), 1e300}).item<float>(), infinite);
  EXPECT_EQ(call("multiply", {array({1.0F}), 1e-300}).item<float>(), 0);
  EXPECT_EQ(call("divide", {1.0, array({0.0})}).item<double>(), infinite);
  EXPECT_EQ(call("sum", {call("histogram", {x})}).item<std::int64_t>(), 2);
  EXPECT_THROW(with_traps([&] { return axis_from_edges(x); }), Error);
  const AnyHistogram wide = with_traps([&] {
    return AnyHistogram(exec, "wide", {Axis::from_edges({-infinite, 2.0, infinite})}, f64);
  });
  with_traps([&] { return context.call("fill", {x, 1e308}, {.outputs = {wide}}); });
  EXPECT_THAT(wide.values().to_vector<double>(), ElementsAre(1e308, 1e308));
  EXPECT_EQ(with_traps([&] { return wide.to_host<double>().tallies(Host()); }).nan, 1);
}

TEST_P(Callers, ThatTrapCanCallEveryOperation) {
  const Array wide = array({0.0, -1.0, 1e308, 1e308, 5e-324, infinite, -infinite, not_a_number});
  int results = 0;
  for (const ElementType type : {f16, f32, f64, c64}) {
    const Value x =
        with_traps([&] { return context.call("cast", {wide}, {.attribute = type}); }).array();
    for (const std::string& operation : context.table()->operations()) {
      for (const std::vector<Value>& inputs :
           {std::vector{x}, {x, x}, {x, 1e300}, {x, x, 1e-300}}) {
        try {
          with_traps([&] { context.call(operation, inputs).event.wait(); });
          ++results;
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): most take other arguments
        }
      }
    }
  }
  EXPECT_GT(results, 200);
}

TEST_P(Callers, ThatTrapCanPlanAndRunGraphs) {
  Graph graph;
  graph.input("x");
  graph.output("scaled", graph.parse("max(x * 1e300)"));
  graph.output("none", graph.parse("mean(x[x > nan])"));
  graph.output("bins", graph.parse("digitize(x, [-inf, 1e-320, inf])"));
  for (const bool fuse : {true, false}) {
    const RunResult result = with_traps([&] {
      Executor executor(context, graph, {.fuse = fuse});
      RunResult run = executor.run({array({1.0F, 2.0F})});
      EXPECT_THAT(executor.plans()[0].text, testing::HasSubstr("nan"));
      return run;
    });
    EXPECT_EQ(result.array("scaled").item<float>(), infinite);
    EXPECT_TRUE(std::isnan(result.array("none").item<float>()));
    EXPECT_THAT(result.array("bins").to_vector<std::int64_t>(), ElementsAre(2, 2));
  }
}

TEST_P(Callers, KeepTheirModeInTheirOwnKernels) {
  int traps_in_kernel = 0;
  float literal = 0;
  context.add("look", {.kind = GetParam().kind, .inputs = {f32, f32}, .run = [&](Call& call) {
                         literal = call.input(1).item<float>();
                         traps_in_kernel = fegetexcept();
                       }});
  const Array x = array({1.0F});
  const Traps trapping;
  const int traps = fegetexcept();
  context.call("look", {x, 1e300});
  context.call("sum", {x});
  EXPECT_EQ(traps_in_kernel, traps);
  EXPECT_EQ(fegetexcept(), traps);
  EXPECT_TRUE(std::isinf(literal));
}

TEST_P(Callers, InOpenMpRegionsGetTheRightResults) {
  // So many that each loop would wake other threads.
  const Array x = random<double>({2, 40'000}).transposed();
  const std::vector<double> values = x.to_vector<double>();
  double total = 0;
  std::vector<double> large;
  std::vector<std::int64_t> counts(2);
  for (const double value : values) {
    total += value;
    if (value > 90) large.push_back(value);
    ++counts[value < 49.5 ? 0 : 1];
  }
  const AnyHistogram kept(exec, "kept", {Axis::uniform(2, 0, 99)}, i64);
  Graph graph;
  graph.fill(kept, {graph.apply("absolute", {graph.input("x")})});
  graph.output("large", graph.parse("x[x > 90]"));
  graph.output("counts", graph.parse("histogram(x, 2)"));
  graph.output("indices", graph.parse("sum(digitize(x, [49.5]))"));
  Executor executor(context, graph);

  const int runs = call_inside_openmp([&] {
    EXPECT_EQ(context.call("sum", {x}).array().item<double>(), total);
    EXPECT_EQ(x.copy_to(Host()).to_vector<double>(), values);
    Context own;
    const CallOptions on_new{.instance = own.new_instance(GetParam().name)};
    EXPECT_EQ(own.call("sum", {x}, on_new).array().item<double>(), total);
    const RunResult result = executor.run({x});
    EXPECT_EQ(result.array("large").to_vector<double>(), large);
    EXPECT_EQ(result.array("counts").to_vector<std::int64_t>(), counts);
    EXPECT_EQ(result.array("indices").item<std::int64_t>(), counts[1]);
    const AnyHistogram fresh(exec, "fresh", {Axis::uniform(50'000, 0, 1)}, f64);
    fresh.reset();
    EXPECT_EQ(fresh.to_host<double>().tallies(Host()), Tallies{});
  });
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(),
              ElementsAre(runs * counts[0], runs * counts[1]));
}

}  // namespace
}  // namespace facet::test
