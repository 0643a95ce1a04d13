#include <facet/core/message.hpp>

#include "sparse/problem.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>

namespace facet::bench {
namespace {

using detail::message;
using sparse::Encoding;
using sparse::Form;
using sparse::Matrix;
using std::int64_t;
using enum ElementType;

struct Recipe {
  std::string name;
  ElementType type;
  std::function<Matrix(const Instance&)> make;
  int64_t vectors = 1;

  [[nodiscard]] std::string title() const {
    return message(facet::name(type), " ", name,
                   vectors > 1 ? message(", ", vectors, " vectors") : "");
  }
};

/// Makes the jobs of the products, and keeps the latest matrix for the next contender.
class Products {
 public:
  explicit Products(Instance exec) : exec_(std::move(exec)) {}

  /// A GPU's products are too short to wait for each.
  [[nodiscard]] int calls() const { return detail::is_host(exec_) ? 1 : 5; }

  const SparseProblem& problem(const Recipe& recipe) {
    if (title_ == recipe.title()) return *problem_;
    problem_.reset();
    const Matrix csr = convert(exec_, recipe.make(exec_), {.values = recipe.type});
    problem_ = {exec_, csr, vectors(exec_, csr.columns(), recipe.vectors, recipe.type),
                vectors(exec_, csr.rows(), recipe.vectors, recipe.type)};
    title_ = recipe.title();
    multiply(exec_, csr, problem_->x, problem_->y);
    expected_ = take_result();
    return *problem_;
  }

  /// The fastest of the settings. Each must give the right y.
  Job fastest(const Settings& settings) {
    Job best;
    auto least = std::chrono::steady_clock::duration::max();
    for (const Job& product : settings) {
      const Job job = [product, exec = exec_, calls = calls()] {
        for (int i = 0; i < calls; ++i) product();
        detail::fence(exec, "wait");
      };
      for (int attempt = 0; attempt < 3; ++attempt) {
        const auto start = std::chrono::steady_clock::now();
        job();
        const auto time = std::chrono::steady_clock::now() - start;
        if (time < least) std::tie(least, best) = std::pair(time, job);
      }
      check_result();
    }
    return best;
  }

  Job planned(const Recipe& recipe, const Matrix& matrix, std::optional<Form> form) {
    const SparseProblem given = problem(recipe);
    const auto plan = std::make_shared<sparse::Plan>(
        exec_, matrix, sparse::PlanOptions{.vectors = recipe.vectors, .form = form});
    if (!form)
      std::cerr << "The plan for " << title_ << " is " << to_string(plan->report()) << '\n';
    bytes_ = plan->report().bytes;
    return fastest({[=] { plan->multiply(given.exec, given.x, given.y); }});
  }

  /// Reads as many bytes as the latest plan holds and x, and writes y.
  Job move(const Recipe& recipe) {
    const SparseProblem& given = problem(recipe);
    const auto size = static_cast<int64_t>(bytes_ + given.x.descriptor().size());
    const Matrix data = pruned(exec_, size / 4, 1, 1);
    const Job job =
        move_bytes(exec_, {{static_cast<std::byte*>(data.handle()), data.buffer().size()}},
                   given.y.descriptor().size());
    return [data, job, calls = calls()] {
      for (int i = 0; i < calls; ++i) job();
    };
  }

 private:
  /// Leaves other numbers in y.
  std::vector<double> take_result() {
    const Matrix& y = problem_->y;
    const Matrix wide = convert(exec_, y, {.encoding = Encoding::dense, .values = f64});
    copy_bytes(y.buffer(), vectors(exec_, y.rows(), y.columns(), y.descriptor().type()).buffer());
    const auto elements = wide.map<const double>();
    return {elements.begin(), elements.end()};
  }

  void check_result() {
    // Nothing cancels, so the error of a sum is relative. That of f16 values is the largest.
    const auto is_close = [](double got, double wanted) {
      return std::abs(got - wanted) <= 1e-3 * wanted + 1e-6;
    };
    if (!std::ranges::equal(take_result(), expected_, is_close)) {
      throw std::runtime_error("a wrong product for " + title_);
    }
  }

  Instance exec_;
  std::string title_;
  std::optional<SparseProblem> problem_;
  std::vector<double> expected_;
  std::size_t bytes_ = 0;
};

class Suite {
 public:
  Suite(const Setting& setting, std::vector<Case>& cases)
      : host_(detail::is_host(setting.exec)),
        large_(detail::concurrency(setting.exec) >= 8),
        shrink_(setting.shrink),
        products_(std::make_shared<Products>(setting.exec)),
        cases_(cases) {}

