#include "fill.hpp"

#include <facet/core/message.hpp>
#include <facet/histogram/column.hpp>
#include <facet/histogram/detail/item_fill.hpp>

#include "exec/loops.hpp"
#include "histogram/fill/host/block_adder.hpp"

#include <algorithm>
#include <array>
#include <limits>

// The checks that come before a fill.

namespace facet::detail {
namespace {

std::string type_name(const RawColumn& column) {
  if (column.type == SampleType::bfloat16) return "bf16";
  if (column.type == SampleType::long_double) return "long double";
  return std::string(name(static_cast<ElementType>(column.type)));
}

RawColumn constant(std::int8_t value) {
  return {.type = sample_type(ElementType::i8), .constant = value};
}

/// The real or imaginary parts of a column of weights.
RawColumn part_of(const RawColumn& weights, int part) {
  if (!is_complex_column(weights)) return part == 0 ? weights : constant(0);
  const std::size_t half = element_size(weights) / 2;
  return {weights.size == 0 ? weights.data : static_cast<const char*>(weights.data) + part * half,
          weights.size, 2 * weights.stride,
          sample_type(half == sizeof(float) ? ElementType::f32 : ElementType::f64)};
}

void check_weights(const State& state, const RawColumn& weights, int k) {
  const bool fits = state.sums.arithmetic == Arithmetic::integer
                        ? is_integer_column(weights)
                        : state.sums.parts == 2 || !is_complex_column(weights);
  if (fits) return;
  throw TypeError(message("weight ", k, " is ", type_name(weights), ", which the ",
                          name(state.type.element), " sums of \"", state.label,
                          "\" cannot hold; use a histogram of ",
                          is_complex_column(weights) ? "Kokkos::complex<double>" : "double"));
}

FillColumns<> arrange(const State& state, std::span<const RawColumn> columns) {
  const int rank = state.locator.lookups.rank;
  const int weights = static_cast<int>(columns.size()) - rank;
  if (weights != 0 && weights != state.sums.weights) {
    throw ShapeError(message("\"", state.label, "\" takes ", rank, " columns of samples and then ",
                             state.options.weights, " of weights or none, but was given ",
                             columns.size(), " in all"));
  }
  FillColumns<> arranged;
  for (int axis = 0; axis < rank; ++axis) {
    const RawColumn& keys = columns[axis];
    if (keys.constant != 0) {
      throw TypeError(message("`ones` stands for weights, not for the samples of axis ", axis));
    }
    if (is_complex_column(keys) && !state.locator.lookups.axis[axis].takes_complex()) {
      throw TypeError(message("axis ", axis, " of \"", state.label,
                              "\" is real, but its samples are ", type_name(keys),
                              "; give it complex edges"));
    }
    arranged.keys[axis] = keys;
  }
  for (int k = 0; k < state.sums.weights; ++k) {
    const RawColumn given = weights == 0 ? constant(1) : columns[rank + k];
    check_weights(state, given, k);
    for (int part = 0; part < state.sums.parts; ++part) {
      arranged.lanes[k * state.sums.parts + part] = part_of(given, part);
    }
  }
  return arranged;
}

/// The elements before the first from which a GPU can load 16 bytes at a time, if the column is so
/// long that they repay a kernel of their own.
std::int64_t unaligned_head(const RawColumn& column) {
  if (column.stride != 1 || column.size < 1 << 25) return 0;
  const std::size_t bytes = (16 - reinterpret_cast<std::uintptr_t>(column.data) % 16) % 16;
  return static_cast<std::int64_t>(bytes / element_size(column));
}

/// Fills from a part of checked columns.
void fill_part(const Instance& exec, State& state, std::span<const RawColumn> columns,
               const std::uint8_t* keep, Share part) {
  std::array<RawColumn, limits::rank + limits::weights> parts;
  std::ranges::transform(columns, parts.begin(), [&](RawColumn column) {
    if (column.data == nullptr) return column;
    const auto width = static_cast<std::int64_t>(element_size(column));
    column.data = static_cast<const char*>(column.data) + part.begin * column.stride * width;
    column.size = part.end - part.begin;
    return column;
  });
  fill_columns(exec, state, {parts.data(), columns.size()},
               keep == nullptr ? keep : keep + part.begin);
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
  if (column.size <= 0 || size == 0) return false;
  const auto width = static_cast<std::intptr_t>(element_size(column));
  const auto first = reinterpret_cast<std::intptr_t>(column.data);
  const std::intptr_t last = first + (column.size - 1) * column.stride * width;
  const auto other = reinterpret_cast<std::intptr_t>(begin);
  return std::min(first, last) < other + static_cast<std::intptr_t>(size) &&
         other < std::max(first, last) + width;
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

FillJob plan_fill(const Instance& exec, const State& state, std::span<const RawColumn> columns) {
  FillJob job{arrange(state, columns),
              state.problem(common_length(columns), columns.size() > state.axes.size()),
              {}};
  if (job.problem.arithmetic == Arithmetic::integer && state.sums.lanes() == 1 &&
      job.columns.lanes[0].data == nullptr) {
    job.problem.arithmetic = Arithmetic::count;
  }
  if (job.problem.items > 0) job.policy = choose_policy(limits_of(exec), job.problem);
  return job;
}

void fill_columns(const Instance& exec, State& state, std::span<const RawColumn> columns,
                  const std::uint8_t* keep) {
  FillJob job = plan_fill(exec, state, columns);
  job.columns.keep = keep;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    check_readable(exec, columns[i]);
    if (!overlaps(columns[i], state.sums.words, state.sums.size() * 8)) continue;
    throw OverlapError(message("column ", i, " lies in the sums of \"", state.label,
                               "\", which the fill changes; copy it first"));
  }
  if (job.problem.items == 0) return;

  if (const std::int64_t head = is_host(exec) ? 0 : unaligned_head(columns[0]); head != 0) {
    // The long part comes first, since it alone may fail for want of work space.
    fill_part(exec, state, columns, keep, {head, job.problem.items});
    return fill_part(exec, state, columns, keep, {0, head});
  }
  if (job.policy.strategy == Strategy::partition) {
    if (reserve_partition(exec, state, job.problem, job.policy))
      return fill_by_partition(exec, state, job);
    job.problem.strategy = Strategy::team_cache;
    job.policy = choose_policy(limits_of(exec), job.problem);
  }
  if (!is_host(exec) || job.policy.uses_teams()) return fill_in_teams(exec, state, job);
  fill_on_host(exec, state, job,
               [&](HostWorker& worker, Share share) { worker.add(job.columns, share); });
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
