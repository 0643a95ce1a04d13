#include <facet/core/message.hpp>
#include <facet/histogram.hpp>

#include "histogram/inputs.hpp"

#include <variant>

// peers.py reads the names of the cases, so the grid is written here alone.

namespace facet::bench {

using detail::message;

/// A caller's lambda over `Rank` arrays and their weights.
template <class T, int Rank>
struct AddPoint {
  Kokkos::Array<const T*, Rank> axes;
  const T* weights;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Sink<double, Rank>& sink) const {
    if constexpr (Rank == 1) sink.add({axes[0][i]}, weights[i]);
    if constexpr (Rank == 2) sink.add({axes[0][i], axes[1][i]}, weights[i]);
    if constexpr (Rank == 3) sink.add({axes[0][i], axes[1][i], axes[2][i]}, weights[i]);
  }
};

struct Nothing {
  KOKKOS_FUNCTION void operator()(int /*i*/) const {}
};

namespace {

constexpr std::array reals{ElementType::f32, ElementType::f64};
constexpr std::array shapes{Shape::flat, Shape::normal, Shape::sorted, Shape::spike};

/// A `Problem` before its arrays exist.
struct Recipe {
  ElementType type;
  std::int64_t size;
  std::int64_t bins;
  Shape shape = Shape::flat;
  bool uneven = false;
  bool weighted = false;
  int rank = 1;

  [[nodiscard]] std::string name() const {
    return message(facet::name(type), uneven ? " edges " : " uniform ", bins,
                   rank > 1 ? message("^", rank) : "", " ",
                   shape_names.at(static_cast<std::size_t>(shape)), weighted ? " weighted" : "");
  }
};

Job repeated(int calls, const Job& job, const Job& wait) {
  return [=] {
    for (int i = 0; i < calls; ++i) job();
    wait();
  };
}

template <class Exec>
class Suite {
  using Memory = typename Exec::memory_space;
  static constexpr bool host = detail::runs_on_host<Exec>;

 public:
  Suite(const Exec& exec, std::int64_t length)
      : exec_(exec), large_(length), inputs_(std::make_shared<Inputs>(exec)) {}

  void add(std::vector<Case>& cases) const {
    for (const ElementType type : reals) {
      add_one_axis(cases, type);
      add_several_axes<2>(cases, type, {32, 256});
      add_several_axes<3>(cases, type, {16, 64});
      add_functions(cases, type);
    }
    add_reproducible(cases);
    add_bincount(cases);
    add_small(cases);
  }

 private:
  [[nodiscard]] Problem make(const Recipe& recipe) const {
    Problem problem{
        {}, {}, recipe.bins, recipe.uneven ? uneven_edges(recipe.bins) : std::vector<double>{}};
    for (int d = 0; d < recipe.rank; ++d)
      problem.axes.push_back(inputs_->get(recipe.type, recipe.size, recipe.shape, d));
    if (recipe.weighted)
      problem.weights.push_back(inputs_->get(recipe.type, recipe.size, Shape::flat, 9));
    return problem;
  }

  /// A contender that `job(suite, problem)` prepares.
  template <class Prepare>
  [[nodiscard]] Contender contender(std::string name, Role role, const Recipe& recipe,
                                    Prepare job) const {
    return {std::move(name), role,
            [=, suite = *this] { return std::invoke(job, suite, suite.make(recipe)); }};
  }

  static std::vector<Axis> axes_of(const Problem& problem) {
    return {problem.axes.size(), problem.edges.empty() ? Axis::uniform(problem.bins, 0, 1)
                                                       : Axis::from_edges(problem.edges)};
  }

  [[nodiscard]] Job waited(const Job& job, int calls = 1) const {
    return repeated(calls, job, [exec = exec_] { exec.fence(); });
  }

  template <class Sum>
  [[nodiscard]] Job fill_views(const Problem& problem) const {
    const Histogram<Sum, dynamic_rank, Memory> kept(exec_, "kept", axes_of(problem));
    std::vector<Column<Memory>> columns;
    for (const auto* arrays : {&problem.axes, &problem.weights}) {
      for (const Input& array : *arrays)
        columns.emplace_back(array.data.get(), array.type, array.size);
    }
    return [=, exec = exec_] { kept.fill(exec, columns); };
  }

  [[nodiscard]] Job fill_plain(const Problem& problem) const {
    return problem.weights.empty() ? fill_views<std::int64_t>(problem)
                                   : fill_views<double>(problem);
  }

  template <int Rank>
  [[nodiscard]] Job fill_lambda(const Problem& problem) const {
    const Histogram<double, Rank, Memory> kept(exec_, "kept", axes_of(problem));
    return problem.with_type([&]<class T>(T) -> Job {
      AddPoint<T, Rank> body{{}, problem.weights[0].as<T>()};
      for (int d = 0; d < Rank; ++d) body.axes[d] = problem.axes[d].as<T>();
      return [=, exec = exec_] { kept.fill(exec, problem.axes[0].size, body); };
    });
  }

