#include <facet/histogram/detail/state.hpp>

#include <facet/core/message.hpp>
#include <facet/histogram/detail/storage.hpp>
#include <facet/histogram/functions.hpp>

#include "exec/loops.hpp"
#include "histogram/axis/axis_data.hpp"
#include "histogram/fill/columns.hpp"

#include <algorithm>
#include <numeric>

namespace facet::detail {
namespace {

std::uint32_t count_cells(const std::vector<Axis>& axes) {
  std::int64_t cells = 1;
  for (const Axis& axis : axes) cells = std::min(cells * axis.extent(), limits::cells + 1);
  if (cells > limits::cells) {
    throw LimitError(message("a histogram of ", join_text(axes, " x ", &Axis::extent),
                             " cells, flow bins included, has more than the limit of ",
                             limits::cells));
  }
  return static_cast<std::uint32_t>(cells);
}

}  // namespace

State::State(std::string name, std::vector<Axis> all_axes, const HistogramOptions& chosen,
             SumType sum, int rank)
    : label(std::move(name)), axes(std::move(all_axes)), options(chosen), type(sum) {
  if (std::ssize(axes) > limits::rank) {
    throw LimitError(message(axes.size(), " axes are more than the limit of ", limits::rank));
  }
  if (rank == dynamic_rank ? axes.empty() : std::ssize(axes) != rank) {
    throw ShapeError(message("\"", label, "\" needs ", rank == dynamic_rank ? "at least " : "",
                             std::max(rank, 1), " axes, but was given ", axes.size()));
  }
  if (options.weights < 1) {
    throw ValueError(message("a histogram has at least 1 weight, not ", options.weights));
  }
  if (options.weights > limits::weights) {
    throw LimitError(
        message(options.weights, " weights are more than the limit of ", limits::weights));
  }
  sums.cells = count_cells(axes);
  sums.weights = static_cast<std::uint8_t>(options.weights);
  sums.components = type.element == ElementType::c128 ? 2 : 1;
  sums.squares = options.squares;
  sums.accumulator = accumulator_of(type);
  sums.digits = static_cast<std::uint8_t>(traits_of(sums.accumulator).digits);
  for (const Axis& axis : axes) append_lookup(locator, axis.impl_data(), axis.options());
}

std::size_t State::support_words() const { return tally_count + table_words(locator); }

void State::attach(const Instance& exec, void* words, std::int64_t* support,
                   std::shared_ptr<const void> owner) {
  memory_owner_ = std::move(owner);
  sums.words = words;
  sums.tallies = support;
  prefer_huge_pages(exec, words, sums.size() * 8);
  prefer_huge_pages(exec, support, support_words() * 8);
  std::vector<const AxisData*> data;
  data.reserve(axes.size());
  for (const Axis& axis : axes) data.push_back(&axis.impl_data());
  upload_tables(exec, locator, data, support + tally_count);
  reset(exec, *this);
}

int State::plane(int k, bool of_squares) const {
  if (k < 0 || k >= options.weights) {
    throw ValueError(
        message("\"", label, "\" has no weight ", k, ", only 0 to ", options.weights - 1));
  }
  if (of_squares && !options.squares) {
    throw ValueError(message("\"", label, "\" keeps no squares; set `squares` in its options"));
  }
  return of_squares ? options.weights + k : k;
}

FillProblem State::problem(std::int64_t items) const {
  return {.accumulator = sums.accumulator,
          .cells = sums.cells,
          .words_per_cell = sums.words_per_cell(),
          .bucket_bytes = locator.bucket_bytes,
          .edge_bytes = locator.edge_bytes,
          .items = items,
          .samples = items,
          .workspace_limit = options.workspace_limit,
          .strategy = options.strategy};
}

Tallies read_tallies(const Instance& exec, const State& state) {
  std::array<std::int64_t, tally_count> tallies{};
  download(exec, std::as_writable_bytes(std::span(tallies)), state.sums.tallies);
  if (tallies[malformed_tally] != 0) {
    throw ShapeError(message("\"", state.label, "\" takes ", state.axes.size(), " coordinates and ",
                             state.options.weights, " weights or none, but a lambda added ",
                             tallies[malformed_tally], " samples with other numbers of them"));
  }
  return {tallies[dropped_tally], tallies[nan_tally]};
}

Regrouping projection(const State& state, std::span<const int> sources) {
  std::vector<Axis> axes;
  for (const int axis : sources) {
    if (axis < 0 || axis >= std::ssize(state.axes)) {
      throw ValueError(message("\"", state.label, "\" has no axis ", axis, ", only 0 to ",
                               state.axes.size() - 1));
    }
    if (std::ranges::count(sources, axis) > 1) {
      throw ValueError(message("axis ", axis, " is named twice; name each at most once"));
    }
    axes.push_back(state.axes[static_cast<std::size_t>(axis)]);
  }
  return {std::move(axes), {sources.begin(), sources.end()}};
}

Regrouping rebinning(const State& state, int along, std::int64_t factor) {
  const Axis coarse = projection(state, {&along, 1}).axes[0].coarsened(factor);
  Regrouping result{state.axes, std::vector<int>(state.axes.size())};
  result.axes[static_cast<std::size_t>(along)] = coarse;
  std::iota(result.sources.begin(), result.sources.end(), 0);
  return result;
}

std::size_t plane_extent(const State& state, int rank, int dimension, bool with_flow) {
  const auto extent = [&](const Axis& axis) {
    return static_cast<std::size_t>(with_flow ? axis.extent() : axis.bins());
  };
  if (rank > 1) return extent(state.axes[static_cast<std::size_t>(dimension)]);
  std::size_t cells = 1;
  for (const Axis& axis : state.axes) cells *= extent(axis);
  return cells;
}

std::pair<std::size_t, std::size_t> plane_range(const State& state, int rank, int dimension,
                                                int plane, bool with_flow) {
  const std::size_t whole = plane_extent(state, rank, dimension, true);
  const std::size_t wanted = plane_extent(state, rank, dimension, with_flow);
  if (wanted != whole && rank < std::ssize(state.axes)) {
    throw ShapeError(
        message("flow bins lie between the cells of \"", state.label,
                "\", so no flat View leaves them out; use values_as or values_with_flow"));
  }
  const std::size_t first =
      (dimension == 0 ? whole * static_cast<std::size_t>(plane) : 0) + (whole - wanted) / 2;
  return {first, first + wanted};
}

Output describe_output(const State& state, void* data, ElementType type,
                       std::span<const std::int64_t> extents,
                       std::span<const std::int64_t> strides) {
  const auto rank = static_cast<int>(extents.size());
  bool fits = rank == 1 || rank == std::ssize(state.axes);
  for (int d = 0; fits && d < rank; ++d) {
    fits = std::cmp_equal(extents[d], plane_extent(state, rank, d, false));
  }
  if (!fits) {
    throw ShapeError(message("the output has shape (", join_text(extents, ", "),
                             "), but the histogram has (", join_text(state.axes, ", ", &Axis::bins),
                             ")"));
  }
  Output output{data, type, {}};
  std::int64_t flat = strides[0];
  for (std::size_t d = state.axes.size(); d-- > 0; flat *= state.axes[d].bins()) {
    output.strides[d] = rank == 1 ? flat : strides[d];
  }
  return output;
}

void check_apart(const State& state, const Output& output, std::span<const RawColumn> columns) {
  std::int64_t span = 1;
  for (std::size_t d = 0; d < state.axes.size(); ++d) {
    span += (state.axes[d].bins() - 1) * output.strides[d];
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!overlaps(columns[i], output.data, span * size_of(output.type))) continue;
    throw OverlapError(message("the output shares memory with input ", i, "; give it its own"));
  }
}

}  // namespace facet::detail
