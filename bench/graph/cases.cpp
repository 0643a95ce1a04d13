#include <facet/core/message.hpp>
#include <facet/graph.hpp>
#include <facet/histogram.hpp>

#include "exec/events.hpp"
#include "runtime/loops.hpp"
#include "support/bench.hpp"

#include <Kokkos_Core.hpp>
#include <memory>
#include <string>
#include <vector>

// Each formula is both the text of an expression and the body of a lambda. It is filtered by
// z > 50 and weighted by w where it is binned.

namespace facet::bench {

#define FACET_EXPRESSION(Name, count, expression)                   \
  struct Name {                                                     \
    static constexpr int operations = count;                        \
    static constexpr const char* text = #expression;                \
    template <class T>                                              \
    KOKKOS_FORCEINLINE_FUNCTION T operator()(T x, T y, T z) const { \
      using Kokkos::abs, Kokkos::sqrt;                              \
      return expression;                                            \
    }                                                               \
  }

FACET_EXPRESSION(Linear, 3, x * 2 + y - z);
FACET_EXPRESSION(Speed, 6, sqrt(x* x + y * y + z * z));
FACET_EXPRESSION(Energy, 14, (sqrt(1 + x * x + y * y + z * z) - 1) * abs(x - y) / (z + x + 9));
FACET_EXPRESSION(Rational, 30,
                 (((x * 3 - 7) * x + 11) * y - (z - 4) * (z + 5) * 6) / (((y + 2) * y + 13) * 17) +
                     sqrt(abs((x - y) * (y - z)) + 1) * (x + 8) / (z * z + 19) - x / 3);

#undef FACET_EXPRESSION

template <class Formula, class T>
struct ByHand {
  const T *x, *y, *z, *w;
  T* out;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { out[i] = Formula{}(x[i], y[i], z[i]); }
  KOKKOS_FUNCTION void operator()(std::int64_t i, double& sum) const {
    sum += Formula{}(x[i], y[i], z[i]);
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, Sink<double, 1>& sink) const {
    if (z[i] > 50) sink.add({Formula{}(x[i], y[i], z[i])}, w[i]);
  }
};

namespace {

enum class Ending : std::uint8_t { array, sum, histogram };

template <class Exec>
class Suite {
 public:
  Suite(const Exec& exec, std::int64_t length, std::vector<Case>& cases)
      : exec_(exec), length_(length), cases_(cases) {}

  void add_all() {
    add_formulas<float>();
    add_formulas<double>();
    add_start<Speed>();
    add_start<Rational>();
  }

 private:
  using Kept = Histogram<double, 1, typename Exec::memory_space>;
  static constexpr bool on_host = detail::runs_on_host<Exec>;

  template <class T>
  void add_formulas() {
    for (const Ending ending : {Ending::array, Ending::sum, Ending::histogram}) {
      add<Linear, T>(ending);
      add<Speed, T>(ending);
      add<Energy, T>(ending);
      add<Rational, T>(ending);
    }
  }

  template <class T>
  [[nodiscard]] std::vector<Value> inputs(std::int64_t length) const {
    std::vector<Value>& kept = *inputs_;
    if (kept.empty() || kept[0].array().size() != length ||
        kept[0].array().type() != element_type_of<T>) {
      kept.clear();
      for (int seed = 0; seed < 4; ++seed)
        kept.emplace_back(Array(exec_, drawn<T>(exec_, length, seed)));
    }
    return kept;
  }

  [[nodiscard]] Kept histogram() const { return {exec_, "kept", {Axis::uniform(256, -100, 200)}}; }

  /// It does not wait.
  [[nodiscard]] Job fused(const char* text, Ending ending, const std::vector<Value>& arrays) const {
    Graph graph;
    for (const char* name : {"x", "y", "z", "w"}) graph.input(name);
    const Node value = graph.parse(text);
    if (ending == Ending::histogram) {
      graph.fill({exec_, histogram()}, {value, graph.parse("w")}, graph.parse("z > 50"));
    } else {
      graph.output("out", ending == Ending::sum ? graph.apply("sum", {value}) : value);
    }
    struct Runner {
      Runner(const Graph& source, const Exec& exec)
          : executor(context, source, {.instance = exec}) {}

      Context context;
      Executor executor;
    };
    return
        [runner = std::make_shared<Runner>(graph, exec_), arrays] { runner->executor.run(arrays); };
  }

