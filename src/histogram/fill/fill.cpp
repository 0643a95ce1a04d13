#include "fill.hpp"

#include <facet/core/message.hpp>
#include <facet/histogram/column.hpp>
#include <facet/histogram/detail/fill/lambda_source.hpp>

#include "core/overlap.hpp"
#include "exec/loops.hpp"
#include "histogram/fill/host/driver.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace facet::detail {
namespace {

std::string type_name(SampleType type) {
  if (type == SampleType::bfloat16) return "bf16";
  if (type == SampleType::long_double) return "long double";
  return std::string(name(static_cast<ElementType>(type)));
}

RawColumn constant(std::int8_t value) {
  return {.type = sample_type(ElementType::i8), .constant = value};
}

/// The real or imaginary components of a column of weights.
RawColumn component_of(const RawColumn& weights, int component) {
  if (!is_complex_column(weights)) return component == 0 ? weights : constant(0);
  const std::size_t half = element_size(weights) / 2;
  return {
      weights.size == 0 ? weights.data : static_cast<const char*>(weights.data) + component * half,
      weights.size, 2 * weights.stride,
      sample_type(half == sizeof(float) ? ElementType::f32 : ElementType::f64)};
}

void check_weight(const State& state, SampleType type, std::size_t k) {
  const bool complex = is_complex_column({.type = type});
  const bool fits = state.sums.accumulator == id_of<IntegerSum>
                        ? is_integer_column({.type = type})
                        : state.sums.components == 2 || !complex;
  if (fits) return;
  throw TypeError(message("weight ", k, " is ", type_name(type), ", which the ",
                          name(state.type.element), " sums of \"", state.label,
                          "\" cannot hold; use a histogram of ",
                          complex ? "Kokkos::complex<double>" : "double"));
}

/// Whether a fill with no weights can count, and leave the rest of the sums alone.
bool can_count(const State& state) {
  return state.sums.accumulator == id_of<IntegerSum> && state.sums.channels() == 1;
}

/// Makes room for the strategy `partition`, and returns whether the device has it.
bool reserve_partition(const Instance& gpu, const FillJob& job) {
  State& state = *job.state;
  // The workspace grows only once, since freeing a second one that it outgrew would fence.
  std::size_t bytes = job.policy.workspace_bytes();
  if (state.partition.bytes > 0 && state.partition.bytes < bytes) {
    bytes = std::max(bytes, greatest_workspace(limits_of(gpu), job.problem));
  }
  try {
    if (!state.partition_refused) state.partition.grow(gpu, bytes);
  } catch (const OutOfMemoryError&) {
    state.partition_refused = true;
  }
  return !state.partition_refused;
}

/// The number of elements before the column's first 16-byte boundary, from which a GPU's loads are
/// wide. It is 0 unless the column is long enough to repay a second launch.
std::int64_t unaligned_head(const RawColumn& column) {
  if (column.stride != 1 || column.size < 1 << 25) return 0;
  const std::size_t bytes = (16 - reinterpret_cast<std::uintptr_t>(column.data) % 16) % 16;
  return static_cast<std::int64_t>(bytes / element_size(column));
}

/// Fills from a range of checked columns.
void fill_range(const Instance& exec, State& state, std::span<const RawColumn> columns,
                const std::uint8_t* mask, Share range) {
  std::array<RawColumn, limits::rank + limits::weights> cut;
  std::ranges::transform(columns, cut.begin(), [&](RawColumn column) {
    if (column.data == nullptr) return column;
    const auto width = static_cast<std::int64_t>(element_size(column));
    column.data = static_cast<const char*>(column.data) + range.begin * column.stride * width;
    column.size = range.end - range.begin;
    return column;
  });
  fill_columns(exec, state, {cut.data(), columns.size()},
               mask == nullptr ? mask : mask + range.begin);
}

}  // namespace

std::size_t element_size(const RawColumn& column) {
  if (column.type == SampleType::bfloat16) return 2;
  if (column.type == SampleType::long_double) return sizeof(long double);
  return size_of(static_cast<ElementType>(column.type));
}

bool is_integer_column(const RawColumn& column) {
  return column.type < sample_type(ElementType::f16);
}

bool overlaps(const RawColumn& column, const void* begin, std::size_t size) {
  if (column.size <= 0) return false;
  const auto width = static_cast<std::int64_t>(element_size(column));
  const std::int64_t to_last = (column.size - 1) * column.stride * width;
  const char* lowest = static_cast<const char*>(column.data) + std::min<std::int64_t>(to_last, 0);
  return bytes_overlap(lowest, static_cast<std::size_t>(std::abs(to_last) + width), begin, size);
}

void ColumnList::push(const RawColumn& column) {
  if (size_ == columns_.size()) {
    throw LimitError(message("a fill takes at most ", limits::rank, " columns of samples and ",
                             limits::weights, " of weights, but was given more"));
  }
  columns_[size_++] = column;
}

std::int64_t common_length(std::span<const RawColumn> columns) {
  const std::int64_t length = columns.empty() ? 0 : columns[0].size;
  for (std::size_t i = 1; i < columns.size(); ++i) {
    if (columns[i].constant != 0 || columns[i].size == length) continue;
    throw ShapeError(message("column ", i, " has ", columns[i].size, " elements but column 0 has ",
                             length, "; samples and weights must have one length"));
  }
  return length;
}

void check_readable(const Instance& exec, const RawColumn& column) {
  if (column.type == SampleType::long_double && !is_host(exec)) {
    throw TypeError("a GPU cannot read long double; use double, or a host space");
  }
  if (column.constant == 0 && (column.size < 0 || (column.size > 0 && column.data == nullptr))) {
    throw ValueError(
        message("a column of ", column.size, " elements needs memory, and a size of 0 or more"));
  }
}

