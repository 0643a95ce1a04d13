#include "feed.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "histogram/binning/summary.hpp"
#include "progress.hpp"

namespace facet::cli {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

/// The files, as the inputs of a graph.
class Reader {
 public:
  /// With no `shapes`, the files are read as flat arrays, in pieces. Otherwise they are read whole.
  Reader(std::span<io::NpyFile> files, std::span<const Shape> shapes)
      : files_(files), shapes_(shapes) {}
  explicit Reader(Quantities& all)
      : Reader(all.files, all.elementwise ? std::span<const Shape>() : all.shapes) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  [[nodiscard]] std::int64_t size() const { return files_[0].size(); }

  /// One piece of each file. The arrays stay valid until the next call.
  std::vector<Value> piece(std::int64_t first, std::int64_t count) {
    const auto is_fortran = [](const io::NpyFile& file) { return file.order() != io::Order::c; };
    const auto order = std::ranges::all_of(files_, is_fortran) ? io::Order::fortran : io::Order::c;
    std::vector<Value> inputs;
    inputs.reserve(files_.size());
    for (io::NpyFile& file : files_) {
      inputs.emplace_back(shapes_.empty() ? Array::wrap(Host(), file.read(first, count, order),
                                                        file.type(), {count}, {1})
                                          : whole_array(file, shapes_[inputs.size()]));
    }
    return inputs;
  }

  /// Calls `body(inputs)` for pieces that take 64 MiB in all, and at least once.
  template <class Body>
  void in_pieces(const char* task, const Body& body) {
    std::size_t bytes = 0;
    for (const io::NpyFile& file : files_) bytes += size_of(file.type());
    const std::int64_t most =
        shapes_.empty() ? (std::int64_t{64} << 20) / static_cast<std::int64_t>(bytes) : size();
    Progress progress(task);
    std::int64_t first = 0;
    do {
      if (size() > most) progress.show(first, size());
      if (!shapes_.empty()) progress.show();
      body(piece(first, std::min(most, size() - first)));
      first += most;
    } while (first < size());
    release_memory();
  }

  void release_memory() {
    for (io::NpyFile& file : files_) file.read(0, 0, file.order());
  }

 private:
  std::span<io::NpyFile> files_;
  std::span<const Shape> shapes_;
};

/// Evaluates a quantity on the host. The data is there, and sending it to a GPU would take longer.
class HostColumn {
 public:
  HostColumn(Context& context, Quantities& all, const Quantity& quantity)
      : alone_(quantity.file && !all.where && all.elementwise),
        reader_(alone_ ? Reader(std::span(all.files).subspan(*quantity.file, 1), {}) : Reader(all)),
        executor_(context, graph_for(all, quantity), {.instance = Host()}) {}

  [[nodiscard]] Reader& reader() { return reader_; }

  /// An array with the quantity's type, and with its shape unless the files are read in pieces.
  Array sample() { return values(reader_.piece(0, 0)); }

  /// The quantity's values, contiguous in memory.
  Array values(const std::vector<Value>& inputs) {
    const Array array = executor_.run(inputs).array("values");
    return array.is_contiguous() ? array : array.copy_to(Host());
  }

 private:
  [[nodiscard]] Graph graph_for(const Quantities& all, const Quantity& quantity) const {
    Graph graph = alone_ ? Graph() : all.graph;
    const Node node = alone_ ? graph.input("file") : quantity.node;
    graph.output("values", all.where ? graph.apply("filter", {node, all.where->node}) : node);
    return graph;
  }

