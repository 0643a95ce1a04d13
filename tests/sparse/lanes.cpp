#include <vector>

#include "reference.hpp"
#include "sparse/plan/balanced_kernel.hpp"
#include "sparse/products/csr_kernels.hpp"

// The kernels for GPUs, run on the host with the lanes of each kind of GPU. One thread takes all
// lanes in turn, so a kernel that counted on a thread for each would fail.
namespace facet::sparse::test {
namespace {

class Lanes : public testing::TestWithParam<int> {
 protected:
  template <class Multiply>
  void check(Operation operation, const Multiply& multiply) const {
    check_products(host, matrix, f64, operation,
                   [&](const Matrix& x, const Matrix& y, Factors factors) {
                     multiply(detail::Product{detail::vectors_of(host, x, false),
                                              detail::vectors_of(host, y, true), factors.alpha,
                                              factors.beta, operation == Operation::transposed});
                   });
  }

  [[nodiscard]] detail::Entries entries() const {
    return detail::canonical(host, detail::list_entries(host, coo_of(host, matrix)), f64);
  }

  [[nodiscard]] std::vector<int64_t> pointers() const {
    std::vector<int64_t> starts(matrix.rows + 1);
    detail::find_pointers(host, entries(), {reinterpret_cast<std::byte*>(starts.data()), 8, i64});
    return starts;
  }

  const Host host;
  const int lanes = GetParam();
  const Reference matrix = uneven(201, 1500, f64);
};
INSTANTIATE_TEST_SUITE_P(, Lanes, testing::Values(16, 32, 64), testing::PrintToStringParamName());

TEST_P(Lanes, ShareTheRowsOfACsrMatrix) {
  const Matrix csr = csr_of(host, matrix);
  for (const Operation operation : {Operation::plain, Operation::transposed}) {
    check(operation, [&](const detail::Product& product) {
      if (product.transposed) detail::scale(host, product);
      detail::multiply_in_lanes(host, lanes, detail::Csr<double>(csr, product), product.transposed);
    });
  }
}

TEST_P(Lanes, TakeALongRowInFourSections) {
  const Reference wide = pruned(9, 3001, 0.5, f64);
  const Matrix csr = csr_of(host, wide);
  check_products(host, wide, f64, Operation::plain,
                 [&](const Matrix& x, const Matrix& y, Factors factors) {
                   const detail::Product product{detail::vectors_of(host, x, false),
                                                 detail::vectors_of(host, y, true), factors.alpha,
                                                 factors.beta, false};
                   const detail::Csr<double> rows(csr, product);
                   ASSERT_GE(rows.mean_row(), 16 * lanes);
                   detail::multiply_in_lanes(host, lanes, rows, false);
                 });
}

TEST_P(Lanes, TakeARowEachWithShortOffsets) {
  const detail::Segments rows = detail::whole_rows(host, matrix.rows, pointers().data());
  detail::SlicedEll slices = detail::count_steps(host, entries(), rows, lanes, true);
  detail::fill_slices(host, entries(), rows, slices);
  check(Operation::plain, [&](const detail::Product& product) {
    const detail::Operands<double> operands(product);
    const detail::SliceSums<double, std::uint16_t> sliced(slices, operands);
    for (int row = 0; row < matrix.rows; ++row) {
      for (int64_t vector = 0; vector < operands.vectors; ++vector) {
        operands.store(row, vector, sliced.sum_lane<4, 1>(row / lanes, row % lanes, vector)[0]);
      }
    }
  });
}

TEST_P(Lanes, FinishEveryRowOfTheBalancedForm) {
  for (const int segment : {2, 16}) {
    const detail::BalancedMatrix balanced = detail::balance(
        host, entries(), pointers().data(),
        {.lanes = lanes, .usual_segment = segment, .longest_segment = segment, .window = 70});
    const detail::WorkspaceLayout layout = balanced.workspace();
    std::vector<std::byte> workspace(layout.bytes);
    check(Operation::plain, [&](const detail::Product& product) {
      const detail::Operands<double> all(product);
      for (int64_t vector = 0; vector < all.vectors; ++vector) {
        const detail::MultiplyPanel<double> panel(balanced.panels[0], all.only(vector),
                                                  workspace.data(), layout);
        detail::multiply_in_lanes(host, panel, segment == 2);
      }
    });
  }
}

}  // namespace
}  // namespace facet::sparse::test