  [[nodiscard]] Job kept(const Problem& problem) const { return waited(fill_plain(problem)); }

  template <int Rank>
  [[nodiscard]] Job lambda(const Problem& problem) const {
    return waited(fill_lambda<Rank>(problem));
  }

  [[nodiscard]] Job reproducible(const Problem& problem) const {
    return waited(fill_views<Reproducible>(problem));
  }

  [[nodiscard]] Job one_call(const Problem& problem) const {
    return problem.with_type([&]<class T>(T) {
      return waited([=, exec = exec_, axis = axes_of(problem)[0]] {
        const auto samples = problem.axes[0].view<T, Exec>();
        if (problem.weights.empty()) {
          (void)histogram(exec, samples, axis);
        } else {
          (void)histogram(exec, samples, axis, problem.weights[0].view<T, Exec>());
        }
      });
    });
  }

  [[nodiscard]] Job read(const Problem& problem) const {
    std::vector<Bytes> bytes;
    bytes.reserve(problem.axes.size() + problem.weights.size());
    for (const Input& array : problem.axes) bytes.push_back(array.bytes());
    for (const Input& array : problem.weights) bytes.push_back(array.bytes());
    return move_bytes(exec_, bytes);
  }

  void add_peers(Case& job, const Recipe& recipe) const {
    const auto add = [&](const char* name, auto prepare) {
      job.contenders.push_back(contender(name, Role::peer, recipe, prepare));
    };
    job.contenders.push_back(contender("read", Role::floor, recipe, &Suite::read));
#ifdef FACET_BENCH_BOOST
    if constexpr (host) {
      add("Boost", [](const Suite& suite, const Problem& problem) {
        return boost_histogram(problem, suite.exec_.concurrency());
      });
    }
#endif
    if (recipe.rank > 1) return;
    if constexpr (std::same_as<Exec, Kokkos::DefaultHostExecutionSpace>) {
      add("ScatterView", [](const Suite& suite, const Problem& problem) {
        return scatter_view(suite.exec_, problem);
      });
    }
#ifdef FACET_BENCH_CUB
    if (!host && !recipe.weighted) {
      add("CUB", [](const Suite& suite, const Problem& problem) {
        return cub_histogram(suite.exec_, problem);
      });
    }
#endif
  }

  static Target target_of(const Recipe& recipe) {
    if (host && recipe.uneven && recipe.shape == Shape::flat) return {10};
    return host || recipe.bins <= 4096 ? Target{2, 1.25} : Target{1};
  }

  void add_one_axis(std::vector<Case>& cases, ElementType type) const {
    for (const bool weighted : {false, true}) {
      for (const bool uneven : {false, true}) {
        for (const std::int64_t bins : {16, 256, 4096, 10'000, 1'000'000}) {
          for (const Shape shape : shapes) {
            const Recipe recipe{type, large_, bins, shape, uneven, weighted};
            Case& job = cases.emplace_back(
                Case{"one axis",
                     recipe.name(),
                     target_of(recipe),
                     {contender("Facet", Role::facet, recipe, &Suite::kept),
                      contender("one call", Role::shown, recipe, &Suite::one_call)}});
            add_peers(job, recipe);
          }
        }
      }
    }
  }

  template <int Rank>
  void add_several_axes(std::vector<Case>& cases, ElementType type,
                        std::initializer_list<std::int64_t> all_bins) const {
    for (const std::int64_t bins : all_bins) {
      for (const Shape shape : {Shape::flat, Shape::normal}) {
        const Recipe recipe{type, host ? large_ : large_ / 4, bins, shape, false, true, Rank};
        for (const bool views : {true, false}) {
          Case& job =
              cases.emplace_back(Case{"several axes",
                                      recipe.name() + (views ? " views" : " lambda"),
                                      {2, 1.25},
                                      {contender("Facet", Role::facet, recipe,
                                                 views ? &Suite::kept : &Suite::lambda<Rank>)}});
          add_peers(job, recipe);
        }
      }
    }
  }

  void add_reproducible(std::vector<Case>& cases) const {
    for (const std::int64_t bins : {16, 256, 4096, 1'000'000}) {
      for (const Shape shape : {Shape::flat, Shape::normal, Shape::spike}) {
        const Recipe recipe{ElementType::f64, large_, bins, shape, false, true};
        cases.push_back({"reproducible",
                         recipe.name(),
                         {.floor = 3},
                         {contender("Facet", Role::facet, recipe, &Suite::reproducible),
                          contender("plain sums", Role::floor, recipe, &Suite::kept)}});
      }
    }
  }

  [[nodiscard]] Job automatic_range(const Problem& problem) const {
    const Input& samples = problem.axes[0];
    const Column<Memory> column(samples.data.get(), samples.type, samples.size);
    return [=, exec = exec_] { (void)choose_axis(exec, column, 256); };
  }

  [[nodiscard]] Job indices(const Problem& problem) const {
    return problem.with_type([&]<class T>(T) -> Job {
      return [=, exec = exec_] {
        (void)digitize(exec, problem.axes[0].view<T, Exec>(), problem.edges);
      };
    });
  }

  [[nodiscard]] Job indices_into(const Problem& problem) const {
    const Kokkos::View<std::int64_t*, Memory> output(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "indices"), problem.axes[0].size);
    return problem.with_type([&]<class T>(T) -> Job {
      return [=, exec = exec_] {
        digitize_into(exec, output, problem.axes[0].view<T, Exec>(), problem.edges);
      };
    });
  }

