#include <facet/graph.hpp>

#include <string>
#include <support/traps.hpp>

#include "../ops/support.hpp"

namespace facet::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::ThrowsMessage;

Graph graph_of_x_and_y() {
  Graph graph;
  graph.input("x");
  graph.input("y");
  return graph;
}

TEST(Expression, ErrorShowsTheTextWithAMark) {
  Graph graph = graph_of_x_and_y();
  EXPECT_THAT([&] { graph.parse("sqrt(x*x + yy)"); },
              ThrowsMessage<ExpressionError>(EndsWith("\n  sqrt(x*x + yy)\n             ^")));
  graph.input("γ");
  EXPECT_THAT([&] { graph.parse("γ +\t$"); },
              ThrowsMessage<ExpressionError>(EndsWith("\n  γ + $\n      ^")));
}

TEST(Expression, EachFaultHasItsPlace) {
  const std::pair<const char*, std::size_t> faults[] = {{"", 0},
                                                        {"x +", 3},
                                                        {"x y", 2},
                                                        {"(x", 2},
                                                        {"x)", 1},
                                                        {"2x", 0},
                                                        {"1.2.3", 0},
                                                        {"010", 0},
                                                        {"1e999", 0},
                                                        {"x = 1", 2},
                                                        {"x && y", 3},
                                                        {"np.sqrt(x)", 2},
                                                        {"sqrt(x, y)", 0},
                                                        {"sqrt()", 0},
                                                        {"min(x, y, where=x)", 7},
                                                        {"a = x; a +", 10},
                                                        {"a = x y; a", 6},
                                                        {"x; y", 3},
                                                        {"a = x;", 6},
                                                        {"if(x, y)", 0},
                                                        {"x if y", 6},
                                                        {"'text'", 0},
                                                        {"'text", 0},
                                                        {"[x]", 1},
                                                        {"digitize(x, [0.5, 2**53 + 1])", 12},
                                                        {"histogram(x, [-1, 2**63 + 1])", 13},
                                                        {"1.5 << 2", 4},
                                                        {"histogram(x, bins=2.5)", 18},
                                                        {"histogram(x, 'many')", 13},
                                                        {"histogram(x, [2, 1])", 13},
                                                        {"histogram(x, range=1)", 19},
                                                        {"sum(x, axis=0)", 12},
                                                        {"histogram2d(x, y, range=(0, 1))", 25}};
  for (const auto& [text, position] : faults) {
    try {
      graph_of_x_and_y().parse(text);
      ADD_FAILURE() << text;
    } catch (const ExpressionError& error) {
      EXPECT_EQ(error.position(), position) << error.what();
    }
  }
}

TEST(Expression, ASpellingWithTwoReadingsSaysWhatToWrite) {
  Graph graph = graph_of_x_and_y();
  const auto advice = [&](const char* text) -> std::string {
    try {
      graph.parse(text);
    } catch (const ExpressionError& error) {
      return error.what();
    }
    return "accepted";
  };
  for (const char* text : {"x * (10^3)", "x^2", "(x > 0) ^ (y > 0)"}) {
    EXPECT_THAT(advice(text), HasSubstr("write a**b or bitwise_xor(a, b)"));
  }
  for (const char* text : {"x == 1 | x == 2", "x > 0 & y < 1", "(x > 0) & y < 1", "x > 0 | (y < 1)",
                           "x & 4 == 4", "0 < x < 1 & y", "sum(x[x > 0 & y])"}) {
    EXPECT_THAT(advice(text), HasSubstr("write 'and' or 'or', or brackets")) << text;
  }
  for (const char* text : {"(x == 1) | (x == 2)", "(x & 4) == 4", "x & y and x > 0",
                           "abs(x | y) > 0", "-(x & y) < 0", "x > 0 or x & y"}) {
    EXPECT_EQ(advice(text), "accepted");
  }
  EXPECT_THAT(advice("x * e"), HasSubstr("write exp(1)"));
}

TEST(Expression, FoldedConditionsCountAndFoldedPowersAreReal) {
  Graph graph;
  EXPECT_EQ(graph.parse("isnan(nan) + isinf(inf)"), graph.parse("int64(2)"));
  EXPECT_EQ(graph.parse("-bool(1)"), graph.parse("int64(-1)"));
  EXPECT_EQ(graph.parse("int32(2)**-2"), graph.parse("float64(0.25)"));
  EXPECT_EQ(graph.parse("2**int8(-1)"), graph.parse("float64(0.5)"));
  EXPECT_EQ(graph.parse("int32(2)**int32(3)"), graph.parse("int32(8)"));
}

