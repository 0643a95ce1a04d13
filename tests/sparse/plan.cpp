#include <cmath>

#include "../../src/sparse/policy.hpp"
#include "reference.hpp"

namespace facet::sparse::test {
namespace {

constexpr std::array forms{Form::csr, Form::packed, Form::short_offsets, Form::balanced,
                           Form::as_given};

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
  // A GPU leaves smaller matrices as they are.
  const int64_t scale = facet::detail::is_host(instance) ? 1 : 12;
  const auto choice = [&](const Reference& matrix) {
    Plan plan(instance, csr_of(instance, matrix, f32));
    const Numbers x = random_numbers(matrix.columns, f32);
    Numbers expected(matrix.rows);
    for (const auto& [row, column, value] : matrix.entries) expected[row] += value * x[column];
    EXPECT_EQ(times(plan, x, matrix.rows, f32), expected) << to_string(plan.report());
    return plan.report().form;
  };
  EXPECT_EQ(choice(banded(25'000 * scale, {-70'000, -9, -1, 0, 1, 9, 70'000}, f32)),
            Form::short_offsets);
  EXPECT_EQ(choice(uneven(3001, 20'000 * scale, f32)), Form::balanced);
  EXPECT_EQ(choice(scattered(30'000 * scale, 9'000'000, 100'000 * scale, f32)), Form::csr);
  // On a host without vector instructions for it, packed is never the fastest.
  EXPECT_THAT(choice(pruned(2000, 300 * scale, 0.4, f32)),
              testing::AnyOf(Form::packed, scale == 1 ? Form::short_offsets : Form::packed));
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

TEST(Policy, WeighsTheDeviceAndTheMatrix) {
  const auto form = [](const detail::Survey& survey) { return detail::choose_form(survey).form; };
  detail::Survey weights{.on_host = false,
                         .concurrency = 270'336,
                         .fast_packed = true,
                         .values = f32,
                         .rows = 32'768,
                         .columns = 32'768,
                         .entries = 107'000'000,
                         .longest_row = 3500};
  EXPECT_EQ(form(weights), Form::packed);
  detail::Survey graph = weights;
  graph.entries = 230'000;
  EXPECT_EQ(form(graph), Form::balanced) << "it is small, but one row would hold up the rest";
  weights.fast_packed = false;
  EXPECT_EQ(form(weights), Form::csr) << "too few rows for a thread each";
  weights.on_host = weights.fast_packed = true;
  weights.concurrency = 16;
  EXPECT_EQ(form(weights), Form::short_offsets);
  weights.slots = 2 * weights.entries;
  EXPECT_EQ(form(weights), Form::csr) << "half of the slots would be idle";
  weights.entries *= 4;
  EXPECT_EQ(form(weights), Form::packed);
  weights.vectors = 16;
  EXPECT_EQ(form(weights), Form::csr);
}

}  // namespace
}  // namespace facet::sparse::test
