// Runs the code in the README and in docs/, among the names that it takes for granted.

#include <facet/array/dlpack.hpp>
#include <facet/device.hpp>
#include <facet/graph.hpp>
#include <facet/histogram.hpp>
#include <facet/io.hpp>
#include <facet/mpi.hpp>
#include <facet/sparse.hpp>
#include <facet/sparse/crs_matrix.hpp>

#include <gtest/gtest.h>
#include <support/folder.hpp>

#include <algorithm>
#include <iostream>
#include <string_view>

namespace manual {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using PhaseSpace = facet::Histogram<double, 2, Memory>;
using Counts = facet::Histogram<std::int64_t, facet::dynamic_rank, Memory>;

template <class T>
Kokkos::View<T*, Memory> view_of(std::vector<T> values) {
  return Kokkos::create_mirror_view_and_copy(Memory(), [&] {
    const Kokkos::View<T*, Kokkos::HostSpace> host("values", values.size());
    std::ranges::copy(values, host.data());
    return host;
  }());
}

void use(const auto&... /*anything*/) {}
void diagnose(const auto& /*exec*/) {}

bool never = false;

class World : public testing::Environment {
  void SetUp() override { MPI_Init(nullptr, nullptr); }
  void TearDown() override { MPI_Finalize(); }
};

const auto* const world = testing::AddGlobalTestEnvironment(new World);

/// Runs a page in a folder of its own, with the files that the pages read.
void run(std::string_view name, void (*page)()) {
  const facet::test::TemporaryFolder folder;
  const auto before = std::filesystem::current_path();
  std::filesystem::current_path(folder / "");
  facet::io::write_uhi(Exec(), "run.json", facet::histogram(Exec(), view_of<double>({1}), 2));
  facet::io::write_file("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n");
  if (name == "arrays" && std::string_view(Exec::name()) == "SYCL") {
    EXPECT_THROW(page(), facet::UnreachableError);  // Its last block exports to DLPack.
  } else {
    EXPECT_NO_THROW(page());
  }
  std::filesystem::current_path(before);
}

// They are parameters, since a kernel can capture those.
#define FACET_GIVEN                                                                        \
  [[maybe_unused]] Exec exec, [[maybe_unused]] Reals energy, [[maybe_unused]] Reals pitch, \
      [[maybe_unused]] Reals mass, [[maybe_unused]] Reals x, [[maybe_unused]] Reals y,     \
      [[maybe_unused]] Reals values, [[maybe_unused]] Indices row_indices,                 \
      [[maybe_unused]] Indices column_indices, [[maybe_unused]] PhaseSpace phase

using Reals = Kokkos::View<double*, Memory>;
using Indices = Kokkos::View<int*, Memory>;
constexpr std::int64_t rows = 3, columns = 3, n = 3, piece = 2;

template <auto Page>
void with_given() {
  const auto reals = [] { return view_of<double>({0.5, 1, 4}); };
  Page(Exec(), reals(), reals(), reals(), reals(), reals(), reals(), view_of<int>({0, 1, 2}),
       view_of<int>({2, 1, 0}),
       PhaseSpace(Exec(), "phase space",
                  {facet::Axis::uniform(2, 0, 1), facet::Axis::uniform(2, 0, 1)}));
}

#define FACET_PAGE(name)                                      \
  void page_##name(FACET_GIVEN);                              \
  TEST(Manual, name) { run(#name, with_given<page_##name>); } \
  void page_##name(FACET_GIVEN)

#include <pages.inc>

}  // namespace manual
