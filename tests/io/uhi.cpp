#include <facet/io/uhi.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <locale>
#include <sstream>
#include <support/folder.hpp>
#include <support/spaces.hpp>
#include <support/traps.hpp>

#include "../faults/heap.hpp"
#include "uhi_examples.hpp"

namespace facet::io {
namespace {

using test::infinity;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Host = Kokkos::DefaultHostExecutionSpace;

template <class Sum, int Rank = 1>
using OnHost = Histogram<Sum, Rank, Kokkos::HostSpace>;

template <class Exec, class Kept>
std::vector<std::int64_t> bits_of(const Exec& exec, const Kept& histogram) {
  const auto host = histogram.to_host(exec);
  std::vector<std::int64_t> bits(host.impl_state().sums.size());
  std::memcpy(bits.data(), host.impl_state().sums.words, bits.size() * 8);
  return bits;
}

void expect_identical(const Axis& got, const Axis& expected) {
  EXPECT_TRUE(got == expected) << got.describe() << " is not " << expected.describe();
  EXPECT_EQ(got.kind(), expected.kind());
  EXPECT_EQ(got.edge_type(), expected.edge_type());
  EXPECT_EQ(got.options().label, expected.options().label);
}

template <class Sum, int Rank, class Exec>
void expect_restart(const Exec& exec) {
  using Kept = Histogram<Sum, Rank, typename Exec::memory_space>;
  const test::TemporaryFolder folder;
  unsigned seed = 0;
  for (const Axis& axis : test::unusual_axes()) {
    SCOPED_TRACE(axis.describe());
    const HistogramOptions options{.weights = 1 + static_cast<int>(seed % 3),
                                   .squares = seed % 2 == 1};
    const char* label = seed == 0 ? "" : seed == 1 ? "uhi_schema" : "phase \"space\"";
    const Kept original(exec, label, {Axis::uniform(2, -0.5, 1), axis}, options);
    test::fill_seeded(exec, original, ++seed);
    write_uhi(exec, folder / "h.json", original);

    const auto restarted = read_uhi<Kept>(exec, folder / "h.json");
    test::fill_seeded(exec, original, 100 + seed);
    test::fill_seeded(exec, restarted, 100 + seed);
    EXPECT_EQ(bits_of(exec, restarted), bits_of(exec, original));
    EXPECT_EQ(restarted.tallies(exec), original.tallies(exec));
    EXPECT_EQ(restarted.tallies(exec).nan, 2);
    EXPECT_EQ(restarted.label(), label);
    expect_identical(restarted.axis(1), axis);
  }
}

template <class Exec>
class UhiRestart : public testing::Test {};
TYPED_TEST_SUITE(UhiRestart, test::Spaces, test::SpaceNames);

TYPED_TEST(UhiRestart, CarriesOnBitForBit) {
  expect_restart<std::int64_t, dynamic_rank>(TypeParam{});
  expect_restart<std::uint64_t, dynamic_rank>(TypeParam{});
  expect_restart<double, 2>(TypeParam{});
  expect_restart<Kokkos::complex<double>, dynamic_rank>(TypeParam{});
  expect_restart<Reproducible, 2>(TypeParam{});
}

template <class Kept>
void add(const Kept& histogram, double x, double weight) {
  using Number = Column<Kokkos::HostSpace>;
  histogram.fill(Host{}, Number(&x, ElementType::f64, 1), Number(&weight, ElementType::f64, 1));
  Host{}.fence();
}

class Uhi : public testing::Test {
 protected:
  test::TemporaryFolder folder;
  std::filesystem::path path = folder / "h.json";
};

TEST_F(Uhi, KeepsSumsThatAreNotFinite) {
  const OnHost<double> sums(Host{}, "h", {Axis::uniform(3, 0, 3)});
  add(sums, 0, infinity);
  add(sums, 1, -infinity);
  add(sums, 2, std::nan(""));
  write_uhi(Host{}, path, sums);
  const auto values = read_uhi<OnHost<double>>(Host{}, path).values();
  EXPECT_THAT(std::vector(values.data(), values.data() + 3),
              ElementsAre(infinity, -infinity, testing::IsNan()));
}

TEST_F(Uhi, IgnoresTheGlobalLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const OnHost<double> sums(Host{}, "h", {Axis::uniform(1000, 0, 1234.5)});
  add(sums, 0, 5678.25);
  std::ostringstream expected;
  write_uhi(Host{}, expected, sums);

  const std::locale earlier = std::locale::global({std::locale(), new German});
  std::ostringstream again;
  write_uhi(Host{}, path, sums);
  write_uhi(Host{}, again, read_uhi<OnHost<double>>(Host{}, path));
  std::locale::global(earlier);
  EXPECT_EQ(again.str(), expected.str());
}

TEST_F(Uhi, KeepsWhatRoundingWouldLose) {
  constexpr double greatest = std::numeric_limits<double>::max();
  const OnHost<Reproducible> sums(Host{}, "h", {Axis::uniform(4, 0, 4)});
  for (const double weight : {greatest, greatest, -5e-324}) add(sums, 0, weight);
  for (const double weight : {infinity, 1.0}) add(sums, 1, weight);
  for (const double weight : {infinity, -infinity}) add(sums, 2, weight);
  add(sums, 3, -infinity);
  write_uhi(Host{}, path, sums);
  const auto restarted = read_uhi<OnHost<Reproducible>>(Host{}, path);
  for (const double weight : {-greatest, -greatest}) add(restarted, 0, weight);
  const auto values = restarted.values_as<double>(Host{});
  Host{}.fence();
  EXPECT_THAT(std::vector(values.data(), values.data() + 4),
              ElementsAre(-5e-324, infinity, testing::IsNan(), -infinity));
}

// Every later release must read this text as it stands.
constexpr std::string_view format_1 = R"({
"h": {"uhi_schema": 1, "metadata": {"label": "h"},
 "writer_info": {"facet": {"format": 1, "sum": "reproducible", "weights": 2, "weight": 0,
  "part": 0, "dropped": 3, "nan": 4, "exact_values": "-18p-4 10000000000000001p0"}},
 "axes": [{"type": "variable", "edges": [1.0, 10.000000001, 100.0], "underflow": false,
  "overflow": false, "circular": false, "metadata": {"label": "x"}, "writer_info": {"facet":
  {"kind": "log", "edge_type": "f64", "outside": "clamp", "include_upper": false}}}],
 "storage": {"type": "double", "values": [-1.5, 18446744073709551616.0]}},
"h: weight 1": {"uhi_schema": 1, "metadata": {"label": "h"},
 "writer_info": {"facet": {"format": 1, "sum": "reproducible", "weights": 2, "weight": 1,
  "part": 0, "dropped": 3, "nan": 4, "exact_values": "0 inf"}},
 "axes": [{"type": "variable", "edges": [1.0, 10.000000001, 100.0], "underflow": false,
  "overflow": false, "circular": false, "metadata": {"label": "x"}, "writer_info": {"facet":
  {"kind": "log", "edge_type": "f64", "outside": "clamp", "include_upper": false}}}],
 "storage": {"type": "double", "values": [0.0, 1e999]}}})";

