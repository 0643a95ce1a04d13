#include <algorithm>

#include "reference.hpp"

namespace facet::sparse::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

/// What Kokkos Tools see during a call.
struct Trace {
  std::vector<std::string> kernels;
  std::vector<std::string> allocations;
  std::vector<std::string> fences;
  int64_t bytes = 0;
  int64_t peak = 0;
};

/// A back end keeps memory of its own for scans and launches, which outlives a call.
bool belongs_to_kokkos(std::string_view label) { return label.starts_with("Kokkos::"); }

Trace trace_of(const std::function<void()>& call) {
  static Trace trace;
  trace = {};
  const auto kernel = [](const char* label, std::uint32_t, std::uint64_t*) {
    trace.kernels.emplace_back(label);
  };
  tools::set_begin_parallel_for_callback(kernel);
  tools::set_begin_parallel_scan_callback(kernel);
  tools::set_begin_fence_callback([](const char* label, std::uint32_t, std::uint64_t*) {
    if (std::string_view(label).starts_with("facet::")) trace.fences.emplace_back(label);
  });
  tools::set_allocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t size) {
        if (belongs_to_kokkos(label)) return;
        trace.allocations.emplace_back(label);
        trace.peak = std::max(trace.peak, trace.bytes += static_cast<int64_t>(size));
      });
  tools::set_deallocate_data_callback(
      [](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t size) {
        if (!belongs_to_kokkos(label)) trace.bytes -= static_cast<int64_t>(size);
      });
  call();
  tools::set_callbacks({});
  return trace;
}

class Tools : public OnEverySpace {};
INSTANTIATE_TEST_SUITE_P(, Tools, every_space(), space_name);

TEST_P(Tools, ConversionsAndPlansLabelAllTheyMake) {
  const Matrix coo = coo_of(instance, uneven(50, 400, f64));
  const Trace trace = trace_of([&] {
    for (const Encoding encoding : encodings) {
      const Plan plan(instance, convert(instance, coo, encoding), {.form = Form::balanced});
    }
  });
  EXPECT_THAT(trace.kernels, testing::AllOf(testing::SizeIs(testing::Gt(9U)),
                                            testing::Each(testing::StartsWith("facet::"))));
  EXPECT_THAT(trace.allocations, testing::Each(testing::StartsWith("facet::")));
  EXPECT_EQ(trace.bytes, 0);
}

TEST_P(Tools, PlannedProductsNeitherAllocateNorFence) {
  const Matrix coo = coo_of(instance, uneven(50, 400, f64));
  const Matrix x(instance, Descriptor::dense(400, 1, f64));
  const Matrix y(instance, Descriptor::dense(50, 1, f64));
  for (const Form form : forms) {
    Plan plan(instance, coo, {.form = form});
    const Trace trace = trace_of([&] { plan.multiply(instance, x, y); });
    EXPECT_THAT(trace.kernels, testing::Contains(testing::StartsWith("facet::sparse::multiply")));
    EXPECT_THAT(trace.allocations, testing::IsEmpty());
    EXPECT_THAT(trace.fences, testing::IsEmpty());
  }
}

TEST_P(Tools, ASmallBalancedProductIsOneKernel) {
  Plan plan(instance, coo_of(instance, uneven(50, 9000, f64)), {.form = Form::balanced});
  const Matrix x(instance, Descriptor::dense(9000, 1, f64));
  const Matrix y(instance, Descriptor::dense(50, 1, f64));
  EXPECT_THAT(trace_of([&] { plan.multiply(instance, x, y); }).kernels, testing::SizeIs(1));
}

TEST_P(Tools, AProductOnCsrIsOneKernelOfFacet) {
  for (const ElementType type : {f32, f64, c64, c128}) {
    const Matrix csr = csr_of(instance, pruned(9, 9, 0.5, type), type);
    for (const int64_t vectors : {1, 3}) {
      const Matrix x(instance, Descriptor::dense(9, vectors, type));
      const Matrix y(instance, x.descriptor());
      const Trace trace = trace_of([&] { multiply(instance, csr, x, y); });
      EXPECT_THAT(trace.kernels, testing::ElementsAre("facet::sparse::multiply_csr"));
      EXPECT_THAT(trace.allocations, testing::IsEmpty());
    }
  }
}

TEST_P(Tools, MemoryGrowsWithEntriesAndRowsAlone) {
  const Matrix coo = coo_of(instance, scattered(10'000'000, 10'000'000, 1'000'000, f64), f64, i64);
  const Trace trace = trace_of([&] {
    const Matrix csr = convert(instance, coo, {.pointers = i64});
    EXPECT_EQ(convert(instance, csr, Encoding::coo).entries(), csr.entries());
  });
  EXPECT_LT(trace.peak, 150'000'000);
  const Trace refused =
      trace_of([&] { EXPECT_THROW(convert(instance, coo, Encoding::dense), OutOfMemoryError); });
  EXPECT_EQ(refused.peak, 0);
}

}  // namespace
}  // namespace facet::sparse::test