TEST(Expression, TheBuilderCountsConditionsAndTakesRealPowersToo) {
  Graph graph;
  const Node k = graph.input("k");
  const Node above = graph.apply("greater", {k, 1});
  graph.output("count", graph.apply("add", {above, above}));
  graph.output("power", graph.apply("power", {k, -2}));
  Context context;
  for (const bool fuse : {true, false}) {
    const RunResult run = Executor(context, graph, {.fuse = fuse})
                              .run({Array::from_values(Host(), std::vector{1, 2})});
    EXPECT_THAT(run.array("count").to_vector<std::int64_t>(), ElementsAre(0, 2));
    EXPECT_THAT(run.array("power").to_vector<double>(), ElementsAre(1, testing::DoubleEq(0.25)));
  }
}

#ifdef __GLIBC__
TEST(Expression, FoldingSetsOffNoTrap) {
  Graph graph;
  const Traps traps;
  EXPECT_EQ(graph.parse("isnan(sqrt(-1.0)) and isinf(1 / 0) and isinf(10**400)"),
            graph.parse("bool(1)"));
  EXPECT_EQ(graph.parse("float32(1e300)"), graph.parse("float32(inf)"));
  EXPECT_EQ(graph.parse("int8(nan) if nan < 1 else int8(1e9)"), graph.parse("int8(127)"));
  EXPECT_EQ(graph.apply("divide", {1.0, 0.0}), graph.parse("inf"));
  EXPECT_THROW(graph.parse("1e999"), ExpressionError);
  EXPECT_NO_THROW(Program().constant(1e300, ElementType::f32));
}
#endif

TEST(Expression, ConstantsAreFoldedAndRepeatedPartsShared) {
  Graph graph = graph_of_x_and_y();
  graph.define("c", 3);
  EXPECT_EQ(graph.parse("x * (2 * c + 1)"), graph.parse("x*7"));
  EXPECT_EQ(graph.parse("sum(sqrt(x + y))"), graph.parse("sum( sqrt((x+y)) )"));
  EXPECT_EQ(graph.parse("0 < x < y"), graph.parse("0 < x and x < y"));
  EXPECT_EQ(graph.parse("x if not y > 1 else 2"), graph.parse("where(logical_not(y > 1), x, 2)"));
  EXPECT_EQ(graph.parse("sum(x, where=y > 0)"), graph.parse("sum(x[y > 0])"));
  EXPECT_EQ(graph.parse("\ufeffx +  # a comment\r\n y\n"), graph.parse("x + y"));
  EXPECT_EQ(graph.parse("(2**64 - 1) % 10 + (2**63 + 1) % 2 - -7 // 2"), graph.parse("10"));
  EXPECT_EQ(graph.parse("~(2**70 + 5 >> 69 | 0xffffffffffffffff >> 61)"), graph.parse("-8"));
  EXPECT_EQ(graph.parse("2**70 + 1 > 2**70"), graph.parse("True"));
  EXPECT_NE(graph.parse("x * 7"), graph.parse("x * 7.0"));
  EXPECT_NE(graph.parse("x * 0.0"), graph.parse("x * -0.0"));
  EXPECT_NE(graph.parse("mine(x)"), graph.parse("mine(x)"));
}

TEST(Expression, DefinitionsLastToTheEndOfTheirText) {
  Graph graph = graph_of_x_and_y();
  EXPECT_EQ(graph.parse("u2 = x*x; x = u2 + y; sqrt(1 + x);"), graph.parse("sqrt(1 + (x*x + y))"));
  EXPECT_THROW(graph.parse("u2"), ExpressionError);
  EXPECT_EQ(graph.parse("if(x > 0, sqrt(x), 0)"), graph.parse("sqrt(x) if (x > 0) else 0"));
  EXPECT_EQ(graph.parse("max(x, 4, y)"), graph.parse("maximum(maximum(x, 4), y)"));
  EXPECT_EQ(graph.parse("min(x, 4)"), graph.parse("minimum(x, 4)"));
}

