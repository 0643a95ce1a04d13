#include "feed.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <span>
#include <utility>

#include "../histogram/summary.hpp"
#include "progress.hpp"

namespace facet::cli {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

/// The files, as the inputs of a graph.
class Reader {
 public:
  /// Unless they are `paired`, each keeps its shape, and all is one piece.
  Reader(std::span<io::NpyFile> files, bool paired) : files_(files), paired_(paired) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  [[nodiscard]] std::int64_t size() const { return files_[0].size(); }

  /// They last until the next call.
  std::vector<Value> piece(std::int64_t first, std::int64_t count) {
    const auto is_fortran = [](const io::NpyFile& file) { return file.order() != io::Order::c; };
    const auto order = std::ranges::all_of(files_, is_fortran) ? io::Order::fortran : io::Order::c;
    std::vector<Value> inputs;
    inputs.reserve(files_.size());
    for (io::NpyFile& file : files_) {
      inputs.emplace_back(
          paired_ ? Array::wrap(Host(), file.read(first, count, order), file.type(), {count}, {1})
                  : whole_array(file));
    }
    return inputs;
  }

  /// Calls `body(inputs)` for pieces that take 64 MiB in all, and at least once.
  template <class Body>
  void in_pieces(const char* task, const Body& body) {
    std::size_t bytes = 0;
    for (const io::NpyFile& file : files_) bytes += size_of(file.type());
    const std::int64_t most =
        paired_ ? (std::int64_t{64} << 20) / static_cast<std::int64_t>(bytes) : size();
    Progress progress(task);
    std::int64_t first = 0;
    do {
      if (size() > most) progress.show(first, size());
      if (!paired_) progress.show();
      body(piece(first, std::min(most, size() - first)));
      first += most;
    } while (first < size());
    let_go();
  }

  void let_go() {
    for (io::NpyFile& file : files_) file.read(0, 0, file.order());
  }

 private:
  std::span<io::NpyFile> files_;
  bool paired_;
};

/// Works out a quantity on the host, which has the data, and would spend longer on sending it.
class HostColumn {
 public:
  HostColumn(Context& context, Quantities& all, const Quantity& quantity)
      : alone_(quantity.file && !all.where && all.elementwise),
        reader_(alone_ ? std::span(all.files).subspan(*quantity.file, 1) : all.files,
                all.elementwise),
        executor_(context, graph_for(all, quantity), {.instance = Host()}) {}

  [[nodiscard]] Reader& reader() { return reader_; }

  /// Its type, and its shape unless the files go in pieces.
  Array sample() { return values(reader_.piece(0, 0)); }

  /// Contiguous, in some order.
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
  reader.let_go();
  return axis;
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
  }
  // Squares give readers the right errors for real weights. Integer weights count repeats.
  const std::string& device = runtime.device().name;
  const AnyHistogram histogram(context.instance(device), "histogram", axes, sum,
                               {.squares = !types::integers.has(sum)});
  Graph graph = quantities.graph;
  graph.fill(histogram, columns,
             quantities.where ? std::optional(quantities.where->node) : std::nullopt);
  Executor executor(context, graph, {.device = device});
  // The next read reuses a piece's memory.
  Reader(quantities.files, quantities.elementwise)
      .in_pieces("filling", [&](const std::vector<Value>& inputs) { executor.run(inputs).wait(); });
  return histogram.impl_on_host();
}

}  // namespace facet::cli