TEST_F(Uhi, ReadsFormat1) {
  write_file(path, format_1);
  const UhiFile file(path);
  EXPECT_THAT(file.names(), ElementsAre("h"));
  const UhiInfo info = file.info();
  EXPECT_TRUE(info.reproducible);
  EXPECT_EQ(info.options.weights, 2);
  EXPECT_EQ(info.tallies, (Tallies{3, 4}));
  // These log edges are not this machine's, and are kept all the same.
  expect_identical(info.axes.at(0),
                   Axis::from_edges({1.0, 10.000000001, 100.0}, {Outside::clamp, false, "x"}));

  const auto exact = file.read<OnHost<Reproducible>>(Host{});
  const OnHost<Reproducible> expected = exact.empty_like(Host{});
  const Kokkos::View<double* [3], Kokkos::HostSpace> rows("rows", 3);
  rows(0, 1) = -1.5;
  rows(1, 0) = rows(2, 0) = 50;
  rows(1, 1) = 0x1p64;
  rows(2, 1) = 1;
  rows(2, 2) = infinity;
  expected.fill(Host{}, rows);
  EXPECT_EQ(bits_of(Host{}, exact), bits_of(Host{}, expected));
}

TEST_F(Uhi, SaysWhichTypeAndNameToUse) {
  write_file(path, format_1);
  const UhiFile file(path);
  EXPECT_THAT([&] { (void)file.read<OnHost<double>>(Host{}); },
              ThrowsMessage<TypeError>(HasSubstr("facet::Reproducible")));
  EXPECT_THAT(([&] { (void)file.read<OnHost<Reproducible, 2>>(Host{}); }),
              ThrowsMessage<ShapeError>(HasSubstr("rank 1")));
  EXPECT_THAT([&] { (void)file.info("g"); }, ThrowsMessage<ValueError>(HasSubstr("holds \"h\"")));
}

