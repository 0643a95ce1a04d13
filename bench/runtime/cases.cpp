#include <facet/histogram.hpp>
#include <facet/ops.hpp>
#ifdef FACET_HAS_SPARSE
#include <facet/ops/sparse.hpp>
#endif

#include "exec/events.hpp"
#include "loops.hpp"
#include "support/bench.hpp"

#include <Kokkos_Core.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace facet::bench {
namespace {

/// One job on the same data, through the context and typed. Neither waits.
struct Pair {
  std::string operation;
  std::vector<Value> inputs;
  Job typed;
  std::any attribute{};
};

template <class Exec>
class Suite {
 public:
  Suite(const Exec& exec, std::int64_t length, std::vector<Case>& cases)
      : exec_(exec), length_(length), cases_(cases) {}

  void add_all() {
    add_small("add f32", [*this](auto n) { return pair<Add, float>(n, "add", 2); });
    add_small("add f64 and a literal", [*this](auto n) { return with_literal(n); });
    add_small("sqrt f64", [*this](auto n) { return pair<Sqrt, double>(n, "sqrt", 1); });
    add_small("sum f64", [*this](auto n) { return reduction<double>(n, "sum"); });

    add_loop<Add, std::int8_t>("add", 2);
    add_loop<Add, std::int32_t>("add", 2);
    add_loop<Add, float>("add", 2);
    add_loop<Add, double>("add", 2);
    add_large("add f64 and a literal", [*this](auto n) { return with_literal(n); });
    add_large("add f64 and a row", [*this](auto n) { return with_row(n); });
    add_large("add f64 with gaps", [*this](auto n) { return with_gaps(n); });
    add_loop<Divide, double>("divide", 2);
    add_loop<Less, float>("less", 2);
    add_loop<Sqrt, float>("sqrt", 1);
    add_loop<Log, float>("log", 1);
    add_loop<Sin, double>("sin", 1);
    add_large("where f32", [*this](auto n) { return choice(n); });
    add_large("cast f32 to f64",
              [*this](auto n) { return pair<Widen, float>(n, "cast", 1, ElementType::f64); });
    add_large("sum f32", [*this](auto n) { return reduction<float>(n, "sum"); });
    add_large("mean f64", [*this](auto n) { return reduction<double>(n, "mean"); });
    add_large("max f32", [*this](auto n) { return reduction<float>(n, "max"); });
    add_histograms();
    add_sparse();
  }

 private:
  using Make = std::function<Pair(std::int64_t)>;

  /// Makes the call `count` times.
  Job through_context(const Pair& job, int count) const {
    const CallOptions options{.instance = exec_, .attribute = job.attribute};
    return [context = context_, job, options, count] {
      for (int i = 0; i < count; ++i) context->call(job.operation, job.inputs, options);
    };
  }

  /// The host's time for a call on 16 elements. On a GPU, the typed one also has its two events.
  void add_small(const std::string& name, const Make& make) {
    constexpr int calls = 100;
    const auto typed = [exec = Instance(exec_), make] {
      return Job([exec, job = make(16)] {
        for (int i = 0; i < calls; ++i) {
          const auto event = detail::record_start(exec);
          job.typed();
          if (event) detail::record_end(*event);
        }
      });
    };
    cases_.push_back(
        {"one call",
         name,
         {.added = 1e-6},
         {{"Facet", Role::facet, [*this, make] { return through_context(make(16), calls); }},
          {"typed", Role::floor, typed}},
         calls,
         [exec = exec_] { exec.fence(); }});
  }

  void add_large(const std::string& name, const Make& make) {
    const std::int64_t size = length_;
    const auto awaited = [exec = exec_](const Job& job) {
      return Job([exec, job] {
        job();
        exec.fence();
      });
    };
    cases_.push_back(
        {"large arrays",
         name,
         {.floor = name.starts_with("add") ? 1.15 : 1.05},
         {{"Facet", Role::facet, [=, *this] { return awaited(through_context(make(size), 1)); }},
          {"typed", Role::floor, [=] { return awaited(make(size).typed); }}}});
  }

  template <class Formula, class T>
  void add_loop(const std::string& operation, std::size_t inputs) {
    add_large(operation + " " + std::string(name(element_type_of<T>)),
              [=, *this](auto n) { return pair<Formula, T>(n, operation, inputs); });
  }

  /// `size` results from inputs that are `spread` times as long.
  template <class Formula, class T>
  Pair pair(std::int64_t size, const std::string& operation, std::size_t inputs,
            const std::any& attribute = {}, int spread = 1) const {
    std::vector<Value> arrays;
    const T* data[3]{};
    for (std::size_t i = 0; i < inputs; ++i) {
      const auto view = drawn<T>(exec_, size * spread, static_cast<int>(i));
      arrays.emplace_back(Array(exec_, view));
      data[i] = view.data();
    }
    using Kernel = Loop<Formula, T>;
    // In memory like the pool's, which has large pages where the system gives them.
    const Array out = Array::allocate(exec_, element_type_of<typename Kernel::Result>, {size});
    const Kernel loop{static_cast<typename Kernel::Result*>(out.data()), data[0], data[1], data[2]};
    const auto typed = [exec = exec_, size, loop, arrays, out] {
      Kokkos::parallel_for("plain", all_of(exec, size), loop);
    };
    return {operation, arrays, typed, attribute};
  }

