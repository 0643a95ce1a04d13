#include <facet/graph.hpp>
#include <facet/histogram.hpp>
#include <facet/io.hpp>

#include <support/folder.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>

#include "../ops/support.hpp"

namespace facet::test {
namespace {

/// What works while static objects are made, and so before Kokkos starts.
struct Early {
  Early() {
    graph.input("x");
    graph.output("twice", graph.parse("2 * x"));
    try {
      const Context context;
    } catch (const InitializationError&) {
      context_was_refused = true;
    }
  }

  Axis axis = Axis::log(4, 1, 16).coarsened(2);
  Graph graph;
  bool context_was_refused = false;
};

const Early early_objects;

TEST(Beginning, AxesAndGraphsNeedNoKokkosAndAContextSaysThatItDoes) {
  EXPECT_TRUE(early_objects.context_was_refused);
  Context context;
  const Array x = Array::from_values(Host(), std::vector{3});
  const Array twice = Executor(context, early_objects.graph).run({x}).array("twice");
  const Result counts =
      context.call("histogram", {twice}, {.attribute = Binning{{early_objects.axis}}});
  EXPECT_THAT(counts.array().to_vector<std::int64_t>(), ElementsAre(0, 1));
}

class Ending : public testing::Test {
 protected:
  // A child that only forked would wait for threads that it does not have.
  Ending() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

void drop_after_finalize() {
  std::optional<Histogram<double, 1, Kokkos::HostSpace>> kept;
  kept.emplace(Host(), "late", std::vector{Axis::uniform(4, 0, 1)});
  Kokkos::finalize();
  kept.reset();
}

TEST_F(Ending, AHistogramThatOutlivesKokkosIsReportedAsAViewIs) {
  EXPECT_DEATH(drop_after_finalize(), "facet::.*after Kokkos::finalize");
}

void drop_array_after_finalize() {
  std::optional<Array> sum;
  {
    Context context;
    sum = context.call("add", {Array::from_values(Host(), std::vector{1}), 1}).array();
  }
  Kokkos::finalize();
  sum.reset();
}

// Kokkos names the memory, or in its later releases the instance, whichever goes first.
TEST_F(Ending, SoIsAnArray) {
  EXPECT_DEATH(drop_array_after_finalize(), "after (Kokkos::)?finalize");
}

void drop_in_a_hook() {
  static std::optional<Histogram<double, 1>> kept;
  static std::optional<Context> context;
  kept.emplace(Kokkos::DefaultExecutionSpace(), "static", std::vector{Axis::uniform(4, 0, 1)});
  context.emplace().call("add", {Array::from_values(Host(), std::vector{1}), 1});
  Kokkos::push_finalize_hook([] {
    kept.reset();
    context.reset();
  });
  Kokkos::finalize();
  std::_Exit(0);
}

TEST_F(Ending, AFinalizeHookIsEarlyEnough) {
  EXPECT_EXIT(drop_in_a_hook(), testing::ExitedWithCode(0), "");
}

void allocate_after_finalize() noexcept {
  const Host host;
  Kokkos::finalize();
  (void)Histogram<double, 1, Kokkos::HostSpace>(host, "late", {Axis::uniform(4, 0, 1)});
}

TEST_F(Ending, AnAllocationAfterItSaysWhy) {
  EXPECT_DEATH(allocate_after_finalize(), "after (Kokkos::)?finalize");
}

void work_after_finalize() {
  const Axis axis = Axis::log(4, 1, 16);
  Graph graph;
  graph.input("x");
  Kokkos::finalize();
  graph.parse("2 * x");
  try {
    const Context context;
  } catch (const InitializationError&) {
    std::_Exit(axis.coarsened(2).bins());
  }
}

TEST_F(Ending, AxesAndGraphsNeedNoKokkosAndAContextSaysThatItDoes) {
  EXPECT_EXIT(work_after_finalize(), testing::ExitedWithCode(2), "");
}

TEST_F(Ending, AProgramThatIsKilledWhileItWritesLeavesTheEarlierFile) {
  const TemporaryFolder folder;
  io::write_file(folder / "data", "earlier");
  io::OutputFile file(folder / "data");
  const pid_t child = fork();
  if (child == 0) {
    file.write(std::string(1 << 22, 'x'));
    (void)std::raise(SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(testing::KilledBySignal(SIGKILL)(status));
  EXPECT_EQ(io::InputFile(folder / "data").contents(), "earlier");
}

}  // namespace
}  // namespace facet::test
