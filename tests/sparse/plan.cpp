#include <cmath>

#include "reference.hpp"
#include "sparse/plan/balance.hpp"
#include "sparse/plan/policy.hpp"

namespace facet::sparse::test {
namespace {

class Plans : public OnEverySpace {
 protected:
  Form check(const Reference& matrix, ElementType type, const PlanOptions& options) {
    Plan plan(instance, coo_of(instance, matrix, type), options);
    SCOPED_TRACE(to_string(plan.report()));
    check_products(instance, matrix, type, options.operation,
                   [&](const Matrix& x, const Matrix& y, Factors factors) {
                     plan.multiply(instance, x, y, factors);
                   });
    return plan.report().form;
  }

  [[nodiscard]] Numbers times(Plan& plan, const Numbers& x, int64_t rows, ElementType type) const {
    const Matrix y(instance, Descriptor::dense(rows, 1, type));
    plan.multiply(instance, dense_of(instance, Descriptor::dense(std::ssize(x), 1, type), x), y);
    return elements_of(y);
  }
};
INSTANTIATE_TEST_SUITE_P(, Plans, every_space(), space_name);

TEST_P(Plans, MatchTheReferenceInEachFormAndType) {
  for (const Form form : forms) {
    for (const ElementType type : value_types) {
      for (const Operation operation : {Operation::plain, Operation::transposed}) {
        EXPECT_EQ(check(uneven(201, 1500, type), type, {.operation = operation, .form = form}),
                  form);
      }
    }
    for (const Reference& matrix :
         {Reference{0, 0, {}}, Reference{0, 3, {}}, Reference{3, 0, {}}, Reference{40, 40, {}},
          scattered(1, 1, 2, f32), scattered(45, 200'000, 900, f32), pruned(33, 65, 1, f32)}) {
      check(matrix, f32, {.form = form});
    }
  }
}

TEST_P(Plans, TakeSlicesWhoseColumnsAreConsecutive) {
  for (const ElementType type : value_types) {
    check(banded(1003, {-40, -1, 0, 1, 40}, type), type, {.form = Form::short_offsets});
  }
}

TEST_P(Plans, ReachTheLastShortOffsetAndNoFurther) {
  const Reference matrix{4, 70'000, {{0, 0, 1}, {1, 65'534, 2}, {2, 65'535, 3}, {3, 65'536, 4}}};
  check(matrix, f64, {.form = Form::short_offsets});
}

TEST_P(Plans, TakeMoreVectorsThanOnePassDoes) {
  constexpr int64_t size = 70;
  constexpr int64_t vectors = 19;
  const Reference matrix = banded(size, {-9, -1, 0, 1, 9}, f64);
  const Numbers x = random_numbers(size * vectors, f64);
  Numbers expected(x.size());
  for (const auto& [row, column, value] : matrix.entries) {
    for (int64_t v = 0; v < vectors; ++v)
      expected[row * vectors + v] += value * x[column * vectors + v];
  }
  Plan plan(instance, csr_of(instance, matrix), {.form = Form::short_offsets});
  const Matrix y(instance, Descriptor::dense(size, vectors, f64));
  plan.multiply(instance, dense_of(instance, y.descriptor(), x), y);
  EXPECT_EQ(elements_of(y), expected);
}

// The policy keeps most of these layouts for matrices too large to test.
TEST_P(Plans, BalanceInEveryLayout) {
  const int lanes = detail::slice_lanes(facet::detail::limits_of(instance));
  Reference every_length{140, 300, {}};
  for (const Entry& entry : pruned(140, 300, 1, f64).entries) {
    if (entry.column % 2 == 0 && entry.column < 2 * entry.row)
      every_length.entries.push_back(entry);
  }
  for (const Reference& matrix : {every_length, uneven(201, 1500, f64), scattered(3, 2, 4, f64)}) {
    const detail::Entries entries =
        detail::canonical(instance, detail::list_entries(instance, coo_of(instance, matrix)), f64);
    const auto pointers =
        detail::ElementBuffer::allocate(instance, "pointers", i64, matrix.rows + 1);
    detail::find_pointers(instance, entries, pointers.elements);
    for (const detail::Balancing& choices :
         {detail::Balancing{.lanes = lanes, .usual_segment = 1, .longest_segment = 1, .window = 1},
          {.lanes = lanes, .usual_segment = 2, .longest_segment = 3, .window = 7, .panels = 3},
          {.lanes = lanes,
           .usual_segment = 8,
           .longest_segment = 16,
           .window = 1000,
           .reorder_columns = true,
           .shares_per_thread = 4,
           .high_occupancy = detail::allows_high_occupancy(facet::detail::limits_of(instance))}}) {
      const detail::Multiplier multiplier = detail::balanced_multiplier(
          instance, detail::balance(instance, entries,
                                    static_cast<const int64_t*>(pointers.buffer.data()), choices));
      check_products(instance, matrix, f64, Operation::plain,
                     [&](const Matrix& x, const Matrix& y, Factors factors) {
                       multiplier(instance, {detail::vectors_of(instance, x, false),
                                             detail::vectors_of(instance, y, true), factors.alpha,
                                             factors.beta, false});
                     });
    }
  }
}

TEST_P(Plans, GiveTheSameBitsWhicheverSliceOfARowEndsLast) {
  Reference matrix = pruned(3, 40'000, 0.9, f64);
  for (Entry& entry : matrix.entries) entry.value /= static_cast<double>(entry.column + 1);
  Plan plan(instance, csr_of(instance, matrix), {.form = Form::balanced});
  const Numbers x = random_numbers(matrix.columns, f64);
  const Numbers first = times(plan, x, matrix.rows, f64);
  for (int again = 0; again < 20; ++again) ASSERT_EQ(times(plan, x, matrix.rows, f64), first);
}

TEST_P(Plans, AddNothingForAbsentEntriesEvenAgainstInfinity) {
  for (const ElementType type : {f16, f32, f64}) {
    Reference matrix = pruned(70, 200, 0.3, type);
    matrix.entries[900].value = infinity;
    matrix.entries.push_back({3, 200, 0});  // A stored zero is no absent entry.
    matrix.columns = 201;
    Numbers x = random_numbers(201, type);
    x[0] = x[200] = infinity;
    x[77] = nan;
    std::vector<double> expected(70);
    for (const auto& [row, column, value] : matrix.entries) {
      expected[row] += value.real() * x[column].real();
    }
    ASSERT_GT(std::ranges::count_if(expected, [](double y) { return std::isfinite(y); }), 10);
    for (const Form form : forms) {
      Plan plan(instance, csr_of(instance, matrix, type), {.form = form});
      std::vector<double> y;
      for (const Number element : times(plan, x, 70, vector_type(type)))
        y.push_back(element.real());
      EXPECT_THAT(y, testing::Pointwise(testing::NanSensitiveDoubleEq(), expected)) << name(form);
    }
  }
}

TEST_P(Plans, KeepTheirOwnCopyUnlessTheyUseTheMatrixAsGiven) {
  for (const Form form : forms) {
    const Matrix matrix = csr_of(instance, {1, 1, {{0, 0, 2}}});
    Plan plan(instance, matrix, {.form = form});
    set_element(matrix, 0, 0, 3);
    EXPECT_EQ(times(plan, {1}, 1, f64), Numbers{form == Form::as_given ? 3.0 : 2.0});
  }
}

TEST_P(Plans, ChooseByTheMatrix) {
  // A GPU balances all matrices with fewer than four entries for each of its threads.
  const facet::detail::DeviceLimits device = facet::detail::limits_of(instance);
  const int64_t scale = 1 + 4 * device.concurrency / 90'000;
  const auto choice = [&](const Reference& matrix) {
    Plan plan(instance, csr_of(instance, matrix, f32));
    const Numbers x = random_numbers(matrix.columns, f32);
    EXPECT_EQ(times(plan, x, matrix.rows, f32), product_of(matrix, x)) << to_string(plan.report());
    return plan.report().form;
  };
  EXPECT_EQ(choice(banded(25'000 * scale, {-70'000, -9, -1, 0, 1, 9, 70'000}, f32)),
            Form::short_offsets);
  EXPECT_EQ(choice(uneven(3001, 20'000 * scale, f32)), Form::balanced);
  EXPECT_EQ(choice(scattered(30'000 * scale, 9'000'000, 100'000 * scale, f32)), Form::balanced);
  EXPECT_EQ(choice(scattered(300, 300, 900, f32)), Form::csr);
  // Packed is the fastest only where a kernel takes several of its elements at once.
  const Form nearly_full = choice(pruned(2000, 300 * scale, 0.5, f32));
  EXPECT_EQ(nearly_full == Form::packed,
            detail::packed_lanes(instance, f32) > 1 && (!device.host || device.concurrency <= 32));
}

TEST_P(Plans, ReorderPopularColumnsAndCutScatteredOnesIntoPanels) {
  // With c128, x is large enough for the first on any device, and for the second on most GPUs.
  for (const auto& [columns, entries] : {std::pair(1 << 18, 1'300'000), {1'600'000, 1'700'000}}) {
    const bool popular = columns == 1 << 18;
    Reference matrix = scattered(100'000, popular ? 5000 : columns, entries, c128);
    matrix.columns = columns;
    const Numbers x = random_numbers(columns, c128);
    Plan plan(instance, coo_of(instance, matrix, c128), {.form = Form::balanced});
    EXPECT_EQ(times(plan, x, matrix.rows, c128), product_of(matrix, x));
  }
}

TEST_P(Plans, RefuseWhatTheyCannotDo) {
  const Matrix wide = coo_of(instance, {1, int64_t{1} << 50, {}}, f64, i64);
  EXPECT_THROW(Plan(instance, wide, {.form = Form::balanced}), LimitError);
  EXPECT_THROW(Plan(instance, wide, {.operation = Operation::transposed}), OutOfMemoryError);
  EXPECT_THROW(Plan(instance, wide, {.vectors = 0}), ValueError);
  Plan plan(instance, dense_of(instance, Descriptor::dense(1, 2, i32), {2, 3}));
  EXPECT_EQ(times(plan, {1, 10}, 1, f64), Numbers{32});
  EXPECT_THROW((void)times(plan, {1}, 1, f64), ShapeError);
  if (GetParam() > 0) {
    const Matrix x(Kokkos::DefaultExecutionSpace(), Descriptor::dense(2, 1, f64));
    const Matrix y(x.location(), Descriptor::dense(1, 1, f64));
    EXPECT_THROW(plan.multiply(x.location().instance, x, y), UnreachableError);
  }
}

}  // namespace
}  // namespace facet::sparse::test