  bool alone_;
  Reader reader_;
  Executor executor_;
};

detail::RawColumn column_of(const Array& array) {
  return {array.data(), array.size(), 1, detail::sample_type(array.type())};
}

Axis axis_for(HostColumn& column, const Bins& bins) {
  Reader& reader = column.reader();
  if (detail::needs_only_extremes(bins)) {
    detail::Extremes all;
    reader.in_pieces("finding the range", [&](const std::vector<Value>& inputs) {
      all.join(detail::find_extremes(Host(), column_of(column.values(inputs))));
    });
    return detail::choose_axis(all, bins);
  }
  const std::int64_t count = std::holds_alternative<BinRule>(bins.choice()) ? reader.size() : 0;
  Progress progress("choosing the bins");
  if (count > 0) progress.show();
  Axis axis = detail::choose_axis(Host(), column_of(column.values(reader.piece(0, count))), bins);
  reader.release_memory();
  return axis;
}

/// Fills a histogram with sums of type `sum`, and brings it to the host. `graph` may have outputs,
/// which `each_run` gets.
template <class EachRun>
AnyHistogram fill_histogram(Runtime& runtime, Quantities& quantities, Graph graph,
                            const std::vector<Axis>& axes,
                            const std::vector<Graph::Operand>& columns, ElementType sum,
                            const EachRun& each_run) {
  // Squares give readers the right errors for real weights. Integer weights count repeats.
  const std::string& device = runtime.device().name;
  const AnyHistogram histogram(runtime.context().instance(device), "histogram", axes, sum,
                               {.squares = !types::integers.has(sum)});
  graph.fill(histogram, columns,
             quantities.where ? std::optional(quantities.where->node) : std::nullopt);
  Executor executor(runtime.context(), graph, {.device = device});
  Reader(quantities).in_pieces("filling", [&](const std::vector<Value>& inputs) {
    const RunResult run = executor.run(inputs);
    run.wait();  // The next read reuses a piece's memory.
    each_run(run);
  });
  return histogram.impl_on_host();
}

/// An integer sum that has wrapped around is a multiple of 2^64 from the same sum in doubles.
void check_not_wrapped(const detail::State& whole, const detail::State& real,
                       const Quantity& weights) {
  for (std::uint32_t cell = 0; cell < whole.sums.cells; ++cell) {
    const auto bits = static_cast<const std::int64_t*>(whole.sums.words)[whole.sums.word(0, cell)];
    const double sum = whole.type.element == ElementType::u64
                           ? static_cast<double>(static_cast<std::uint64_t>(bits))
                           : static_cast<double>(bits);
    const double rounded = static_cast<const double*>(real.sums.words)[real.sums.word(0, cell)];
    if (std::abs(sum - rounded) < 0x1p63) continue;
    throw LimitError(detail::message(
        "the weights of one bin add up to about ", rounded, ", which ", name(whole.type.element),
        " cannot hold; write --weights ",
        weights.file ? "'float64(w)' w=" + weights.text : "'float64(" + weights.text + ")'"));
  }
}

/// As `fill_histogram`, for integer weights like `sample`. Throws if a sum would wrap around.
AnyHistogram fill_with_integer_weights(Runtime& runtime, Quantities& quantities,
                                       const std::vector<Axis>& axes,
                                       std::vector<Graph::Operand> columns, const Array& sample) {
  const auto longest = std::ranges::max_element(quantities.files, {}, &io::NpyFile::size);
  const auto samples = static_cast<double>(std::max(sample.size(), longest->size()));
  Graph graph = quantities.graph;
  const Node real = graph.apply("cast", {columns.back()}, {.attribute = ElementType::f64});

  // No sum can be greater than `bound`. For narrow weights, their type is enough to tell.
  double bound = std::ldexp(samples, 8 * static_cast<int>(size_of(sample.type())));
  const bool measures = bound >= 0x1p62;
  if (measures) {
    bound = 0;
    graph.output("bound", graph.apply("sum", {graph.apply("absolute", {real})}));
  }
  AnyHistogram histogram = fill_histogram(runtime, quantities, graph, axes, columns,
                                          sum_type_for(sample.type()), [&](const RunResult& run) {
                                            if (measures)
                                              bound += run.array("bound").item<double>() *
                                                       (sample.rank() == 0 ? samples : 1);
                                          });
  if (bound < 0x1p62) return histogram;
  columns.back() = real;
  const AnyHistogram rounded = fill_histogram(runtime, quantities, graph, axes, columns,
                                              ElementType::f64, [](const RunResult&) {});
  check_not_wrapped(histogram.impl_state(), rounded.impl_state(), *quantities.weights);
  return histogram;
}

}  // namespace

AnyHistogram histogram_of(Runtime& runtime, Quantities& quantities, const std::vector<Bins>& bins) {
  Context& context = runtime.context();
  std::vector<Axis> axes;
  std::vector<Graph::Operand> columns;
  std::optional<Shape> shape;
  const auto check_pairs = [&](const Array& sample) {
    if (!shape) shape = sample.shape();
    if (sample.rank() == 0 || sample.shape() == *shape) return;
    throw ShapeError(detail::message("axes and weights need one shape, but have ",
                                     to_string(*shape), " and ", to_string(sample.shape())));
  };
  for (const Quantity& quantity : quantities.axes) {
    HostColumn column(context, quantities, quantity);
    try {
      const Array sample = column.sample();
      if (quantities.elementwise && sample.size() > 0)
        throw ValueError("an axis must depend on a file");
      check_pairs(sample);
      axes.push_back(axis_for(column, bins[axes.size()]));
    } catch (const Error& error) {
      throw Error(detail::message(quantity.text, ": ", error.what()));
    }
    columns.emplace_back(quantity.node);
  }
  ElementType sum = ElementType::i64;
  if (quantities.weights) {
    const Array sample = HostColumn(context, quantities, *quantities.weights).sample();
    check_pairs(sample);
    sum = sum_type_for(sample.type());
    columns.emplace_back(quantities.weights->node);
    if (types::integers.has(sum))
      return fill_with_integer_weights(runtime, quantities, axes, columns, sample);
  }
  return fill_histogram(runtime, quantities, quantities.graph, axes, columns, sum,
                        [](const RunResult&) {});
}

}  // namespace facet::cli
