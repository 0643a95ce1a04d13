// The files in stored/ are read whole, and hold what is written out here.

#include <facet/io/uhi.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <sstream>
#include <support/spaces.hpp>
#include <support/traps.hpp>
#include <vector>

namespace facet::io::stored {
namespace {

using testing::ElementsAre;
using testing::IsNan;
using Complex = Kokkos::complex<double>;

constexpr double inf = std::numeric_limits<double>::infinity();

template <class Edge>
void expect_axis(const Axis& axis, AxisKind kind, const std::vector<Edge>& edges,
                 const AxisOptions& options) {
  EXPECT_EQ(axis.kind(), kind);
  EXPECT_EQ(axis.edge_type(), element_type_of<Edge>);
  EXPECT_EQ(axis.edges<Edge>(), edges);
  EXPECT_EQ(axis.options().outside, options.outside);
  EXPECT_EQ(axis.options().include_upper, options.include_upper);
  EXPECT_EQ(axis.options().label, options.label);
}

template <class Exec>
class Release01 : public testing::Test {
 protected:
  /// Reads a file, and checks all but its axes and sums.
  template <class Sum>
  auto read(const char* file, const char* label, const HistogramOptions& options,
            Tallies tallies) const {
    const auto histogram = read_uhi<Histogram<Sum, dynamic_rank, typename Exec::memory_space>>(
        exec, std::filesystem::path(FACET_STORED_FILES) / file);
    EXPECT_EQ(histogram.label(), label);
    EXPECT_EQ(histogram.options().weights, options.weights);
    EXPECT_EQ(histogram.options().squares, options.squares);
    EXPECT_EQ(histogram.tallies(exec), tallies);
    return histogram;
  }

  template <class Kept>
  auto values(const Kept& histogram, int k = 0) const {
    return elements(histogram.to_host(exec).values_with_flow(k));
  }

  template <class Kept>
  auto squares(const Kept& histogram, int k = 0) const {
    return elements(histogram.to_host(exec).squares_with_flow(k));
  }

  template <class Kept, class... Numbers>
  void add(const Kept& histogram, Numbers... numbers) const {
    histogram.fill(exec, column(numbers)...);
    exec.fence();
  }

  Exec exec;

 private:
  template <class View>
  static auto elements(const View& view) {
    return std::vector(view.data(), view.data() + view.size());
  }

