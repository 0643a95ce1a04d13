#include <facet/graph.hpp>
#include <facet/histogram.hpp>
#include <facet/io.hpp>

#include <support/folder.hpp>

#include <chrono>

#include "../ops/support.hpp"
#include "heap.hpp"

namespace facet::test {
namespace {

/// No allocation may pass 16 MiB, and no test 20 seconds.
class Limits : public testing::Test {
 protected:
  using Counts = Histogram<std::int64_t, dynamic_rank, Kokkos::HostSpace>;

  Limits() { heap.cap = 16 << 20; }
  ~Limits() override {
    heap.cap = std::numeric_limits<std::size_t>::max();
    EXPECT_LT(timer.seconds(), 20);
  }

  Host host;
  Kokkos::Timer timer;
};

TEST_F(Limits, AxesAndRank) {
  EXPECT_EQ(Counts(host, "eight", std::vector(8, Axis::uniform(2, 0, 1))).values().size(), 256);
  EXPECT_THROW(Counts(host, "nine", std::vector(9, Axis::uniform(2, 0, 1))), LimitError);
  EXPECT_EQ(Array::allocate(host, ElementType::u8, Shape(std::vector<std::int64_t>(8, 2))).size(),
            256);
  EXPECT_THROW(Shape(std::vector<std::int64_t>(9, 2)), LimitError);
}

TEST_F(Limits, Weights) {
  const Axis axis = Axis::uniform(2, 0, 1);
  EXPECT_EQ(Counts(host, "eight", {axis}, {.weights = 8}).values(7).size(), 2);
  EXPECT_THROW(Counts(host, "nine", {axis}, {.weights = 9}), LimitError);
}

// At a limit on size, it is the cap on memory that ends the call.
TEST_F(Limits, Cells) {
  EXPECT_THROW(Counts(host, "most", {Axis::uniform(limits::cells, 0, 1)}), OutOfMemoryError);
  EXPECT_THROW(Axis::uniform(limits::cells + 1, 0, 1), LimitError);
  EXPECT_THROW(Axis::log(limits::cells + 1, 1, 2), LimitError);
  EXPECT_THROW(Counts(host, "flow", {Axis::uniform(limits::cells - 1, 0, 1, {Outside::flow})}),
               LimitError);
  EXPECT_THROW(Counts(host, "plane", {Axis::uniform(1 << 16, 0, 1), Axis::uniform(1 << 15, 0, 1)}),
               LimitError);

  const Kokkos::View<std::int64_t*, Host> value("value", 1);
  value(0) = limits::cells - 1;
  EXPECT_THROW((void)bincount(host, value), OutOfMemoryError);
  value(0) = limits::cells;
  EXPECT_THROW((void)bincount(host, value), LimitError);
  value(0) = 0;
  EXPECT_THROW((void)bincount(host, value, limits::cells), OutOfMemoryError);
  EXPECT_THROW((void)bincount(host, value, limits::cells + 1), LimitError);
}

TEST_F(Limits, Workspace) {
  constexpr std::int64_t bins = 1 << 17;
  constexpr std::size_t sums = bins * sizeof(double);
  const Histogram<double, 1, Kokkos::HostSpace> kept(host, "kept", {Axis::uniform(bins, 0, 1)},
                                                     {.workspace_limit = 0});
  const double sample = 0;
  const std::size_t before = heap.bytes;
  kept.fill(host, Column<Kokkos::HostSpace>(&sample, ElementType::f64, 32 * bins, 0));
  EXPECT_LE(heap.bytes, before + sums + 8192);
  EXPECT_EQ(kept.values()(0), 32 * bins);
}

TEST_F(Limits, Expressions) {
  Graph graph;
  const Node x = graph.input("x");
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "x" + std::string(depth, ')');
  };
  EXPECT_EQ(graph.parse(nested(256)), x);
  EXPECT_THROW(graph.parse(nested(257)), LimitError);

  std::string longest = "x   ";
  while (longest.size() < 65'536) longest += " + x";
  EXPECT_NE(graph.parse(longest), x);
  EXPECT_THROW(graph.parse(longest + " "), LimitError);
}

TEST_F(Limits, BinsByARule) {
  // The quartiles are 4 apart, so the rule's bins are 4 wide.
  const Kokkos::View<double*, Host> x("x", 8);
  for (int i = 0; i < 8; ++i) x(i) = i < 4 ? 0 : 4;
  const auto axis_to = [&](double upper) {
    return choose_axis(host, x, {BinRule::fd, {Range{0, upper}}});
  };
  EXPECT_EQ(axis_to(4.0 * limits::bins_by_rule - 1).bins(), limits::bins_by_rule);
  EXPECT_THROW(axis_to(4.0 * limits::bins_by_rule + 1), LimitError);
}

TEST_F(Limits, WaitingRuns) {
  Context context;
  Graph graph;
  graph.output("sum", graph.apply("add", {graph.input("x"), graph.input("y")}));
  Executor executor(context, graph);
  const Array one = Array::from_values(host, std::vector{1});
  for (std::int64_t run = 0; run < 65'536; ++run) executor.feed(run, "x", one);
  EXPECT_THROW(executor.feed(-1, "x", one), LimitError);
  EXPECT_EQ(executor.feed(7, "y", one).get().array("sum").item<int>(), 2);
  executor.feed(-1, "x", one);
  EXPECT_EQ(executor.waiting(), 65'536);
}

TEST_F(Limits, WhatAHeaderClaims) {
  const TemporaryFolder folder;
  const auto npy_of = [&](const std::string& length) {
    std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (" + length + ",)}";
    header.resize(118, ' ');
    io::write_file(folder / "a.npy", std::string("\x93NUMPY\1\0\x76\0", 10) + header + "abc");
    return io::NpyFile(folder / "a.npy");
  };
  EXPECT_EQ(npy_of("3").size(), 3);
  EXPECT_THROW(npy_of("4"), io::FormatError);
  EXPECT_THROW(npy_of("4000000000000"), io::FormatError);
#ifdef FACET_HAS_SPARSE
  const auto matrix_of = [&](const std::string& entries) {
    io::write_file(folder / "a.mtx",
                   "%%MatrixMarket matrix coordinate real general\n9 9 " + entries + "\n1 1 1\n");
    return io::read_matrix_market(host, folder / "a.mtx");
  };
  EXPECT_EQ(matrix_of("1").entries(), 1);
  EXPECT_THROW(matrix_of("2"), io::FormatError);
  EXPECT_THROW(matrix_of("4000000000000"), io::FormatError);
#endif
}

}  // namespace
}  // namespace facet::test
