#include <facet/core/message.hpp>
#include <facet/graph.hpp>
#include <facet/histogram.hpp>

#include "histogram/inputs.hpp"
#include "runtime/loops.hpp"

#include <memory>
#include <string>
#include <vector>

// One histogram through every interface, on awkward sizes, types, layouts and data. The samples
// are an expression of two uniform numbers, which peers.py evaluates too.

namespace facet::bench {

template <class T, class Sum>
struct AddSample {
  const T *samples, *weights;
  std::int64_t stride;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Sink<Sum, 1>& sink) const {
    if constexpr (std::integral<Sum>) {
      sink.add({samples[i * stride]});
    } else {
      sink.add({samples[i * stride]}, weights[i]);
    }
  }
};

namespace {

using detail::message;
using enum ElementType;

struct Data {
  const char* name;
  const char* expression;
  double lower = 0, upper = 1;  ///< The axis is logarithmic unless it starts at 0.
};

constexpr Data flat{"flat", "u"};
constexpr Data narrow{"narrow", "0.5 + 0.02 * (u + v - 1)"};
constexpr Data spike{"spike", "where(v < 0.9, 0.3141592, u)"};
constexpr Data outside{"95% outside", "20 * u - 10"};
constexpr Data missing{"90% NaN", "where(v < 0.9, nan, u)"};
constexpr Data tail{"heavy tail, log axis", "0.001 / (1.000001 - u)", 0.001, 1000};
constexpr Data whole{"whole numbers", "250 * u", 0, 250};
constexpr Data on_edges{"on the edges", "floor(250 * u)", 0, 250};

struct Sketch {
  std::int64_t size;
  ElementType type = f32;
  Data data = flat;
  std::int64_t bins = 200;
  bool weighted = false;
  int stride = 1, offset = 0;

  [[nodiscard]] Axis axis() const {
    return (data.lower > 0 ? Axis::log : Axis::uniform)(bins, data.lower, data.upper, {});
  }
};

template <class Exec>
class Suite {
  using Memory = typename Exec::memory_space;
  static constexpr bool host = detail::runs_on_host<Exec>;

 public:
  Suite(const Exec& exec, std::vector<Case>& cases) : exec_(exec), cases_(cases) {}

