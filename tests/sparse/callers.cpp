#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <limits>
#include <thread>
#include <variant>
#include <vector>

#include "reference.hpp"
#include "sparse/plan/balance.hpp"
#include "support/openmp.hpp"

// Calls from several threads, from inside OpenMP regions, and with floating-point traps.
namespace facet::sparse::test {
namespace {

using Multiply = std::function<void(const Instance&, const Matrix& x, const Matrix& y)>;

Instance sibling_of(const Instance& instance) {
  return std::visit(
      [](const auto& exec) {
        return Instance(Kokkos::Experimental::partition_space(exec, std::vector{1})[0]);
      },
      instance);
}

/// Repeated products with an x of its own, each into another y, with no wait between them.
class Caller {
 public:
  Caller(const Instance& instance, const Reference& matrix, const Numbers& x)
      : instance_(instance),
        x_(dense_of(instance, Descriptor::dense(matrix.columns, 1, f64), x)),
        expected_(product_of(matrix, x)) {
    for (int i = 0; i < 30; ++i) ys_.emplace_back(instance, Descriptor::dense(matrix.rows, 1, f64));
  }

  void run(const Multiply& multiply) const {
    for (const Matrix& y : ys_) multiply(instance_, x_, y);
  }

  [[nodiscard]] int64_t wrong_products() const {
    return std::ranges::count_if(ys_, [&](const Matrix& y) { return elements_of(y) != expected_; });
  }

 private:
  Instance instance_;
  Matrix x_;
  Numbers expected_;
  std::vector<Matrix> ys_;
};

class Callers : public OnEverySpace {
 protected:
  /// Two threads on the matrix's instance, on that and another, and on two others.
  void check_two_threads(const Multiply& multiply) const {
    const Instance other = sibling_of(instance);
    for (const auto& [left, right] :
         {std::pair(instance, instance), {instance, other}, {other, sibling_of(instance)}}) {
      const Caller first(left, matrix, one_x);
      const Caller second(right, matrix, other_x);
      std::atomic<int> ready = 0;
      const auto run = [&](const Caller& caller) {
        for (++ready; ready < 2;) std::this_thread::yield();
        caller.run(multiply);
      };
      std::thread thread(run, std::cref(second));
      run(first);
      thread.join();
      EXPECT_EQ(first.wrong_products() + second.wrong_products(), 0);
    }
  }

