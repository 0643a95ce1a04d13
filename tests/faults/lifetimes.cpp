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
