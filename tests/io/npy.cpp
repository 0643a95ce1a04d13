#include <facet/io/npy.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <random>
#include <string>
#include <support/folder.hpp>
#include <support/spaces.hpp>
#include <vector>

namespace facet::io {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A file of version 1.0, with no padding but what `dictionary` has.
std::string npy(const std::string& dictionary, const std::string& data = "") {
  return "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + data;
}

std::string describe(const std::string& type, const std::string& shape,
                     const std::string& fortran = "False") {
  return "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
}

template <class T>
std::vector<T> values(NpyFile file, Order order = Order::c) {
  const auto all = file.values<T>(order);
  return {all.begin(), all.end()};
}

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

class Npy : public testing::Test {
 protected:
  NpyFile open(const std::string& contents) {
    std::filesystem::remove(path);
    std::ofstream(path) << contents;
    return NpyFile(path);
  }

  void expect_refusal(const std::string& contents, const std::string& cause) {
    EXPECT_THAT([&] { open(contents); },
                ThrowsMessage<FormatError>(AllOf(HasSubstr("a.npy: "), HasSubstr(cause))));
  }

  test::TemporaryFolder folder;
  std::filesystem::path path = folder / "a.npy";
};

TEST_F(Npy, FortranOrderIsReadInEitherOrder) {
  const auto file = open(npy(describe("<i2", "(2, 3)", "True"), "\1\0\4\0\2\0\5\0\3\0\6\0"s));
  EXPECT_THAT(file.shape(), ElementsAre(2, 3));
  EXPECT_EQ(file.order(), Order::fortran);
  EXPECT_THAT(values<std::int16_t>(file), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(values<std::int16_t>(file, Order::fortran), ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST_F(Npy, OtherWritersSpellingsAreRead) {
  for (const auto& dictionary :
       {describe("|u1", "(2,)"), describe(">u1", "(2)"), describe("=u1", "(1L, 2L)"),
        describe("u1", "( 2 , 1 , )", "True") + "  \r\n",
        R"( {"shape":(2,),"fortran_order":False,u"descr":u"<u1"})"s}) {
    EXPECT_THAT(values<std::uint8_t>(open(npy(dictionary, "\7\xff"))), ElementsAre(7, 255))
        << dictionary;
  }
}

TEST_F(Npy, ElementsAreAlignedWhereverTheyStart) {
  for (std::size_t padding = 0; padding < 8; ++padding) {
    auto file =
        open(npy(describe("<f8", "()") + std::string(padding, ' '), "\0\0\0\0\0\0\xf8\x3f"s));
    const auto all = file.values<double>();
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(all.data()) % sizeof(double), 0U);
    EXPECT_EQ(all[0], 1.5);
  }
}

TEST_F(Npy, AnyNonzeroByteIsTrue) {
  auto file = open(npy(describe("|b1", "(4,)"), "\0\1\2\xff"s));
  EXPECT_EQ(std::string(static_cast<const char*>(file.read(0, 4)), 4), "\0\1\1\1"s);
}

TEST_F(Npy, FileOfTheWrongLengthIsRefused) {
  const auto whole = npy(describe("<i2", "(2,)"), "abcd");
  expect_refusal("", "empty");
  for (std::size_t size = 1; size < whole.size(); ++size) {
    expect_refusal(whole.substr(0, size), "cut short");
  }
  expect_refusal(whole + "ef", "takes 4 bytes, and 6 follow");
  expect_refusal("\x93NUMPY\2\0\xff\xff\xff\xff{}"s, "cut short");
  expect_refusal(npy(describe("<f8", "(1000000000000000,)")), "cut short");
  expect_refusal(npy(describe("<f8", "(4294967296, 4294967296)")), "larger than any file");
}

TEST_F(Npy, MalformedHeaderIsRefused) {
  expect_refusal("\x93NUMPY\4\0\0\0\0\0"s, "version is 4.0");
  expect_refusal(npy(describe("<f8", "(-1,)")), "in place of a length");
  expect_refusal(npy(describe("<f8", "(99999999999999999999,)")), "in place of a length");
  expect_refusal(npy(describe("<f8", "(1.5,)")), "in place of ')'");
  expect_refusal(npy(describe("<f8", "(0,)", "1")), "in place of True or False");
  expect_refusal(npy(describe("<f8", "(0,), 'shape': (1,)")), "repeated key 'shape'");
  expect_refusal(npy(describe("<f8", "(0,)") + "\x1b[0m"), "'\\x1b[0m' in place of its end");
  expect_refusal(npy("{'descr': '<f8', 'shape': (0,)}"), "lacks the key 'fortran_order'");
  expect_refusal(npy("{'descr"), "in place of a string");
  EXPECT_THROW(open(npy(describe("<f16", "(0,)"))), TypeError);
  EXPECT_THROW(open(npy(describe("<f8", "(0,1,1,1,1,1,1,1,1)"))), LimitError);
}

TEST_F(Npy, DamagedHeaderIsRefusedOrStillDescribesTheFile) {
  const auto whole = npy(describe(">i2", "(2, 3)", "True"), std::string(12, 'x'));
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    auto contents = whole;
    contents[random() % whole.size()] = whole[random() % whole.size()];
    try {
      auto file = open(contents);
      ASSERT_EQ(file.size() * size_of(file.type()), 12U) << contents;
      ASSERT_NE(file.read(0, file.size()), nullptr);
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST_F(Npy, WrongRequestsAreRefused) {
  auto file = open(npy(describe("|u1", "(2,)"), "ab"));
  EXPECT_THAT([&] { file.values<float>(); }, ThrowsMessage<TypeError>(HasSubstr("u8, not f32")));
  EXPECT_THROW(file.read(1, 2), ShapeError);
  EXPECT_THROW(file.read(-1, 1), ShapeError);
  EXPECT_THROW(file.read(3, 0), ShapeError);
  using Shape = std::vector<std::int64_t>;
  EXPECT_THROW(write_npy(path, ElementType::u8, Shape{-1}, ""), ShapeError);
  EXPECT_THROW(write_npy(path, ElementType::u8, Shape(9, 1), ""), LimitError);
  EXPECT_THAT(values<std::uint8_t>(NpyFile(path)), ElementsAre('a', 'b'));
}

TEST_F(Npy, PassInPiecesKeepsLittleInMemory) {
  constexpr std::int64_t size = 1 << 24;
  constexpr std::int64_t piece = 1 << 16;
  for (const char* type : {"<u4", ">u4"}) {
    auto dictionary = describe(type, "(" + std::to_string(size) + ",)");
    dictionary.resize(118, ' ');
    std::ofstream(path) << npy(dictionary);
    std::filesystem::resize_file(path, 128 + 4 * size);

    NpyFile file(path);
    const auto before = resident_bytes();
    for (std::int64_t first = 0; first < size; first += piece) {
      const auto* elements = static_cast<const std::uint32_t*>(file.read(first, piece));
      for (std::int64_t i = 0; i < piece; i += 512) ASSERT_EQ(elements[i], 0U);
    }
    EXPECT_LT(resident_bytes() - before, size) << "a quarter of the file, for " << type;
  }
}

template <class Exec>
class NpyOfView : public Npy {};
TYPED_TEST_SUITE(NpyOfView, test::Spaces, test::SpaceNames);

template <class Layout, class Exec>
void expect_layout_is_written(const Exec& exec, const std::filesystem::path& path) {
  const Kokkos::View<int**, Layout, Exec> view("view", 3, 4);
  const auto host = Kokkos::create_mirror_view(view);
  for (int i = 0; i < 12; ++i) host(i / 4, i % 4) = i;
  Kokkos::deep_copy(view, host);
  const auto written = [&](const auto& part) {
    write_npy(exec, path, part);
    return values<int>(NpyFile(path));
  };
  EXPECT_THAT(written(view), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
  EXPECT_THAT(NpyFile(path).shape(), ElementsAre(3, 4));
  const std::pair inner(1, 3);
  EXPECT_THAT(written(Kokkos::subview(view, inner, inner)), ElementsAre(5, 6, 9, 10));
  EXPECT_THAT(written(Kokkos::subview(view, Kokkos::ALL, 1)), ElementsAre(1, 5, 9));
  EXPECT_THAT(written(Kokkos::subview(view, 2, 3)), ElementsAre(11));
  EXPECT_THAT(written(Kokkos::subview(view, std::pair(0, 0), inner)), ElementsAre());
}

TYPED_TEST(NpyOfView, EveryLayoutKeepsItsIndices) {
  expect_layout_is_written<Kokkos::LayoutRight>(TypeParam{}, this->path);
  expect_layout_is_written<Kokkos::LayoutLeft>(TypeParam{}, this->path);
}

TEST(NpyFile, RefusesToReadWhatHasChangedInPlace) {
  const test::TemporaryFolder folder;
  const auto path = folder / "x.npy";
  const std::string bytes = npy(describe("|u1", "(2,)"), "ab");
  write_file(path, bytes);
  NpyFile replaced(path);
  write_file(path, bytes);
  NpyFile rewritten(path);
  std::filesystem::resize_file(path, 0);
  EXPECT_THAT(replaced.values<std::uint8_t>(), ElementsAre('a', 'b'));
  EXPECT_THAT([&] { rewritten.read(0, 2); }, ThrowsMessage<FormatError>(HasSubstr("changed")));
}

#ifdef _OPENMP
TEST(NpyFile, AStridedViewIsWrittenInsideAnOpenMpRegion) {
  const test::TemporaryFolder folder;
  const Kokkos::View<int**, Kokkos::LayoutRight, Kokkos::HostSpace> table("table", 20'000, 2);
  table(19'999, 1) = 7;
#pragma omp parallel num_threads(2)
#pragma omp single
  write_npy(Kokkos::DefaultHostExecutionSpace(), folder / "x.npy",
            Kokkos::subview(table, Kokkos::ALL, 1));
  EXPECT_EQ(NpyFile(folder / "x.npy").values<int>().back(), 7);
}
#endif

}  // namespace
}  // namespace facet::io