  template <class Formula, class T>
  [[nodiscard]] Job by_hand(Ending ending, const std::vector<Value>& arrays) const {
    const auto data = [&](int i) { return static_cast<const T*>(arrays[i].array().data()); };
    const std::int64_t size = arrays[0].array().size();
    const Array out =
        Array::allocate(exec_, element_type_of<T>, {ending == Ending::array ? size : 0});
    const ByHand<Formula, T> body{data(0), data(1), data(2), data(3), static_cast<T*>(out.data())};
    const Kokkos::View<double, Exec> sum("sum");
    return [=, exec = exec_, kept = histogram(), alive = std::pair(out, arrays)] {
      if (ending == Ending::array) Kokkos::parallel_for(all_of(exec, size), body);
      if (ending == Ending::sum) Kokkos::parallel_reduce(all_of(exec, size), body, sum);
      if (ending == Ending::histogram) kept.fill(exec, size, body);
    };
  }

  template <class Formula, class T>
  void add(Ending ending) {
    const auto awaited = [exec = exec_](const Job& job) -> Job {
      return [exec, job] {
        job();
        exec.fence();
      };
    };
    const auto move = [=, *this] {
      std::vector<Bytes> bytes;
      for (const Value& input : inputs<T>(length_)) {
        bytes.emplace_back(static_cast<std::byte*>(input.array().data()), length_ * sizeof(T));
      }
      bytes.resize(ending == Ending::histogram ? 4 : 3);
      return move_bytes(exec_, bytes, ending == Ending::array ? length_ * sizeof(T) : 0);
    };
    const char* const endings[] = {"array", "sum", "histogram"};
    cases_.push_back(
        {.table = "expressions",
         .name = detail::message(name(element_type_of<T>), " ", endings[static_cast<int>(ending)],
                                 " of ", Formula::operations, " operations"),
         .target = on_host ? Target{.speedup = 2, .floor = 1.25, .lambda = 1.5}
                           : Target{.speedup = 3, .lambda = 2},
         .contenders =
             {{"Facet", Role::facet,
               [=, *this] { return awaited(fused(Formula::text, ending, inputs<T>(length_))); }},
              {"lambda", Role::lambda,
               [=, *this] { return awaited(by_hand<Formula, T>(ending, inputs<T>(length_))); }},
              {"move", Role::floor, move}},
         .detail = detail::message(length_, " ", Formula::text)});
  }

  /// The host's time for a run on 16 elements. On a GPU, the lambda also has its two events.
  template <class Formula>
  void add_start() {
    constexpr int calls = 100;
    const auto repeated = [exec = Instance(exec_)](const Job& job, bool timed) -> Job {
      return [=] {
        for (int i = 0; i < calls; ++i) {
          const auto event = timed ? detail::record_start(exec) : nullptr;
          job();
          if (event) detail::record_end(*event);
        }
      };
    };
    cases_.push_back(
        {"one run",
         detail::message("f64 array of ", Formula::operations, " operations"),
         {.added = 3e-6},
         {{"Facet", Role::facet,
           [=, *this] {
             return repeated(fused(Formula::text, Ending::array, inputs<double>(16)), false);
           }},
          {"lambda", Role::floor,
           [=, *this] {
             return repeated(by_hand<Formula, double>(Ending::array, inputs<double>(16)), true);
           }}},
         calls,
         [exec = exec_] { exec.fence(); }});
  }

  Exec exec_;
  std::int64_t length_;
  std::vector<Case>& cases_;
  std::shared_ptr<std::vector<Value>> inputs_ = std::make_shared<std::vector<Value>>();
};

}  // namespace

void add_graph_cases(const Setting& setting, std::vector<Case>& cases) {
  std::visit([&](const auto& space) { Suite(space, setting.length(25, 27), cases).add_all(); },
             setting.exec);
}

}  // namespace facet::bench