void check_ordered(const Instance& exec, const RawColumn& samples) {
  check_readable(exec, samples);
  if (is_complex_column(samples)) {
    throw TypeError("complex samples have no range to divide; give explicit complex edges");
  }
}

void check_inputs(const State& state, InputTypes types) {
  const std::size_t rank = state.axes.size();
  if (types.size() != rank && types.size() != rank + state.sums.weights) {
    throw ShapeError(message("\"", state.label, "\" takes ", rank, " columns of samples and then ",
                             state.options.weights, " of weights or none, but was given ",
                             types.size(), " in all"));
  }
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (!types[axis]) {
      throw TypeError(message("`ones` stands for weights, not for the samples of axis ", axis));
    }
    if (is_complex_column({.type = *types[axis]}) &&
        !state.locator.lookups.axis[axis].takes_complex()) {
      throw TypeError(message("axis ", axis, " of \"", state.label,
                              "\" is real, but its samples are ", type_name(*types[axis]),
                              "; give it complex edges"));
    }
  }
  for (std::size_t k = rank; k < types.size(); ++k) {
    if (const auto type = types[k]) check_weight(state, *type, k - rank);
  }
}

FillJob plan_fill(const DeviceLimits& device, State& state, InputTypes types, std::int64_t items) {
  const bool has_weights = types.size() > state.axes.size();
  FillJob job{&state, state.problem(items), {}};
  if (can_count(state) && !(has_weights && types.back())) job.problem.accumulator = id_of<Count>;
  if (items > 0) job.policy = choose_policy(device, job.problem);
  return job;
}

FillJob plan_fill(const DeviceLimits& device, State& state, std::span<const RawColumn> columns) {
  std::array<std::optional<SampleType>, limits::rank + limits::weights> room;
  const std::span types(room.data(), columns.size());
  std::ranges::transform(columns, types.begin(), [](const RawColumn& column) {
    return column.constant == 0 ? std::optional(column.type) : std::nullopt;
  });
  check_inputs(state, types);
  return plan_fill(device, state, types, common_length(columns));
}

Samples arrange(const State& state, std::span<const RawColumn> inputs, const std::uint8_t* mask) {
  const std::size_t rank = state.axes.size();
  Samples samples{.mask = mask};
  std::ranges::copy(inputs.first(rank), samples.keys);
  RawColumn* channel = samples.weights;
  for (std::size_t k = 0; k < state.sums.weights; ++k) {
    const RawColumn weights = inputs.size() == rank ? constant(1) : inputs[rank + k];
    for (int i = 0; i < state.sums.components; ++i) *channel++ = component_of(weights, i);
  }
  return samples;
}

void fill_columns(const Instance& exec, State& state, std::span<const RawColumn> columns,
                  const std::uint8_t* mask) {
  FillJob job = plan_fill(limits_of(exec), state, columns);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    check_readable(exec, columns[i]);
    if (!overlaps(columns[i], state.sums.words, state.sums.size() * 8)) continue;
    throw OverlapError(message("column ", i, " lies in the sums of \"", state.label,
                               "\", which the fill changes; copy it first"));
  }
  if (job.problem.items == 0) return;

  if (const std::int64_t head = is_host(exec) ? 0 : unaligned_head(columns[0]); head != 0) {
    // The long range comes first, since it alone may fail for want of workspace.
    fill_range(exec, state, columns, mask, {head, job.problem.items});
    return fill_range(exec, state, columns, mask, {0, head});
  }
  const Samples samples = arrange(state, columns, mask);
  if (is_host(exec)) {
    fill_on_host(exec, {&job, 1}, [&](std::span<BlockAdder* const> adders, Share share) {
      adders[0]->add(samples, share);
    });
  } else if (job.policy.strategy != Strategy::partition) {
    fill_on_gpu(exec, job, samples);
  } else if (reserve_partition(exec, job)) {
    partition_on_gpu(exec, job, samples);
  } else {
    job.problem.strategy = Strategy::team_cache;
    job.policy = choose_policy(limits_of(exec), job.problem);
    fill_on_gpu(exec, job, samples);
  }
  state.history.add_fill(columns.size() > state.axes.size());
}

void reserve(const Instance& exec, State& state, std::int64_t items) {
  if (items <= 0) return;
  FillProblem problem = state.problem(items);
  problem.from_lambda = is_host(exec);
  if (is_host(exec)) reserve_on_host(exec, state, problem);
  if (!can_count(state)) return;
  problem.accumulator = id_of<Count>;
  if (is_host(exec)) return reserve_on_host(exec, state, problem);
  const FillJob job{&state, problem, choose_policy(limits_of(exec), problem)};
  if (job.policy.strategy == Strategy::partition) reserve_partition(exec, job);
}

std::int64_t count_items(const std::int64_t* begin, const std::int64_t* end, int dimensions) {
  constexpr std::int64_t most = std::int64_t{1} << 62;
  bool empty = false;
  for (int d = 0; d < dimensions; ++d) {
    if (end[d] < begin[d]) {
      throw ValueError(message("the items run from ", begin[d], " to ", end[d], " in dimension ", d,
                               "; the end must not be before the beginning"));
    }
    empty = empty || end[d] == begin[d];
  }
  if (empty) return 0;
  std::int64_t items = 1;
  for (int d = 0; d < dimensions; ++d) {
    if (begin[d] <= -most || end[d] >= most || end[d] - begin[d] > most / items) {
      throw LimitError("the items of a fill, and their indices, must stay below 2^62");
    }
    items *= end[d] - begin[d];
  }
  return items;
}

}  // namespace facet::detail