  void add_planned() {
    for (const ElementType type : {f32, f64}) {
      for (const int points : {7, 27}) add("stencils", cube(type, points), 1);
      add("graphs", graph(type), 1);
    }
    for (const double density : {0.1, 0.3, 0.5})
      add("pruned", weights(f32, density), host_ ? 2 : 1.5);
    add("pruned", layer(f32, 0.3), host_ ? 2 : 1.5);
    add("pruned", layer(f64, 0.5), host_ ? 2 : 1.5);

    constexpr double no_slower = 1 / 1.05;
    for (const Recipe& recipe :
         {random(f64, shrunk(large_ ? 4'000'000 : 1'000'000, 1), 16), random(f64, 20'000, 50),
          random(f32, 300'000, 6), layer(f32, 0.02), layer(f32, 0.07), cube(f64, 7, 30),
          cube(f64, 7, 60), band(f64, shrunk(700'000, 1), 40), bordered(f64, 100'000),
          graph(f64, 14), graph(f32, 15), graph(f64, 17), graph(f32, 19), times(8, cube(f64, 27)),
          times(4, graph(f64, 17))}) {
      add("others", recipe, no_slower);
    }
  }

  /// Products on the matrix as it is given.
  void add_unplanned() {
    for (const Recipe& recipe :
         {cube(f32, 27), cube(f64, 7), graph(f32), layer(f32, 0.3), times(8, cube(f64, 27)),
          times(3, layer(f32, 0.07)), times(16, layer(f32, 0.07))}) {
      const auto as = [&](const char* name, Role role, sparse::Format format) {
        return Contender{name, role, [=, products = products_] {
                           const SparseProblem& given = products->problem(recipe);
                           return products->planned(
                               recipe, convert(given.exec, given.matrix, format), Form::as_given);
                         }};
      };
      cases_.push_back({"as given",
                        recipe.title(),
                        {},
                        {as("CSR", Role::facet, {}),
                         as("i64 indices", Role::shown, {.indices = i64, .pointers = i64}),
                         as("COO", Role::shown, {.encoding = Encoding::coo}),
                         peer("Kokkos Kernels", Role::peer, recipe, kokkos_kernels)},
                        products_->calls()});
      if (recipe.type == f32) {  // A matrix of f16 takes vectors of f32.
        cases_.back().contenders.push_back(as("f16 values", Role::shown, {.values = f16}));
      }
    }
  }

 private:
  /// A length that the matrix's size grows with, to that power.
  [[nodiscard]] int64_t shrunk(int64_t length, double power) const {
    return std::llround(static_cast<double>(length) / std::exp2(shrink_ / power));
  }

  [[nodiscard]] Recipe cube(ElementType type, int points, int64_t side = 0) const {
    if (side == 0) side = shrunk(points == 7 ? (large_ ? 270 : 150) : (large_ ? 150 : 90), 3);
    return {message(points, "-point ", side, "^3"), type,
            [=](const Instance& exec) { return stencil(exec, side, points); }};
  }

  [[nodiscard]] Recipe graph(ElementType type, int scale = 0) const {
    if (scale == 0) scale = (large_ ? 22 : 20) - shrink_;
    return {message("R-MAT 2^", scale), type,
            [=](const Instance& exec) { return power_law_graph(exec, scale); }};
  }

  static Recipe pruned_to(ElementType type, int64_t rows, int64_t columns, double density) {
    return {message(rows, " x ", columns, " at ", density), type,
            [=](const Instance& exec) { return pruned(exec, rows, columns, density); }};
  }

  [[nodiscard]] Recipe weights(ElementType type, double density) const {
    const int64_t size = shrunk(!host_ ? 32'768 : large_ ? 24'000 : 12'000, 2);
    return pruned_to(type, size, size, density);
  }

  /// The shape of a language model's feed-forward layer.
  [[nodiscard]] Recipe layer(ElementType type, double density) const {
    return pruned_to(type, shrunk(4096, 1), 11'008, density);
  }

  static Recipe random(ElementType type, int64_t size, int64_t per_row) {
    return {message("random ", size, ", ", per_row, " a row"), type,
            [=](const Instance& exec) { return scattered(exec, size, size * per_row); }};
  }

  static Recipe band(ElementType type, int64_t size, int64_t per_row) {
    return {message("ragged band ", size, ", ", per_row, " a row"), type,
            [=](const Instance& exec) { return ragged_band(exec, size, size * per_row); }};
  }

  static Recipe bordered(ElementType type, int64_t size) {
    return {message("arrow ", size), type, [=](const Instance& exec) { return arrow(exec, size); }};
  }

  static Recipe times(int64_t vectors, Recipe recipe) {
    recipe.vectors = vectors;
    return recipe;
  }

  [[nodiscard]] Contender peer(const char* name, Role role, const Recipe& recipe,
                               Settings (*settings)(const SparseProblem&)) const {
    return {name, role, [=, products = products_] {
              return products->fastest(settings(products->problem(recipe)));
            }};
  }

  void add(const std::string& table, const Recipe& recipe, double speedup) {
    const auto planned = [&](std::optional<Form> form) {
      return [=, products = products_] {
        return products->planned(recipe, products->problem(recipe).matrix, form);
      };
    };
    std::vector<Contender> contenders{
        {"Facet", Role::facet, planned(std::nullopt)},
        {"move", Role::floor, [=, products = products_] { return products->move(recipe); }}};
    contenders.push_back(peer("Kokkos Kernels", Role::peer, recipe, kokkos_kernels));
    if (recipe.vectors == 1) {
      // Where the target speaks of Kokkos Kernels alone, the vendor's library is only shown.
      [[maybe_unused]] const Role vendor =
          table == "others" || (host_ && table == "pruned") ? Role::shown : Role::peer;
#ifdef FACET_BENCH_MKL
      if (host_) contenders.push_back(peer("MKL", vendor, recipe, mkl));
#endif
#ifdef FACET_BENCH_CUSPARSE
      if (!host_) contenders.push_back(peer("cuSPARSE", vendor, recipe, cusparse));
#endif
    }
    cases_.push_back({table, recipe.title(), {speedup}, contenders, products_->calls()});
  }

  bool host_;
  bool large_;
  int shrink_;
  std::shared_ptr<Products> products_;
  std::vector<Case>& cases_;
};

}  // namespace

void add_sparse_cases(const Setting& setting, std::vector<Case>& cases) {
  Suite suite(setting, cases);
  suite.add_planned();
  suite.add_unplanned();
  add_set_up(setting, cases);
}

}  // namespace facet::bench
