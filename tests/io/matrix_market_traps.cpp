#include <facet/io/matrix_market.hpp>

#include <gmock/gmock.h>

#include <string>
#include <support/folder.hpp>
#include <support/traps.hpp>

namespace facet::io {
namespace {

#ifdef __GLIBC__
TEST(MatrixMarket, IsReadAndWrittenWithTrapsOn) {
  const test::TemporaryFolder folder;
  const auto copy = [&](const std::string& entries) {
    const Kokkos::DefaultExecutionSpace exec;
    write_file(folder / "a.mtx", "%%MatrixMarket matrix coordinate real general\n" + entries);
    {
      const test::Traps traps;
      write_matrix_market(exec, folder / "b.mtx", read_matrix_market(exec, folder / "a.mtx"));
    }
#endif
    return std::string(InputFile(folder / "b.mtx").contents());
  };
  EXPECT_THAT(copy("1 4 6\n1 1 1e308\n1 1 1e308\n1 2 inf\n1 2 -inf\n1 3 nan\n1 4 1e-400\n"),
              testing::ContainsRegex("1 1 inf\n1 2 -?nan\n1 3 nan\n"));
  for (const char* entries : {"1 1 1\n1 1 1e400\n", "1 1 1\n1 1 1e99999\n", "1 1 1\ninf 1 1\n",
                              "1 1 1\n1 nan 1\n", "1e400 1 0\n"}) {
    EXPECT_THROW(copy(entries), FormatError) << entries;
  }
}

}  // namespace
}  // namespace facet::io