TEST(Expression, ANumberAsAFilterKeepsWhereItIsNotZero) {
  Graph graph = graph_of_x_and_y();
  const AnyHistogram kept(Host(), "kept", {Axis::uniform(1, 0, 9)}, ElementType::i64);
  graph.fill(kept, {graph.parse("x")}, graph.parse("y"));
  graph.output("sum", graph.parse("sum(x, where=y)"));
  Context context;
  const RunResult run = Executor(context, graph)
                            .run({Array::from_values(Host(), std::vector{1.0, 2.0, 4.0}),
                                  Array::from_values(Host(), std::vector{0.5, 0.0, -2.0})});
  EXPECT_EQ(run.array("sum").item<double>(), 5);
  EXPECT_THAT(kept.values().to_vector<std::int64_t>(), ElementsAre(2));
}

TEST(Expression, LimitsHoldFromBothSides) {
  Graph graph = graph_of_x_and_y();
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "x" + std::string(depth, ')');
  };
  EXPECT_EQ(graph.parse(nested(256)), graph.parse("x"));
  EXPECT_THROW(graph.parse(nested(257)), LimitError);
  EXPECT_THROW(graph.parse(std::string(60000, '-') + "x"), LimitError);
  EXPECT_EQ(graph.parse("x" + std::string(65535, ' ')), graph.parse("x"));
  EXPECT_THROW(graph.parse("x" + std::string(65536, ' ')), LimitError);
}

TEST(Expression, TheLongestOneRuns) {
  Graph graph;
  graph.input("x");
  std::string text = "x";
  while (text.size() + 2 <= limits::expression_bytes) text += "+x";
  graph.output("sum", graph.parse(text));
  Context context;
  const Array x = Array::from_values(Host(), std::vector{1, -2});
  EXPECT_THAT(Executor(context, graph).run({x}).array("sum").to_vector<int>(),
              ElementsAre(32768, -65536));
}

TEST(Expression, ALongChainOfFiltersRuns) {
  Graph graph = graph_of_x_and_y();
  std::string text = "x";
  for (int i = 0; i < 20'000; ++i) text += "[y]";
  graph.output("out", graph.parse(text + " + 1"));
  Context context;
  const Array x = Array::from_values(Host(), std::vector{4});
  const Array y = context.call("equal", {x, x}).array();
  EXPECT_EQ(Executor(context, graph).run({x, y}).array("out").item<int>(), 5);
}

TEST(Expression, EdgesKeepAllSixtyFourBits) {
  Graph graph;
  graph.input("x");
  graph.output("out", graph.parse("digitize(x, [2**63 + 6, 2**64 - 2])"));
  Context context;
  const Array x =
      Array::from_values(Host(), std::vector<std::uint64_t>{(1ULL << 63U) + 5, ~0ULL - 2, ~0ULL});
  EXPECT_THAT(Executor(context, graph).run({x}).array("out").to_vector<std::int64_t>(),
              ElementsAre(0, 1, 2));
}

TEST(Expression, IsElementwiseUnlessItHoldsAReductionFilterOrList) {
  Graph graph = graph_of_x_and_y();
  for (const char* text : {"sqrt(x) + sum(y)", "2 * x[y > 0]", "x + [1, 2]"}) {
    EXPECT_FALSE(graph.is_elementwise(graph.parse(text))) << text;
  }
  for (const char* text : {"x", "2", "sqrt(x) + int32(y) * pi"}) {
    EXPECT_TRUE(graph.is_elementwise(graph.parse(text))) << text;
  }
}

TEST(Expression, NamesAreChecked) {
  Graph graph = graph_of_x_and_y();
  EXPECT_THROW(graph.input("x"), ValueError);
  EXPECT_THROW(graph.input("two words"), ValueError);
  EXPECT_THROW(graph.define("and", 1), ValueError);
  EXPECT_THROW(graph.output("far", Node{99}), ValueError);
  const Node energy = graph.input("e");
  EXPECT_EQ(graph.parse("e"), energy);
}

TEST(Expression, LaterErrorsHaveAMarkToo) {
  Context context;
  Graph graph = graph_of_x_and_y();
  Graph unknown = graph;
  unknown.output("out", unknown.parse("1 + sqr(x)"));
  EXPECT_THAT([&] { Executor(context, unknown); },
              ThrowsMessage<UnknownOperationError>(EndsWith("1 + sqr(x)\n      ^")));
  graph.output("out", graph.parse("x > (0 & y)"));
  const Array x = Array::from_values(Host(), std::vector{1.0});
  const auto run = [&] { Executor(context, graph).run({x, x}); };
  EXPECT_THAT(run, ThrowsMessage<TypeError>(HasSubstr("x > (0 & y)\n         ^")));
}

}  // namespace
}  // namespace facet::test
