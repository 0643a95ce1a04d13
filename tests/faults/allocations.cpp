#include <facet/graph.hpp>
#include <facet/histogram.hpp>
#include <facet/io.hpp>
#ifdef FACET_HAS_SPARSE
#include <facet/sparse.hpp>
#endif

#include <support/folder.hpp>

#include <functional>
#include <new>

#include "../ops/support.hpp"
#include "heap.hpp"

namespace facet::test {
namespace {

class Starved : public OnSpace, public testing::WithParamInterface<Device> {
 protected:
  Starved() : OnSpace(instance_of(GetParam())) {}

  void SetUp() override {
    if (GetParam().backend == "sycl") {
      GTEST_SKIP() << "Kokkos keeps a mutex locked if an allocation fails in a launch on SYCL.";
    }
  }
};
INSTANTIATE_TEST_SUITE_P(On, Starved, testing::ValuesIn(devices()), device_label);

/// Runs the job with its first allocation failing, then its second, and so on until none is left to
/// fail. It must succeed, or throw an error about memory. Returns how often it succeeded.
int fail_each(const std::function<void()>& job, bool frees_views = false) {
  // Kokkos copies labels in destructors, where a failure ends the program.
  constexpr bool has_gpu = !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;
  heap.least = has_gpu ? 256 : frees_views ? 64 : 0;
  int successes = 0;
  for (std::int64_t turn = 0;; ++turn) {
    heap.countdown = turn;
    try {
      job();
      ++successes;
    } catch (const OutOfMemoryError&) {  // NOLINT(bugprone-empty-catch): as it should
    } catch (const std::bad_alloc&) {    // NOLINT(bugprone-empty-catch): for a small allocation
    }
    if (heap.countdown.exchange(-1) >= 0) return successes;
  }
}

/// The same for a job that keeps nothing.
void fail_each_and_leak_nothing(const std::function<void()>& job) {
  job();
  const std::int64_t before = heap.live;
  EXPECT_GE(fail_each(job, true), 1);
  EXPECT_EQ(heap.live, before);
}

TEST_P(Starved, HistogramFunctions) {
  const Array x = random<double>({40'000});
  const Array k = random<int>({100});
  Table table;
  for (const char* name : {"histogram", "histogram2d", "bincount", "digitize"}) {
    for (const Kernel& kernel : context.table()->kernels(name)) table.add(name, kernel);
  }
  fail_each_and_leak_nothing([&] {
    Context own({}, table);
    own.call("histogram", {x, x}, {.attribute = Binning{{BinRule::automatic}}});
    own.call("histogram2d", {x, x}, {.attribute = Binning{{Axis::log(50, 1, 100)}}});
    own.call("bincount", {k});
    own.call("digitize", {x, Array::from_values(exec, std::vector{1, 5})});
  });
}

TEST_P(Starved, AKeptHistogramHasAllOfAFillOrNone) {
  const Array x = random<double>({100'000});
  Graph graph;
  graph.input("x");
  const AnyHistogram kept(exec, "kept", {Axis::uniform(300, 0, 200)}, ElementType::i64);
  graph.fill(kept, {graph.parse("2 * x")});
  Executor executor(context, graph);
  fail_each([&] { executor.run({x}); });
  const auto total = [&] {
    return context.call("sum", {kept.values()}).array().item<std::int64_t>();
  };
  const std::int64_t before = total();
  EXPECT_EQ(before % x.size(), 0);
  executor.run({x});
  EXPECT_EQ(total(), before + x.size());
}

TEST_P(Starved, ArraysAndTheirCopies) {
  const Array x = random<double>({30, 40});
  const std::vector<double> expected = x.transposed().to_vector<double>();
  fail_each_and_leak_nothing([&] {
    (void)x.slice(1, 39, -1, -2).copy_to(Host()).copy_to(exec).to_vector<double>();
    (void)Mapping<const double>(x.buffer());
    (void)axis_from_edges(Array::from_values(exec, std::vector{1, 2, 4}));
  });
  EXPECT_EQ(x.transposed().to_vector<double>(), expected);
}

TEST_P(Starved, GraphsAndTheirRuns) {
  const Array x = array({1.0, 2.0, 3.0});
  Graph graph;
  graph.input("x");
  graph.input("y");
  Node node;
  fail_each([&] { node = graph.parse("sum((x * 2)[y > 1]) + max(x[x < 3])"); });
  graph.output("out", node);
  Executor executor(context, graph);
  fail_each([&] {
    executor.cancel(1);
    executor.feed(1, "x", x);
    executor.feed(1, "y", x).get();
  });
  EXPECT_EQ(executor.waiting(), 0);
  EXPECT_EQ(executor.run({x, x}).array("out").item<double>(), 12);
}

TEST_P(Starved, AnExecutorEndsWithARunThatWaits) {
  const Array x = array({1.0});
  Graph graph;
  graph.output("sum", graph.apply("add", {graph.input("x"), graph.input("y")}));
  fail_each_and_leak_nothing([&] { Executor(context, graph).feed(0, "x", x); });
}

#ifdef FACET_HAS_SPARSE
TEST_P(Starved, SparseConversionsAndPlans) {
  const sparse::Matrix dense(exec, sparse::Descriptor::dense(40, 40, ElementType::f64));
  std::ranges::fill(dense.map<double>(), 1.0);
  fail_each_and_leak_nothing([&] {
    const sparse::Matrix csr =
        convert(exec, convert(exec, dense, sparse::Encoding::coo), sparse::Encoding::csr);
    for (const auto form :
         {sparse::Form::packed, sparse::Form::short_offsets, sparse::Form::balanced}) {
      sparse::Plan(exec, csr, {.operation = sparse::Operation::transposed, .form = form});
    }
  });
}
#endif

struct DropEveryOther {
  KOKKOS_FUNCTION void operator()(std::int64_t i, Sink<std::int64_t, 1>& sink) const {
    sink.add(i % 2 * 2);
  }
};

TEST(StarvedHistograms, HaveAllOfALambdasFillOrNone) {
  using Kept = Histogram<std::int64_t, 1, Kokkos::HostSpace>;
  const Host host;
  for (const std::int64_t items : {5'000, 100'000}) {
    const Kept kept(host, "kept", {Axis::uniform(1, 0, 1)});
    kept.empty_like(host).fill(host, items, DropEveryOther());  // Static labels are made here.
    const int fills = fail_each([&] { kept.fill(host, items, DropEveryOther()); });
    EXPECT_EQ(kept.values()(0), fills * items / 2);
    EXPECT_EQ(kept.tallies(host).dropped, fills * items / 2);
  }
}

TEST(StarvedHistograms, GiveOthersAndStatistics) {
  const Host host;
  const Kokkos::View<double*, Host> x("x", 10);
  const Histogram<Reproducible, 2, Kokkos::HostSpace> kept(
      host, "kept", {Axis::uniform(40, 0, 1), Axis::from_edges({0, 1, 3})});
  kept.fill(host, x, x);
  fail_each_and_leak_nothing([&] {
    const auto line = kept.rebin(host, 0, 2).project(host, {0}).rounded(host).to_host(host);
    (void)density(host, line);
    (void)quantiles(host, line, {0.5});
  });
  EXPECT_EQ(kept.values_as<double>(host)(0, 0), 10);
}

TEST(StarvedFiles, StayWhole) {
  const Host host;
  const TemporaryFolder folder;
  const Kokkos::View<double*, Host> x("x", 10);
  const auto spectrum = histogram(host, x, 4);
  fail_each_and_leak_nothing([&] {
    io::write_npy(host, folder / "x.npy", x);
    io::NpyFile(folder / "x.npy").values<double>();
    io::write_uhi(host, folder / "x.json", spectrum);
  });
  EXPECT_EQ(folder.entries(), 2);
  EXPECT_EQ(io::UhiFile(folder / "x.json").info().axes, spectrum.axes());
}

}  // namespace
}  // namespace facet::test