TEST_F(Uhi, RefusesDamage) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {R"("format": 1)", R"("format": 2)", "format is 2"},
      {R"("uhi_schema": 1)", R"("uhi_schema": 2)", "uhi_schema is not 1"},
      {R"("weights": 2)", R"("weights": 3)", "lacks the entry \"h: weight 2\""},
      {R"("weights": 2)", R"("weights": 99)", "1 to 8"},
      {R"("dropped": 3)", R"("dropped": -3)", "dropped is -3"},
      {"clamp", "flow", "disagrees"},
      {"clamp", "drop", "needs the axes"},
      {"[1.0, ", "[11.0, ", "must not decrease"},
      {"[1.0, ", "[0.5, 1.0, ", "needs lists of 3"},
      {"[-1.5, ", "[null, ", "not a number"},
      {"[-1.5, ", "[-2.5, ", "gives -1.5"},
      {"-18p-4 ", "", "has 1 numbers, but needs 2"},
      {"-18p-4", "-18p-3", "no exact sum"},
      {"-18p-4", "-1gp-4", "no exact sum"},
      {"-18p-4", "1p-1076", "no exact sum"},
      {"-18p-4", "1p1068", "no exact sum"},
      {"-18p-4", "1p2147483644", "no exact sum"},
      {"1e999]}}}", "1e999]}}", "not whole JSON"}};
  for (const auto& [old, changed, cause] : cases) {
    std::string text(format_1);
    write_file(path, text.replace(text.find(old), old.size(), changed));
    EXPECT_THAT([&] { (void)read_uhi<OnHost<Reproducible>>(Host{}, path); },
                ThrowsMessage<FormatError>(HasSubstr(std::string(cause))));
  }
}

#ifdef __GLIBC__
TEST_F(Uhi, RefusesANumberPastAllDoublesWithTrapsOn) {
  for (const std::string_view number : {"-1.5", "100.0", "3,"}) {
    std::string text(format_1);
    text.replace(text.find(number), number.size(), number.ends_with(',') ? "1e400," : "1e400");
    write_file(path, text);
    const test::Traps traps;
    EXPECT_THROW(UhiFile{path}, FormatError);
  }
}
#endif

TEST_F(Uhi, KeepsTheRanksOfATotal) {
  const auto with_ranks = [&](const std::string& ranks) {
    std::string text(format_1);
    write_file(path, text.insert(text.find(R"("dropped")"), R"("ranks": ")" + ranks + "\", "));
    std::ostringstream again;
    write_uhi(Host{}, again, read_uhi<OnHost<Reproducible>>(Host{}, path));
    return again.str();
  };
  EXPECT_THAT(with_ranks("8-8 0-1 2-3"), HasSubstr(R"("ranks": "0-3 8-8")"));
  EXPECT_THAT(with_ranks("all"), HasSubstr(R"("ranks": "all")"));
  for (const char* bad : {"3", "3-2", "-1-2", "0-2147483647", "0-1  2-3", "some"}) {
    EXPECT_THROW(with_ranks(bad), FormatError) << bad;
  }
}

TEST_F(Uhi, VariancesStayUnknownWhenAllWeightsHaveCancelled) {
  write_file(path, R"({"uhi_schema": 1, "metadata": {"_variance_known": false},
      "axes": [{"type": "boolean"}], "storage": {"type": "double", "values": [0.0, 0.0]}})");
  std::ostringstream again;
  write_uhi(Host{}, again, read_uhi<OnHost<double>>(Host{}, path));
  EXPECT_THAT(again.str(), HasSubstr(R"("_variance_known": false)"));
}

// Allocations stand for the work, since a test cannot rely on a clock.
TEST_F(Uhi, ReadsEachOfManyHistogramsWithTheSameWork) {
  const auto allocations_for = [&](int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
      text += (i == 0 ? "{\"" : ",\"") + std::to_string(i) + R"(": {"uhi_schema": 1, "axes":
          [{"type": "boolean"}], "storage": {"type": "int", "values": [1, )" +
              std::to_string(i) + "]}}";
    }
    write_file(path, text + "}");
    constexpr std::int64_t plenty = std::int64_t{1} << 60;
    test::heap.countdown = plenty;
    const UhiFile file(path);
    for (const std::string& name : file.names()) {
      EXPECT_EQ(file.read<OnHost<std::int64_t>>(Host{}, name).values()(1), std::stoi(name));
    }
    return plenty - test::heap.countdown.exchange(-1);
  };
  EXPECT_LT(allocations_for(400), 5 * allocations_for(100));
}

TEST_F(Uhi, RefusesAFileCutShortAnywhere) {
  for (std::size_t length = 0; length < format_1.size(); length += 29) {
    write_file(path, format_1.substr(0, length));
    EXPECT_THROW(UhiFile{path}, FormatError) << length;
  }
}

}  // namespace
}  // namespace facet::io
