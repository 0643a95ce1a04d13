#include <facet/io.hpp>

#include <algorithm>

#include "reference.hpp"
#include "support/folder.hpp"

namespace facet::sparse::test {
namespace {

using namespace std::complex_literals;
using testing::HasSubstr;

class MatrixMarket : public OnEverySpace {
 protected:
  [[nodiscard]] Matrix read_text(const std::string& text) const {
    io::write_file(path, text);
    return io::read_matrix_market(instance, path);
  }

  /// Semicolons separate the lines.
  [[nodiscard]] Matrix read(const std::string& kind, std::string lines) const {
    std::ranges::replace(lines, ';', '\n');
    return read_text("%%MatrixMarket matrix " + kind + "\n" + lines + "\n");
  }

  [[nodiscard]] Numbers elements(const std::string& kind, const std::string& lines) const {
    return elements_of(read(kind, lines));
  }

  void refuses(const std::string& kind, const std::string& lines, const std::string& cause) const {
    EXPECT_THAT(message_of<io::FormatError>([&] { (void)read(kind, lines); }),
                HasSubstr("a.mtx:" + cause));
  }

  const std::string general = "coordinate real general";
  const facet::test::TemporaryFolder folder;
  const std::filesystem::path path = folder / "a.mtx";
};
INSTANTIATE_TEST_SUITE_P(, MatrixMarket, every_space(), space_name);

TEST_P(MatrixMarket, ReadsCoordinatesWithEachFieldAndSymmetry) {
  EXPECT_EQ(elements("coordinate real symmetric", "2 2 2; 1 1 4; 2 1 7"), (Numbers{4, 7, 7, 0}));
  EXPECT_EQ(elements("coordinate real skew-symmetric", "2 2 1; 2 1 5"), (Numbers{0, -5, 5, 0}));
  EXPECT_EQ(elements("coordinate complex hermitian", "2 2 2; 1 1 3 0; 2 1 1 2"),
            (Numbers{3, 1. - 2i, 1. + 2i, 0}));
  EXPECT_EQ(elements("coordinate complex symmetric", "2 2 1; 2 1 1 2"),
            (Numbers{0, 1. + 2i, 1. + 2i, 0}));
  EXPECT_EQ(elements("coordinate pattern general", "2 3 2; 1 3; 2 1"), (Numbers{0, 0, 1, 1, 0, 0}));
  EXPECT_EQ(elements("coordinate integer symmetric", "3 3 2; 1 2 -3; 3 1 8"),
            (Numbers{0, -3, 8, -3, 0, 0, 8, 0, 0}));
  EXPECT_EQ(entries_of(read(general, "2 2 3; 1 2 1.5; 2 1 4; 1 2 2")),
            (List{{0, 1, 3.5}, {1, 0, 4}}));
  EXPECT_EQ(entries_of(read(general, "1 5000000000 1; 1 5000000000 2")),
            (List{{0, 4'999'999'999, 2}}));
  EXPECT_EQ(read(general, "0 0 0").descriptor(), Descriptor::csr(0, 0, 0, f64));
}

TEST_P(MatrixMarket, ReadsArraysWithEachSymmetry) {
  EXPECT_EQ(elements("array integer general", "2 3; 1; 4; 2; 5; 3; 6"),
            (Numbers{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(elements("array real symmetric", "2 2; 1; 2; 3"), (Numbers{1, 2, 2, 3}));
  EXPECT_EQ(elements("array real skew-symmetric", "3 3; 1; 2; 3"),
            (Numbers{0, -1, -2, 1, 0, -3, 2, 3, 0}));
  EXPECT_EQ(elements("array complex hermitian", "2 2; 1 0; 2 3; 4 0"),
            (Numbers{1, 2. - 3i, 2. + 3i, 4}));
  EXPECT_EQ(io::read_matrix_market(instance, path, Format{Encoding::coo, c64, i8}).descriptor(),
            Descriptor::coo(2, 2, 4, c64, i8));
}

TEST_P(MatrixMarket, TakesTheLibertiesOfRealFiles) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general";
  for (const std::string& text : std::vector<std::string>{
           std::string("%%matrixMARKET Matrix COORDINATE Real General") +
               "\r\n\r\n2 2 2\r\n\r\n1 2 1.5\r\n2 1 -40\r\n\r\n",
           banner + "\r% old\r2 2 2\r1 2 1.5\r2 1 -40\r",
           "\xef\xbb\xbf\n " + banner + "  \n%\n  % b\n\t2\t2  2 \n 1 2 1.5 % c\n%d\n2 1 -40",
           "%MatrixMarket matrix coordinate double general\n2 2 2\n+1 02 +.15E+01\n2 1 -40.\n",
           banner + "\n2 2 2.0\n1.0000000e+00 2. 0.15D+01\n2 1 -0.4+002\n"}) {
    EXPECT_EQ(entries_of(read_text(text)), (List{{0, 1, 1.5}, {1, 0, -40}})) << text;
  }
  EXPECT_EQ(elements("array real general", "4 1; -Inf; +infinity; 1e-400; 5e-324"),
            (Numbers{-infinity, infinity, 0, 5e-324}));
  EXPECT_TRUE(std::isnan(elements("array real general", "1 1; NaN")[0].real()));
}

TEST_P(MatrixMarket, NeverReadsPartOfANumber) {
  for (const std::string word : {"1,5", "1.5x", "1e", "1e+", "1.2.3", "0x10", "1_000", "--1", "+-1",
                                 "1-2", ".", "1.#INF", "50%"}) {
    refuses(general, "1 1 1; 1 1 " + word, "3: the value '" + word + "' is not a number");
  }
  refuses(general, "2 2 1; 1.5 1 1", "3: the row '1.5' is no whole number");
  refuses(general, "1 1 1; 1 1 1e999", "3: the value '1e999' is outside the range");
  refuses(general, "99999999999999999999 1 0",
          "2: the number of rows '99999999999999999999' is too");
  refuses("coordinate integer general", "1 1 1; 1 1 2.5", "3: the integer value '2.5' is no whole");
  refuses("array integer general", "1 1; 9007199254740993", "3: f64 cannot hold 9007199254740993");
}

TEST_P(MatrixMarket, RefusesWhatIsCutShortOrAmbiguous) {
  refuses(general, "2 2 3; 1 1 1; 2 2 1", "4: the file is cut short: it ends after 2 of the 3");
  refuses(general, "9 9 1000000000000000000", "2: the file is cut short");
  refuses("array real general", "3000000000 3000000000; 1", "3: the file is cut short");
  refuses("array real general", "4000000000 4000000000; 1", "2: no file can hold");
  refuses(general, "% nothing", "3: the file is cut short");
  refuses(general, "2 2 1; 1 1 1;; 2 2 1", "5: the sizes announce 1 lines of entries");
  refuses(general, "1 1 1; 1 1 1;\x1a",
          "4: the sizes announce 1 lines of entries, but the file has 2 and goes on with '\\x1a'");
  refuses("array real general", "2 2; 1 2; 3 4", "3: the line should hold only one real entry");
  refuses(general, "2 2 2; 1 1; 2 2 1", "3: the line ends before the value");
  refuses(general, "2 2 1; 1 1 1 2", "3: the line should hold only one real entry");
  refuses("coordinate pattern general", "2 2 1; 1 1 5",
          "3: the line should hold only the row and column (the banner says 'pattern')");
  refuses(general, "2 2 1; 0 1 1", "3: the row is 0, but they count from 1 to 2");
  refuses(general, "2 2 1; 1 3 1", "3: the column is 3");
  refuses(general, "2 -2 0", "2: the number of columns is -2");
  refuses("coordinate real symmetric", "2 3 0", "2: a 2 x 3 matrix has no symmetry");
  refuses("coordinate real symmetric", "2 2 3; 2 1 7; 1 1 1; 1 2 7",
          "5: the banner's symmetry has");
  refuses("coordinate real skew-symmetric", "2 2 1; 1 1 7", "3: a skew-symmetric matrix has only");
  refuses("array complex hermitian", "1 1; 1 1", "3: a hermitian matrix has only");
  refuses("array pattern general", "1 1", "1: an array has values");
  refuses("coordinate real", "1 1 0", "1: the line ends before the banner's symmetry");
  refuses("coordinate rational general", "1 1 0", "1: the banner's field 'rational' is none of");
  for (const auto& [text, cause] :
       {std::pair("", "empty"), std::pair("2 2 0\n", "starts with a line such as"),
        std::pair("\x1f\x8b\x08", "compressed"), std::pair("\xff\xfe%", "UTF-16")}) {
    io::write_file(path, text);
    EXPECT_THAT(message_of<io::FormatError>([&] { io::read_matrix_market(instance, path); }),
                HasSubstr(cause));
  }
  EXPECT_THROW(io::read_matrix_market(instance, folder / "absent.mtx"), io::FileError);
  EXPECT_THROW((void)read(general, "1000000000000000 1 0"), OutOfMemoryError);
}

TEST_P(MatrixMarket, ReadsLongFilesInParts) {
  constexpr int64_t size = 300;
  std::string lines = "300 300";
  Numbers expected(size * size);
  for (int64_t column = 0; column < size; ++column) {
    for (int64_t row = column + 1; row < size; ++row) {
      const auto value = static_cast<double>(row * size + column);
      lines.append(";").append(std::to_string(row * size + column));
      expected[row * size + column] = value;
      expected[column * size + row] = -value;
    }
  }
  EXPECT_EQ(elements("array real skew-symmetric", lines), expected);
  lines.back() = 'x';
  refuses("array real skew-symmetric", lines, "44852: the value");
  lines[10] = 'x';
  refuses("array real skew-symmetric", lines, "3: the value");
}

TEST_P(MatrixMarket, WritesWhatItReadsBackExactly) {
  for (const ElementType type : value_types) {
    Reference matrix = scattered(90, 70, 5000, type);
    for (Entry& entry : matrix.entries) entry.value /= 7;
    matrix.entries.push_back({0, 0, -infinity});
    for (const Encoding encoding : encodings) {
      const Matrix written = convert(instance, coo_of(instance, matrix, type), encoding);
      io::write_matrix_market(instance, path, written);
      EXPECT_EQ(entries_of(io::read_matrix_market(instance, path)), entries_of(written));
    }
  }
}

TEST_P(MatrixMarket, WritesPlainTextOrNothing) {
  io::write_matrix_market(instance, path, dense_of(instance, Descriptor::dense(1, 2, i8), {-1, 2}));
  EXPECT_EQ(io::InputFile(path).contents(),
            "%%MatrixMarket matrix array integer general\n1 2\n-1\n2\n");
  const Matrix coo = coo_of(instance, {2, 3, {{1, 2, 0.1}, {0, 0, -2}}});
  io::write_matrix_market(instance, path, coo);
  set_element(coo, 1, 0, 2);
  EXPECT_THROW(io::write_matrix_market(instance, path, coo), StructureError);
  EXPECT_EQ(io::InputFile(path).contents(),
            "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 1 -2\n2 3 0.1\n");
}

}  // namespace
}  // namespace facet::sparse::test