  /// Its rows take several slices of the balanced form.
  const Reference matrix = pruned(3, 9000, 0.9, f64);
  const Numbers one_x = random_numbers(matrix.columns, f64);
  const Numbers other_x = Numbers(matrix.columns, 7);
};
INSTANTIATE_TEST_SUITE_P(, Callers, every_space(), space_name);

TEST_P(Callers, ShareAPlanOfEachForm) {
  for (const Form form : forms) {
    SCOPED_TRACE(name(form));
    const Plan plan(instance, csr_of(instance, matrix), {.form = form});
    check_two_threads(
        [&](const Instance& on, const Matrix& x, const Matrix& y) { plan.multiply(on, x, y); });
  }
}

TEST_P(Callers, ShareAPlanThatReordersX) {
  const detail::Entries entries =
      detail::canonical(instance, detail::list_entries(instance, coo_of(instance, matrix)), f64);
  const auto pointers = detail::ElementBuffer::allocate(instance, "pointers", i64, matrix.rows + 1);
  detail::find_pointers(instance, entries, pointers.elements);
  const detail::Multiplier multiplier = detail::balanced_multiplier(
      instance,
      detail::balance(instance, entries, static_cast<const int64_t*>(pointers.buffer.data()),
                      {.lanes = detail::slice_lanes(facet::detail::limits_of(instance)),
                       .usual_segment = 16,
                       .longest_segment = 16,
                       .window = 8,
                       .reorder_columns = true}));
  check_two_threads([&](const Instance& on, const Matrix& x, const Matrix& y) {
    multiplier(on,
               {detail::vectors_of(on, x, false), detail::vectors_of(on, y, true), 1, 0, false});
  });
}

// The races above depend on timing. Here the second product is sure to start during the first.
TEST(Workspaces, AreAddedOnTheHostOnlyForProductsThatOverlap) {
  const Host host;
  const detail::Vectors none{nullptr, Descriptor::dense(0, 1, f64)};
  const detail::Product product{none, none, 1, 0, false};
  std::vector<std::byte*> given;
  detail::Multiplier multiplier;
  multiplier = detail::with_workspace(
      host, {.bytes = 64, .zero_bytes = 8},
      [&](const Instance& on, const detail::Product& same, std::byte* workspace) {
        EXPECT_EQ(std::count(workspace, workspace + 8, std::byte{0}), 8);
        given.push_back(workspace);
        if (given.size() == 3 || given.size() == 5)
          std::thread([&] { multiplier(on, same); }).join();
      });
  for (int call = 0; call < 4; ++call) multiplier(host, product);
  std::byte* const first = given.at(0);
  std::byte* const second = given.at(3);
  EXPECT_NE(first, second);
  EXPECT_THAT(given, testing::ElementsAre(first, first, first, second, first, second));
}

TEST_P(Callers, ShareAMatrixInEachEncoding) {
  for (const Encoding encoding : {Encoding::csr, Encoding::coo, Encoding::packed}) {
    SCOPED_TRACE(name(encoding));
    const Matrix shared = convert(instance, coo_of(instance, matrix), encoding);
    check_two_threads(
        [&](const Instance& on, const Matrix& x, const Matrix& y) { multiply(on, shared, x, y); });
  }
}

#ifdef _OPENMP
TEST_P(Callers, ShareAPlanAmongTheThreadsOfAnOpenMPRegion) {
  for (const Form form : forms) {
    const Plan plan(instance, csr_of(instance, matrix), {.form = form});
    const std::array callers{Caller(instance, matrix, one_x), Caller(instance, matrix, other_x)};
    const Multiply multiply = [&](const Instance& on, const Matrix& x, const Matrix& y) {
      plan.multiply(on, x, y);
    };
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; ++i) callers[i].run(multiply);
    EXPECT_EQ(callers[0].wrong_products() + callers[1].wrong_products(), 0) << name(form);
  }
}
#endif

TEST_P(Callers, ConvertPlanAndMultiplyInsideOpenMP) {
  const Reference large = scattered(300, 300, 40'000, f64);
  const Matrix coo = coo_of(instance, large);
  const Numbers numbers = random_numbers(300, f64);
  const Matrix x = dense_of(instance, Descriptor::dense(300, 1, f64), numbers);
  Reference transposed = large;
  for (Entry& entry : transposed.entries) std::swap(entry.row, entry.column);
  facet::test::call_inside_openmp([&] {
    for (const Encoding encoding : {Encoding::csr, Encoding::coo, Encoding::packed}) {
      const Matrix converted = convert(instance, convert(instance, coo, Encoding::dense), encoding);
      const Matrix y(instance, x.descriptor());
      multiply(instance, converted, x, y);
      EXPECT_EQ(elements_of(y), product_of(large, numbers)) << name(encoding);
      multiply(instance, converted, x, y, {.operation = Operation::transposed});
      EXPECT_EQ(elements_of(y), product_of(transposed, numbers)) << name(encoding);
    }
    for (const Form form : forms) {
      const Matrix y(instance, x.descriptor());
      Plan(instance, coo, {.form = form}).multiply(instance, x, y);
      EXPECT_EQ(elements_of(y), product_of(large, numbers)) << name(form);
    }
  });
}

#ifdef __GLIBC__

/// While it lives, all threads of the host trap on all but inexact results, if the processor can.
class Traps {
 public:
  Traps() { set(feenableexcept); }
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;
  ~Traps() { set(fedisableexcept); }

 private:
  static void set(int (*change)(int)) {
    const Host host;
    facet::detail::for_each_part(
        host, "traps", host.concurrency(),
        [=](int64_t) {
          std::feclearexcept(FE_ALL_EXCEPT);
          change(FE_ALL_EXCEPT & ~FE_INEXACT);
        },
        facet::detail::FloatMode::unchanged);
  }
};

TEST_P(Callers, MayTrapFloatingPointExceptions) {
  // Row 0 has infinity times 0, row 1 overflows, row 2 underflows, and the rest are ordinary.
  Reference wild{3000, 3000, {}};
  for (int64_t row = 0; row < wild.rows; ++row) {
    const double value = std::array{infinity, 1e30, 1e-30, 2.0}[std::min<int64_t>(row, 3)];
    wild.entries.push_back({row, row, value});
  }
  Numbers numbers(3000, 1);
  std::ranges::copy(std::array{0.0, 1e30, 1e-30}, numbers.begin());
  const Matrix coo = coo_of(instance, wild, f32);
  const Matrix x = dense_of(instance, Descriptor::dense(3000, 1, f32), numbers);
  const Matrix huge =
      coo_of(instance, {1, 2, {{0, 0, nan}, {0, 1, 1e308}, {0, 1, 1e308}, {0, 0, 1e300}}});
  const Factors beyond_f32{1e300, std::numeric_limits<double>::signaling_NaN()};
  const Matrix spoiled(instance, x.descriptor());
  std::vector<Matrix> results;
  const auto call_all = [&] {
    const auto fresh_y = [&] { return results.emplace_back(instance, x.descriptor()); };
    for (const Encoding encoding : {Encoding::csr, Encoding::coo, Encoding::packed}) {
      const Matrix converted = convert(instance, coo, encoding);
      multiply(instance, converted, x, fresh_y());
      multiply(instance, converted, x, spoiled,
               {beyond_f32.alpha, beyond_f32.beta, Operation::transposed});
    }
    for (const Form form : forms) {
      const Plan plan(instance, coo, {.form = form});
      plan.multiply(instance, x, fresh_y());
      plan.multiply(instance, x, spoiled, beyond_f32);
    }
    Plan(instance, coo).multiply(instance, x, fresh_y());
    EXPECT_EQ(convert(instance, convert(instance, huge, Encoding::dense), Encoding::csr).entries(),
              2);
    EXPECT_THROW(convert(instance, coo, {.values = f16}), ValueError);
  };
  call_all();  // A back end may compile each kernel at its first launch, and trap in its compiler.
  results.clear();
  {
    const Traps traps;
    call_all();
  }
  for (const Matrix& result : results) {
    const Numbers y = elements_of(result);
    EXPECT_TRUE(std::isnan(y[0].real()));
    EXPECT_EQ((Numbers{y[1], y[2], y[4]}), (Numbers{infinity, 0, 2}));
  }
}

#endif

}  // namespace
}  // namespace facet::sparse::test