  [[nodiscard]] Job read_and_write(const Problem& problem) const {
    return move_bytes(exec_, {problem.axes[0].bytes()},
                      problem.axes[0].size * sizeof(std::int64_t));
  }

  void add_functions(std::vector<Case>& cases, ElementType type) const {
    Recipe recipe{type, large_, 1};
    cases.push_back({"functions",
                     message(name(type), " range"),
                     {2, 1.25},
                     {contender("Facet", Role::facet, recipe, &Suite::automatic_range),
                      contender("move", Role::floor, recipe, &Suite::read)}});
    recipe.uneven = true;
    for (const std::int64_t bins : {16, 256, 10'000}) {
      recipe.bins = bins;
      cases.push_back(
          {"functions",
           message(name(type), " digitize ", bins),
           {2, 1.25},
           // NumPy allocates its result, whereas CuPy and torch take theirs from a pool.
           {contender("Facet", Role::facet, recipe, host ? &Suite::indices : &Suite::indices_into),
            contender(host ? "into" : "allocating", Role::shown, recipe,
                      host ? &Suite::indices_into : &Suite::indices),
            contender("move", Role::floor, recipe, &Suite::read_and_write)}});
    }
  }

  void add_bincount(std::vector<Case>& cases) const {
    for (const int length : {256, 10'000, 1'000'000}) {
      for (const Shape shape : {Shape::flat, Shape::spike}) {
        const auto values = [=, inputs = inputs_, size = large_] {
          return inputs->get(ElementType::i32, size, shape, 0, length);
        };
        const auto count = [=, exec = exec_]() -> Job {
          return [exec, array = values()] {
            (void)bincount(exec, array.template view<std::int32_t, Exec>());
          };
        };
        cases.push_back(
            {"functions",
             message("i32 bincount ", length, " ", shape_names.at(static_cast<std::size_t>(shape))),
             {2, 1.25},
             {{"Facet", Role::facet, count}, {"move", Role::floor, [=, exec = exec_] {
                                                return move_bytes(exec, {values().bytes()});
                                              }}}});
      }
    }
  }

  void add_small(std::vector<Case>& cases) const {
    constexpr int calls = 200;
    for (const std::string_view form : {"counts", "views", "lambda"}) {
      const Recipe recipe{ElementType::f64, 1000, 100, Shape::flat, false, form != "counts"};
      const auto fill = [=](const Suite& suite, const Problem& problem) {
        return suite.waited(
            form == "lambda" ? suite.fill_lambda<1>(problem) : suite.fill_plain(problem), calls);
      };
      Case& job = cases.emplace_back(Case{"1000 samples",
                                          message(recipe.name(), " ", form),
                                          host ? Target{1} : Target{.floor = 2},
                                          {contender("Facet", Role::facet, recipe, fill)},
                                          calls});
      const auto launch = [exec = exec_] {
        Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(exec, 0, 1), Nothing{});
      };
      if (!host)
        job.contenders.push_back(
            {"empty kernel", Role::floor, [job = waited(launch, calls)] { return job; }});
#ifdef FACET_BENCH_BOOST
      const auto serial = [=](const Suite& suite, const Problem& problem) {
        return suite.waited(boost_histogram(problem, 1), calls);
      };
      if (host) job.contenders.push_back(contender("serial Boost", Role::peer, recipe, serial));
#endif
    }
  }

  Exec exec_;
  std::int64_t large_;
  std::shared_ptr<Inputs> inputs_;
};

}  // namespace

void add_histogram_cases(const Setting& setting, std::vector<Case>& cases) {
  std::visit([&](const auto& space) { Suite(space, setting.length(25, 28)).add(cases); },
             setting.exec);
}

}  // namespace facet::bench
