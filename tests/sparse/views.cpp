#include <facet/histogram.hpp>
#include <facet/sparse/crs_matrix.hpp>

#include "reference.hpp"
#include "support/spaces.hpp"

namespace facet::sparse::test {
namespace {

template <class Exec>
class SparseViews : public testing::Test {
 protected:
  using Memory = typename Exec::memory_space;

  template <class T>
  [[nodiscard]] Kokkos::View<T*, Memory> view_of(std::vector<T> elements) const {
    Kokkos::View<T*, Memory> view("view", elements.size());
    copy_bytes(Buffer(exec, view), Buffer(Host(), elements.data(), elements.size() * sizeof(T)));
    return view;
  }

  Exec exec;
};
TYPED_TEST_SUITE(SparseViews, facet::test::Spaces, facet::test::SpaceNames);

TYPED_TEST(SparseViews, AreWrappedAndMultipliedWithoutACopy) {
  using Memory = typename TestFixture::Memory;
  const auto& exec = this->exec;
  const Kokkos::View<const double*, Memory> values = this->template view_of<double>({1, 2, 3});
  const auto columns = this->template view_of<short>({0, 1, 1});
  const Matrix csr = wrap_csr(exec, 2, 2, values, columns, this->template view_of<long>({0, 2, 3}));
  EXPECT_EQ(csr.descriptor(), Descriptor::csr(2, 2, 3, f64, i16, i64));
  EXPECT_EQ(csr.handle(), values.data());
  EXPECT_EQ((csr.template view<short, Memory>(1).data()), columns.data());
  EXPECT_THROW((void)csr.template map<double>(), ValueError);
  EXPECT_EQ(entries_of(wrap_coo(exec, 2, 2, values, columns, columns)),
            (List{{0, 0, 1}, {1, 1, 2}, {1, 1, 3}}));
  EXPECT_THROW(wrap_csr(exec, 3, 2, values, columns, columns), ShapeError);

  const auto numbers = this->template view_of<double>({1, 0, 10, 0, 0, 0});
  const Kokkos::View<double**, Kokkos::LayoutRight, Memory> both(numbers.data(), 2, 2);
  const auto x = Kokkos::subview(both, Kokkos::ALL, 0);
  const auto y = Kokkos::subview(both, Kokkos::ALL, 1);
  multiply(exec, csr, x, y);
  EXPECT_EQ(elements_of(wrap_dense(exec, both)), (Numbers{1, 21, 10, 30}));
  Plan(exec, csr).multiply(exec, x, y, {.beta = 1});
  EXPECT_EQ(elements_of(wrap_dense(exec, y)), (Numbers{42, 60}));
  const auto two = Kokkos::subview(columns, std::pair(0, 2));
  EXPECT_THROW(wrap_coo(exec, 2, 2, x, two, two), ShapeError);

  const Matrix dense = convert(exec, csr, {.encoding = Encoding::dense, .column_major = true});
  EXPECT_EQ(elements_of(wrap_dense(exec, dense_view<double, Memory>(dense))),
            (Numbers{1, 2, 0, 3}));
}

TYPED_TEST(SparseViews, CrsMatricesGoBothWaysWithoutACopy) {
  using Crs =
      KokkosSparse::CrsMatrix<float, int, typename TypeParam::device_type, void, std::size_t>;
  const Reference reference{2, 3, {{0, 2, 5}, {1, 0, 6}}};
  const Matrix csr = csr_of(this->exec, reference, f32, i32, i64);
  const auto crs = to_crs_matrix<Crs>(csr);
  EXPECT_EQ(std::tuple(crs.numRows(), crs.numCols(), crs.nnz()), std::tuple(2, 3, 2U));
  const Matrix back = from_crs_matrix(this->exec, crs);
  EXPECT_EQ(back.descriptor(), csr.descriptor());
  for (int i = 0; i < 3; ++i) EXPECT_EQ(back.handle(i), csr.handle(i));

  const Matrix owner =
      from_crs_matrix(this->exec, Crs("crs", 2, 3, 2, this->template view_of<float>({5, 6}),
                                      this->template view_of<std::size_t>({0, 1, 2}),
                                      this->template view_of<int>({2, 0})));
  EXPECT_EQ(entries_of(owner), reference.entries);
  EXPECT_EQ(from_crs_matrix(this->exec, Crs()).rows(), 0);

  const Matrix doubles = csr_of(this->exec, reference, f64, i32, i64);
  const Matrix coo = coo_of(this->exec, reference, f32);
  EXPECT_THROW(to_crs_matrix<Crs>(doubles), TypeError);
  EXPECT_THROW(to_crs_matrix<Crs>(coo), TypeError);
}

TYPED_TEST(SparseViews, AHistogramConvertsToEachEncoding) {
  const auto& exec = this->exec;
  const Histogram<std::int64_t, 2, typename TestFixture::Memory> counts(
      exec, "counts", {Axis::uniform(3, 0, 3), Axis::uniform(40, 0, 40)});
  counts.fill(exec, this->template view_of<double>({0.5, 2.5, 2.5, 9}),
              this->template view_of<double>({35.5, 1.5, 1.5, 1}));
  for (const Encoding encoding : encodings) {
    const Matrix matrix = convert(exec, counts.values(), encoding);
    EXPECT_EQ(matrix.descriptor().encoding(), encoding);
    EXPECT_EQ(entries_of(matrix), (List{{0, 35, 1}, {2, 1, 2}}));
  }
}

}  // namespace
}  // namespace facet::sparse::test