  void add_all(int shrink) {
    for (const std::int64_t size :
         {101, 10'007, 1'000'003, 10'000'019, 100'000'007, 1'000'000'007}) {
      if (size <= 1'000'000'007 >> shrink) add("sizes", {size});
    }
    const std::int64_t size = (host ? 40'000'003 : 250'000'013) >> shrink;
    for (const ElementType type : {u8, i32, i64}) add("inputs", {size, type, whole});
    for (const ElementType type : {f16, f64}) add("inputs", {size, type});
    add("inputs", {size, f32, on_edges, 250});
    add("inputs", {.size = size, .stride = 3});
    add("inputs", {.size = size, .offset = 1});
    for (const Data& data : {tail, outside, missing, spike}) {
      add("inputs", {size, f32, data});
      add("inputs", {size, f64, data, 200, true});
    }
    for (const std::int64_t bins : {3001, 30'011, 100'003, 1'000'003, 10'000'019}) {
      for (const Data& data : {flat, narrow, spike}) add("bins", {size, f32, data, bins});
      add("bins", {size, f32, flat, bins, true});
    }
  }

 private:
  /// The arrays of the latest case.
  struct Shared {
    Context context;
    std::string name;
    std::vector<Value> columns;
  };

  [[nodiscard]] Array generate(const char* expression, ElementType type, std::int64_t size,
                               int seed) const {
    Graph graph;
    graph.input("u");
    graph.input("v");
    graph.output("x", graph.parse(expression));
    Executor executor(shared_->context, graph, {.instance = exec_});
    const Array all = Array::allocate(exec_, type, {size});
    for (std::int64_t first = 0; first < size; first += 1 << 24, seed += 2) {
      const std::int64_t count = std::min<std::int64_t>(size - first, 1 << 24);
      const auto uniforms = [&](int k) {
        return Array(exec_, drawn<double>(exec_, count, seed + k, 1));
      };
      shared_->context.call("cast", executor.run({uniforms(0), uniforms(1)}).values(),
                            {.instance = exec_, .outputs = {all.slice(0, first, first + count)}});
    }
    all.wait();
    return all;
  }

  [[nodiscard]] std::vector<Value> columns(const std::string& name, const Sketch& sketch) const {
    if (shared_->name == name) return shared_->columns;
    shared_->columns.clear();
    shared_->context.release_memory();
    const std::int64_t span = sketch.size * sketch.stride + sketch.offset;
    const Array samples = generate(sketch.data.expression, sketch.type, span, 0);
    shared_->columns.emplace_back(samples.slice(0, sketch.offset, span, sketch.stride));
    if (sketch.weighted)
      shared_->columns.emplace_back(generate("u", sketch.type, sketch.size, 1000));
    shared_->name = name;
    return shared_->columns;
  }

  template <class Sum>
  [[nodiscard]] Job through(std::string_view interface, const Sketch& sketch,
                            const std::vector<Value>& arrays) const {
    const Histogram<Sum, 1, Memory> kept(exec_, "kept", {sketch.axis()});
    const Exec exec = exec_;
    if (interface == "Facet") {
      std::vector<Column<Memory>> raw;
      raw.reserve(arrays.size());
      for (const Value& one : arrays)
        raw.emplace_back(one.array().data(), sketch.type, sketch.size, one.array().strides()[0]);
      return [=] { kept.fill(exec, raw); };
    }
    if (interface == "Context") {
      const CallOptions options{.instance = exec, .outputs = {AnyHistogram(exec, kept)}};
      return [=, shared = shared_] { shared->context.call("fill", arrays, options); };
    }
    if (interface == "graph") {
      Graph graph;
      std::vector<Graph::Operand> inputs{graph.input("x")};
      if (sketch.weighted) inputs.emplace_back(graph.input("w"));
      graph.fill({exec, kept}, inputs);
      const auto executor =
          std::make_shared<Executor>(shared_->context, graph, ExecutorOptions{.instance = exec});
      return [=] { executor->run(arrays); };
    }
    const auto typed = [&]<class T>(T) -> Job {
      const auto x = arrays.front().array().template view<const T*>(exec);
      const auto w = arrays.back().array().template view<const T*>(exec);
      if (interface == "lambda") {
        return [=] {
          kept.fill(exec, sketch.size, AddSample<T, Sum>{x.data(), w.data(), sketch.stride});
        };
      }
      return [=, axis = sketch.axis()] {
        sketch.weighted ? (void)histogram(exec, x, axis, w) : (void)histogram(exec, x, axis);
      };
    };
    return sketch.type == f32 ? typed(0.0F) : typed(0.0);
  }

  /// For the peers in C++, which take contiguous floats on [0, 1] or between edges.
  [[nodiscard]] static Problem problem_of(const Sketch& sketch, const std::vector<Value>& arrays) {
    const auto input = [&](const Value& value) {
      return Input{
          {std::make_shared<Value>(value), value.array().data()}, sketch.type, sketch.size};
    };
    Problem problem{{input(arrays[0])}, {}, sketch.bins, {}};
    if (sketch.weighted) problem.weights.push_back(input(arrays[1]));
    if (sketch.data.lower > 0) problem.edges = sketch.axis().edges();
    return problem;
  }

  void add(const char* table, const Sketch& sketch) {
    const std::string title =
        message(sketch.size, " ", name(sketch.type), " ", sketch.data.name, ", ", sketch.bins,
                " bins", sketch.weighted ? ", weighted" : "", sketch.stride > 1 ? ", strided" : "",
                sketch.offset > 0 ? ", unaligned" : "");
    const bool is_large = sketch.size >= (host ? 1 << 22 : 1 << 24);
    Case job{
        .table = message("survey of ", table),
        .name = title,
        .target = is_large ? Target{2, host ? 1.15 : 1.10} : Target{1},
        .contenders = {},
        .detail = message(sketch.size, ";", name(sketch.type), ";", sketch.data.expression, ";",
                          sketch.bins, ";", sketch.data.lower, ";", sketch.data.upper, ";",
                          sketch.weighted ? 1 : 0, ";", sketch.stride, ";", sketch.offset)};
    const auto enter = [&](const char* name, Role role, const auto& prepare) {
      job.contenders.push_back({name, role, [=, *this]() -> Job {
                                  const std::vector<Value> arrays = columns(title, sketch);
                                  return [arrays, exec = exec_, work = prepare(*this, arrays)] {
                                    work();
                                    exec.fence();
                                  };
                                }});
    };
    const bool is_real = sketch.type == f32 || sketch.type == f64;
    for (const char* interface : {"Facet", "Context", "graph", "one call", "lambda"}) {
      if (!is_real && job.contenders.size() == 3) break;
      enter(interface, job.contenders.empty() ? Role::facet : Role::shown,
            [=](const Suite& suite, const auto& arrays) {
              return sketch.weighted
                         ? suite.template through<double>(interface, sketch, arrays)
                         : suite.template through<std::int64_t>(interface, sketch, arrays);
            });
    }
    enter("read", Role::floor, [=](const Suite& suite, const std::vector<Value>& arrays) {
      std::vector<Bytes> bytes;
      for (const Value& one : arrays) {
        const auto* start = static_cast<const std::byte*>(one.array().data()) -
                            sketch.offset * size_of(sketch.type);
        bytes.emplace_back(start, one.array().buffer().size());
      }
      return move_bytes(suite.exec_, bytes);
    });
    if (is_real && sketch.stride == 1 && (sketch.data.upper == 1 || sketch.data.lower > 0)) {
#ifdef FACET_BENCH_BOOST
      const auto boost = [=](const Suite& suite, const std::vector<Value>& arrays) {
        return boost_histogram(problem_of(sketch, arrays),
                               sketch.size > 20'000 ? suite.exec_.concurrency() : 1);
      };
      if (host) enter("Boost", Role::peer, boost);
#endif
#ifdef FACET_BENCH_CUB
      const auto cub = [=](const Suite& suite, const std::vector<Value>& arrays) {
        return cub_histogram(suite.exec_, problem_of(sketch, arrays));
      };
      // Its workspace is a copy of the bins for each block.
      if (!host && !sketch.weighted && sketch.bins < 2'000'000) enter("CUB", Role::peer, cub);
#endif
    }
    cases_.push_back(std::move(job));
  }

  Exec exec_;
  std::vector<Case>& cases_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace

void add_survey_cases(const Setting& setting, std::vector<Case>& cases) {
  std::visit([&](const auto& space) { Suite(space, cases).add_all(setting.shrink); }, setting.exec);
}

}  // namespace facet::bench