  Pair with_literal(std::int64_t size) const {
    Pair job = pair<AddLiteral, double>(size, "add", 1);
    job.inputs.emplace_back(2);
    return job;
  }

  Pair with_row(std::int64_t size) const {
    Pair job = pair<AddRow, double>(size, "add", 2);
    job.inputs = {job.inputs[0].array().reshaped({size / row_length, row_length}),
                  job.inputs[1].array().slice(0, 0, row_length)};
    return job;
  }

  Pair with_gaps(std::int64_t size) const {
    Pair job = pair<AddEveryOther, double>(size / 2, "add", 2, {}, 2);
    for (Value& input : job.inputs) input = input.array().slice(0, 0, size, 2);
    return job;
  }

  /// The conditions take the start of the third input's memory.
  Pair choice(std::int64_t size) const {
    Pair job = pair<Where, float>(size, "where", 3);
    const Array condition(job.inputs[2].array().buffer(), ElementType::boolean, {size});
    context_->call("less", {job.inputs[0], 50}, {.outputs = {condition}}).event.wait();
    job.inputs = {condition, job.inputs[0], job.inputs[1]};
    return job;
  }

  template <class T>
  Pair reduction(std::int64_t size, const std::string& operation) const {
    const auto x = drawn<T>(exec_, size, 0);
    const Kokkos::View<T, Exec> result("result");
    const auto typed = operation == "max" ? plain_max<Exec, T> : plain_sum<Exec, T>;
    return {operation, {Array(exec_, x)}, [=, exec = exec_] { typed(exec, x, result); }};
  }

  void add_histograms() {
    const Exec exec = exec_;
    const Axis axis = Axis::uniform(256, 0, 100);
    const auto counted = [=](std::int64_t size) -> Pair {
      const auto x = drawn<float>(exec, size, 0);
      return {
          "histogram", {Array(exec, x)}, [=] { (void)histogram(exec, x, axis); }, Binning{{axis}}};
    };
    add_large("histogram f32", counted);
    add_large("histogram2d f64 weighted", [=](std::int64_t size) -> Pair {
      const auto x = drawn<double>(exec, size / 4, 0);
      const auto y = drawn<double>(exec, size / 4, 1);
      const auto w = drawn<double>(exec, size / 4, 2);
      const Axis coarse = axis.coarsened(8);
      return {"histogram2d",
              {Array(exec, x), Array(exec, y), Array(exec, w)},
              [=] { (void)histogram2d(exec, x, y, coarse, coarse, w); },
              Binning{{coarse}}};
    });
    add_large("bincount i32", [=](std::int64_t size) -> Pair {
      const auto k = drawn<int>(exec, size, 0);
      return {"bincount", {Array(exec, k)}, [=] { (void)bincount(exec, k); }};
    });
    add_large("digitize f32", [=](std::int64_t size) -> Pair {
      const auto x = drawn<float>(exec, size, 0);
      const std::vector<double> edges = axis.edges();
      return {"digitize", {Array(exec, x), Array::from_values(exec, edges)}, [=] {
                (void)digitize(exec, x, edges);
              }};
    });
  }

  void add_sparse() {
#ifdef FACET_HAS_SPARSE
    const Exec exec = exec_;
    const auto band = [=](std::int64_t rows) {
      const Kokkos::View<int*, Exec> pointers("pointers", rows + 1);
      const Kokkos::View<int*, Exec> columns("columns", 7 * rows);
      fill_band(exec, pointers, columns);
      return sparse::wrap_csr(exec, rows, rows, drawn<double>(exec, 7 * rows, 0), columns,
                              pointers);
    };
    add_large("spmv f64", [=](std::int64_t size) -> Pair {
      const sparse::Matrix matrix = band(size / 8);
      const auto x = drawn<double>(exec, size / 8, 1);
      const auto y = drawn<double>(exec, size / 8, 2);
      return {"spmv", {value_of(matrix), Array(exec, x)}, [=] { multiply(exec, matrix, x, y); }};
    });
    add_large("coo from CSR f64", [=](std::int64_t size) -> Pair {
      const sparse::Matrix matrix = band(size / 32);
      return {
          "coo", {value_of(matrix)}, [=] { (void)convert(exec, matrix, sparse::Encoding::coo); }};
    });
#endif
  }

  Exec exec_;
  std::int64_t length_;
  std::vector<Case>& cases_;
  std::shared_ptr<Context> context_ = std::make_shared<Context>();
};

}  // namespace

void add_runtime_cases(const Setting& setting, std::vector<Case>& cases) {
  std::visit([&](const auto& space) { Suite(space, setting.length(24, 28), cases).add_all(); },
             setting.exec);
}

}  // namespace facet::bench
