#include <facet/array/edges.hpp>
#include <facet/core/message.hpp>
#include <facet/histogram/functions.hpp>
#include <facet/histogram/indices.hpp>
#include <facet/ops/histogram.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include "array/storage.hpp"
#include "builtin.hpp"
#include "chunked.hpp"

// The operations on histograms. The histogram layer already takes its types at run time.
namespace facet::detail {
namespace {

/// All elements as one column, in row-major order. They are copied unless one stride walks them.
RawColumn column_of(Call& call, Array array) {
  const bool is_strided_vector = array.rank() == 1 && array.strides()[0] > 0;
  if (!is_strided_vector && !array.is_contiguous()) {
    const Array packed = call.scratch(array.type(), array.shape());
    store(call, packed, array);
    array = packed;
  }
  return {array.data(), array.size(), is_strided_vector ? array.strides()[0] : 1,
          sample_type(array.type())};
}

/// A column for each Array. The Arrays must have one shape, so that their elements pair up.
std::vector<RawColumn> columns_of(Call& call, std::vector<Array> arrays) {
  const auto is_column_major = [](const Array& array) {
    return array.is_contiguous(Order::column_major);
  };
  const bool transpose = std::ranges::all_of(arrays, is_column_major);
  std::vector<RawColumn> columns;
  for (const Array& array : arrays) {
    if (array.shape() != arrays[0].shape()) {
      throw ShapeError(message("the samples and weights of ", call.operation(),
                               " need one shape, but have ", to_string(arrays[0].shape()), " and ",
                               to_string(array.shape())));
    }
    columns.push_back(column_of(call, transpose ? array.transposed() : array));
  }
  return columns;
}

std::vector<Array> inputs_of(Call& call) {
  std::vector<Array> arrays;
  arrays.reserve(call.inputs().size());
  for (std::size_t i = 0; i < call.inputs().size(); ++i) arrays.push_back(call.input(i));
  return arrays;
}

std::vector<Bins> bins_per_axis(const Call& call, std::vector<Bins> bins, std::size_t rank) {
  if (bins.size() == 1) bins.resize(rank, Bins(bins[0]));
  if (bins.size() == rank) return bins;
  throw ShapeError(message(call.operation(), " has ", rank, " axes, but bins for ", bins.size()));
}

/// An empty histogram for so many columns. A column beyond the axes has weights of type `last`.
AnyHistogram empty_histogram(Call& call, std::vector<Axis> axes, std::size_t columns,
                             ElementType last) {
  if (columns > axes.size() + 1) {
    throw ShapeError(message(call.operation(), " takes ", axes.size(),
                             " arrays of samples and at most one of weights, not ", columns));
  }
  const ElementType weights = columns > axes.size() ? last : ElementType::i64;
  return scratch_histogram(call, std::move(axes), sum_type_for(weights));
}

/// `arrays` are the samples of each axis, and then any weights.
AnyHistogram filled_histogram(Call& call, const std::vector<Array>& arrays,
                              const std::vector<RawColumn>& columns, std::vector<Axis> axes) {
  AnyHistogram histogram =
      empty_histogram(call, std::move(axes), arrays.size(), arrays.back().type());
  fill_columns(call.instance(), histogram.impl_state(), columns);
  return histogram;
}

/// Gives the sums as the first output. They are converted if `type` asks for that, and are added to
/// the caller's output if there is one.
void output_sums(Call& call, const AnyHistogram& histogram, std::optional<ElementType> type) {
  const bool adds = !call.given_outputs().empty();
  Array sums = histogram.values();
  if (!adds && type.value_or(sums.type()) == sums.type()) return call.add_output(std::move(sums));
  const Array* given = adds ? &call.given_outputs()[0].array() : nullptr;
  if (!type) type = given->type();
  check_result(*type, sums.type());
  const Array output =
      call.output(*type, adds && given->rank() == 1 ? Shape{sums.size()} : sums.shape());
  const Output target = describe_output(histogram.impl_state(), output.data(), *type,
                                        output.shape(), output.strides());
  export_plane(call.instance(), histogram.impl_state(), 0, target, adds);
}

void run_histogram(Call& call, std::vector<Array> arrays, std::size_t rank) {
  const auto& binning = attribute_of<Binning>(call);
  std::vector<Bins> bins = binning.bins;
  for (; binning.bins.empty() && bins.size() < rank && arrays.size() > rank; arrays.pop_back()) {
    bins.emplace(bins.begin(), axis_from_edges(arrays.back()));
  }
  bins = bins_per_axis(call, std::move(bins), rank);
  const std::vector<RawColumn> columns = columns_of(call, arrays);
  const AnyHistogram histogram = filled_histogram(
      call, arrays, columns, choose_axes(call.instance(), columns, bins, arrays.size() - rank));
  output_sums(call, histogram, binning.result);
  call.add_output(histogram);
}

void run_program_histogram(Call& call) {
  const auto* job = call.attribute<BinnedProgram>();
  const auto inputs = inputs_for(call, job != nullptr ? &job->program : nullptr);
  const std::span<const ElementType> types = job->program.output_types();
  if (job->program.reduction() || types.size() < job->axes) {
    throw ValueError(message("a histogram of ", job->axes, " axes needs as many outputs"));
  }
  check_paired(job->program, inputs.span(), false);
  const std::vector<Bins> bins = bins_per_axis(call, job->binning.bins, job->axes);
  const AnyHistogram histogram = empty_histogram(
      call, choose_axes(call, job->program, inputs.span(), bins), types.size(), types.back());
  fill_from(call, job->program, inputs.span(), histogram.impl_state());
  output_sums(call, histogram, job->binning.result);
  call.add_output(histogram);
}

void run_histogramdd(Call& call) {
  std::vector<Array> arrays = inputs_of(call);
  const Array points = arrays[0];
  if (points.rank() != 2 || points.shape()[1] == 0) {
    throw ShapeError(message("histogramdd takes N x D points, and not the ", to_string(points)));
  }
  const std::int64_t rank = points.shape()[1];
  if (rank > limits::rank) {
    throw LimitError(message(rank, " axes are more than the limit of ", limits::rank));
  }
  arrays[0] = points.at(1, 0);
  for (std::int64_t d = 1; d < rank; ++d) arrays.insert(arrays.begin() + d, points.at(1, d));
  run_histogram(call, arrays, static_cast<std::size_t>(rank));
}

void run_bin_edges(Call& call) {
  const RawColumn samples = columns_of(call, inputs_of(call))[0];
  const Axis axis = choose_axis(call.instance(), samples,
                                bins_per_axis(call, attribute_of<Binning>(call).bins, 1)[0]);
  const auto give = [&]<class T>(const std::vector<T>& edges) {
    const Array output = call.output(element_type_of<T>, Shape{std::ssize(edges)});
    const Array uploaded = Array::from_values(call.instance(), edges);
    call.keep(uploaded);
    store(call, output, uploaded);
  };
  if (axis.edge_type() == ElementType::i64) return give(axis.edges<std::int64_t>());
  if (axis.edge_type() == ElementType::u64) return give(axis.edges<std::uint64_t>());
  if (axis.edge_type() == ElementType::c128) return give(axis.edges<Kokkos::complex<double>>());
  give(axis.edges());
}

void run_bincount(Call& call) {
  const std::vector<Array> arrays = inputs_of(call);
  const std::vector<RawColumn> columns = columns_of(call, arrays);
  const bool adds = !call.given_outputs().empty();
  const std::int64_t length = bincount_length(
      call.instance(), columns[0], attribute_of<BincountOptions>(call).minimum_length,
      adds ? std::optional(call.given_outputs()[0].array().size()) : std::nullopt);
  const AnyHistogram histogram = filled_histogram(call, arrays, columns, {bincount_axis(length)});
  if (length > 0) return output_sums(call, histogram, std::nullopt);
  (void)call.output(adds ? call.given_outputs()[0].array().type() : histogram.sum_type(), {0});
}

void run_digitize(Call& call) {
  const Array samples = call.input(0);
  std::vector<Exact> edges = exact_edges_of(call.input(1));
  const bool transpose = order_of(samples) == Order::column_major;
  const Array output = call.output(ElementType::i64, samples.shape(), {.order = order_of(samples)});
  // The kernel takes a contiguous array that shares nothing with the samples.
  const Array indices = call.given_outputs().empty()
                            ? output
                            : call.scratch(ElementType::i64, samples.shape(), order_of(samples));
  digitize(call.instance(), column_of(call, transpose ? samples.transposed() : samples),
           std::move(edges), attribute_of<Side>(call), static_cast<std::int64_t*>(indices.data()));
  if (indices.data() != output.data()) store(call, output, indices);
}

/// The histogram that a call is given, which becomes its output.
State& given_histogram(Call& call) {
  if (call.given_outputs().empty()) {
    throw ValueError(message(call.operation(), " needs an AnyHistogram as its output"));
  }
  State& state = AnyHistogram(call.given_outputs()[0]).impl_state();
  call.add_output(call.given_outputs()[0]);
  return state;
}

/// As `fill_from`, but it first checks the inputs against the sums of the caller's histogram.
void fill_given(Call& call, const Program& program, Arrays inputs, State& state) {
  for (const Array* input : inputs) {
    if (!may_overlap(*input, call.given_outputs()[0].parts()[0])) continue;
    throw OverlapError(message("the ", to_string(*input), " lies in the sums of \"", state.label,
                               "\", which the fill changes; copy it first"));
  }
  check_paired(program, inputs, true);
  fill_from(call, program, inputs, state);
}

void run_fill(Call& call) {
  State& state = given_histogram(call);
  const std::vector<Array> arrays = inputs_of(call);
  const auto is_alike = [&](const Array& array) { return array.shape() == arrays[0].shape(); };
  if (std::ranges::all_of(arrays, is_alike)) {
    return fill_columns(call.instance(), state, columns_of(call, arrays));
  }
  Program broadcaster;
  for (const Array& array : arrays) broadcaster.output(broadcaster.input(array.type()));
  fill_given(call, broadcaster, pointers_to(arrays), state);
}

void run_program_fill(Call& call) {
  const auto* program = call.attribute<Program>();
  const auto inputs = inputs_for(call, program);
  if (program->reduction()) throw ValueError("a program that fills cannot end in a reduction");
  fill_given(call, *program, inputs.span(), given_histogram(call));
}

/// Adds a kernel as it is, and with weights after its inputs.
void add_weighted(Table& table, std::string_view operation, Kernel kernel) {
  add_everywhere(table, operation, kernel);
  kernel.inputs.push_back(types::any);
  add_everywhere(table, operation, kernel);
}

}  // namespace

void add_histograms(Table& table) {
  const TypeSet any = types::any;
  const TypeSet real = any - types::complex;
  const std::type_info* binning = &typeid(Binning);
  for (const std::size_t rank : {1, 2}) {
    // The samples, any weights, and any edges.
    for (std::size_t inputs = rank; inputs <= 2 * rank + 1; ++inputs) {
      add_everywhere(table, rank == 1 ? "histogram" : "histogram2d",
                     {.inputs = std::vector(inputs, any),
                      .attribute = binning,
                      .run = [rank](Call& call) { run_histogram(call, inputs_of(call), rank); }});
    }
  }
  add_weighted(table, "histogramdd",
               {.inputs = {any}, .attribute = binning, .run = run_histogramdd});
  add_weighted(table, "bincount",
               {.inputs = {types::integers | ElementType::boolean},
                .attribute = &typeid(BincountOptions),
                .run = run_bincount});
  add_everywhere(table, "histogram_bin_edges",
                 {.inputs = {any}, .attribute = binning, .run = run_bin_edges});
  add_everywhere(table, "digitize",
                 {.inputs = {real, real}, .attribute = &typeid(Side), .run = run_digitize});
  add_everywhere(table, "fill", {.inputs = {any, any}, .variadic = true, .run = run_fill});
  add_everywhere(
      table, "evaluate_fill",
      {.inputs = {any}, .variadic = true, .attribute = &typeid(Program), .run = run_program_fill});
  add_everywhere(table, "evaluate_histogram",
                 {.inputs = {any},
                  .variadic = true,
                  .attribute = &typeid(BinnedProgram),
                  .run = run_program_histogram});
}

}  // namespace facet::detail