  static auto column(double number) {
    const Kokkos::View<double*, typename Exec::memory_space> view("number", 1);
    Kokkos::deep_copy(view, number);
    return view;
  }
};

TYPED_TEST_SUITE(Release01, test::Spaces, test::SpaceNames);

TYPED_TEST(Release01, CountsOnAUniformAxis) {
  const auto counts = this->template read<std::int64_t>("counts.json", "energy µ", {}, {2, 1});
  expect_axis<double>(counts.axis(), AxisKind::uniform, {-1, -0.5, 0, 0.5, 1},
                      {Outside::drop, true, "E [eV]"});
  EXPECT_THAT(this->values(counts), ElementsAre(1, 2, 0, 3));
}

TYPED_TEST(Release01, SignedSumsOnWideIntegerEdges) {
  const auto sums =
      this->template read<std::int64_t>("signed.json", "charge", {.squares = true}, {});
  expect_axis<std::int64_t>(sums.axis(), AxisKind::edges,
                            {-4611686018427387905, 0, 4611686018427387905, 4611686018427387906},
                            {Outside::flow, false});
  EXPECT_THAT(this->values(sums), ElementsAre(1, -2, 3, -4, 5));
  EXPECT_THAT(this->squares(sums), ElementsAre(1, 4, 9, 16, 25));
}

TYPED_TEST(Release01, UnsignedSumsOnUnsignedEdges) {
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  const auto sums = this->template read<std::uint64_t>("unsigned.json", "", {}, {});
  expect_axis<std::uint64_t>(sums.axis(), AxisKind::edges, {0, most - 2, most - 1, most},
                             {Outside::clamp});
  EXPECT_THAT(this->values(sums), ElementsAre(most, 7U, 9007199254740993U));
}

TYPED_TEST(Release01, ALogAxisKeepsItsRoundedEdgesAndFillsOn) {
  const auto sums = this->template read<double>("log.json", "spectrum", {.squares = true}, {0, 1});
  expect_axis<double>(sums.axis(), AxisKind::log,
                      {1, 2, 4, 7.999999999999999, 16, 32.00000000000001, 63.999999999999986,
                       127.99999999999999, 256, 512.0000000000001, 1024},
                      {Outside::flow});
  EXPECT_THAT(this->values(sums), ElementsAre(0.5, 1.5, 5, 0, 0, 0, -4, 0, 0, 0, 0.25, 8));
  EXPECT_THAT(this->squares(sums), ElementsAre(0.25, 2.25, 13, 0, 0, 0, 16, 0, 0, 0, 0.0625, 64));
  for (const double x : {7.999999999999999, 32.0, 512.0}) this->add(sums, x, 10.0);
  EXPECT_THAT(this->values(sums), ElementsAre(0.5, 1.5, 5, 0, 10, 10, -4, 0, 0, 10, 0.25, 8));
}

TYPED_TEST(Release01, DecadesKeepTheirRoundedEdgesAndFillOn) {
  const auto counts = this->template read<std::int64_t>("decades.json", "density", {}, {1, 0});
  expect_axis<double>(counts.axis(), AxisKind::log,
                      {1e18, 1e19, 1e20, 1e21, 1e22, 1.0000000000000001e23, 1e24, 1e25, 1e26}, {});
  this->add(counts, 1e23);
  EXPECT_THAT(this->values(counts), ElementsAre(1, 0, 0, 0, 2, 0, 0, 1));
}

TYPED_TEST(Release01, TwoAxesWithNumbersThatAreNotFinite) {
  const auto sums = this->template read<double>("plane.json", "phase space", {}, {});
  ASSERT_EQ(sums.rank(), 2);
  expect_axis<double>(sums.axis(0), AxisKind::uniform, {-1.7e308, 0, 1.7e308},
                      {Outside::clamp, false, "x"});
  expect_axis<double>(sums.axis(1), AxisKind::edges, {-inf, 0.1, 0.1, inf},
                      {Outside::drop, true, "p"});
  EXPECT_THAT(this->values(sums), ElementsAre(inf, 0, 5e-324, IsNan(), 0, -inf));
}

TYPED_TEST(Release01, ComplexSumsOnComplexEdges) {
  const auto sums = this->template read<Complex>("complex.json", "field",
                                                 {.weights = 2, .squares = true}, {1, 0});
  expect_axis<Complex>(sums.axis(), AxisKind::edges, {{-1, 0}, {0, -inf}, {0, 0.1}}, {});
  EXPECT_THAT(this->values(sums, 0), ElementsAre(Complex(1, 2), Complex(3, -4)));
  EXPECT_THAT(this->squares(sums, 0), ElementsAre(Complex(1, 4), Complex(9, 16)));
  EXPECT_THAT(this->values(sums, 1), ElementsAre(Complex(0.5, -1.5), Complex(-5, 6)));
  EXPECT_THAT(this->squares(sums, 1), ElementsAre(Complex(0.25, 2.25), Complex(25, 36)));
}

TYPED_TEST(Release01, ReproducibleSumsOnANegativeLogAxis) {
  const auto sums = this->template read<Reproducible>("reproducible.json", "mass",
                                                      {.weights = 2, .squares = true}, {});
  expect_axis<double>(sums.axis(), AxisKind::log, {-1000, -100, -10, -1}, {Outside::clamp, false});
  const auto rounded = sums.rounded(this->exec);
  EXPECT_THAT(this->values(rounded, 0), ElementsAre(0x1p70, -1.5, inf));
  EXPECT_THAT(this->squares(rounded, 0), ElementsAre(0x1p140, 2.25, inf));
  EXPECT_THAT(this->values(rounded, 1), ElementsAre(3, 3, 4));
  EXPECT_THAT(this->squares(rounded, 1), ElementsAre(5, 9, 16));
  this->add(sums, -500.0, -0x1p70, 0.0);  // The first sum is 2^70 + 1.
  EXPECT_THAT(this->values(sums.rounded(this->exec)), ElementsAre(1, -1.5, inf));
}

#ifdef __GLIBC__
TYPED_TEST(Release01, FilesAreReadAndWrittenWithTrapsOn) {
  std::ostringstream text;
  {
    const test::Traps traps;
    write_uhi(this->exec, text, this->template read<double>("plane.json", "phase space", {}, {}));
    write_uhi(this->exec, text,
              this->template read<Reproducible>("reproducible.json", "mass",
                                                {.weights = 2, .squares = true}, {}));
  }
#endif
  EXPECT_THAT(text.str(), testing::HasSubstr("[NaN, 0.0, -1e999]"));
}

}  // namespace
}  // namespace facet::io::stored
