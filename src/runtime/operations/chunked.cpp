#include "chunked.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <optional>

#include "builtin.hpp"
#include "exec/scan.hpp"
#include "expression/evaluate.hpp"
#include "expression/fill/fused_fill.hpp"
#include "expression/numbers.hpp"
#include "histogram/binning/summary.hpp"
#include "histogram/fill/fill.hpp"

namespace facet::detail {
namespace {

/// Some results of a program for consecutive elements. The mask is null unless the program filters.
struct Chunk {
  std::vector<RawColumn> columns;
  const std::uint8_t* mask;
};

/// The slice of an input that broadcasts to indices `begin` to `end` along `axis` of `rank` axes.
Array slice_along(const Array& input, int rank, int axis, std::int64_t begin, std::int64_t end) {
  const int own = axis - (rank - input.rank());
  return own < 0 || input.shape()[own] == 1 ? input : input.slice(own, begin, end);
}

/// Calls `body(slices, shape)` for chunks of at most `most` elements, in row-major order.
template <class Body>
void for_each_chunk(const std::vector<Array>& inputs, const Shape& shape, int axis,
                    std::int64_t most, const Body& body) {
  const std::int64_t size = element_count(shape);
  if (size <= most) return body(inputs, shape);
  const std::int64_t step = std::max<std::int64_t>(most / (size / shape[axis]), 1);
  for (std::int64_t begin = 0; begin < shape[axis]; begin += step) {
    Shape smaller = shape;
    smaller[axis] = std::min(step, shape[axis] - begin);
    std::vector<Array> slices;
    slices.reserve(inputs.size());
    for (const Array& input : inputs) {
      slices.push_back(slice_along(input, shape.rank(), axis, begin, begin + smaller[axis]));
    }
    for_each_chunk(slices, smaller, axis + 1, most, body);
  }
}

/// Evaluates `terms` of the program one chunk after another, and calls `use(chunk)` for each.
template <class Use>
void evaluate_in_chunks(Call& call, const Program& program, std::span<const Term> terms,
                        Arrays inputs, const Use& use) {
  const Shape shape = broadcast_shape(inputs);
  // A chunk has enough elements to repay a launch, and on the host few enough to stay in cache.
  const auto ideal = is_host(call.instance()) ? concurrency(call.instance()) << 16 : 1 << 23;
  const std::int64_t most = std::min<std::int64_t>(ideal, element_count(shape));
  Program stores = program.impl_without_outputs();
  for (const Term& term : terms) stores.output(term);
  if (program.impl_condition()) stores.output(*program.impl_condition());
  std::vector<Array> buffers;
  for (const ElementType type : stores.output_types()) {
    buffers.push_back(call.scratch(type, {most}));
  }

  std::vector<Array> whole;
  for (const Array* input : inputs) whole.push_back(*input);
  for_each_chunk(whole, shape, 0, most,
                 [&](const std::vector<Array>& slices, const Shape& extents) {
                   const std::int64_t size = element_count(extents);
                   std::vector<Array> outputs;
                   Chunk chunk{{}, nullptr};
                   for (const Array& array : buffers) {
                     outputs.push_back(array.slice(0, 0, size).reshaped(extents));
                     chunk.columns.push_back({array.data(), size, 1, sample_type(array.type())});
                   }
                   run_program(call, stores, pointers_to(slices), pointers_to(outputs));
                   if (program.impl_condition()) {
                     chunk.mask = static_cast<const std::uint8_t*>(buffers.back().data());
                   }
                   chunk.columns.resize(terms.size());
                   use(chunk);
                 });
}

struct Compact {
  const std::uint8_t* mask;
  const void* from;
  void* to;
  int bytes;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& place, bool stores) const {
    if (mask[i] == 0) return;
    if (stores) copy<16>(i, place);
    ++place;
  }

  template <int Bytes>
  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t i, std::int64_t place) const {
    if constexpr (Bytes > 1) {
      if (bytes != Bytes) return copy<Bytes / 2>(i, place);
    }
    static_cast<BitsOf<Bytes>*>(to)[place] = static_cast<const BitsOf<Bytes>*>(from)[i];
  }
};

/// Copies the elements that the mask selects to `to`, and returns their number.
std::int64_t compact(const Instance& instance, const RawColumn& column, const std::uint8_t* mask,
                     void* to) {
  const Compact body{mask, column.data, to, static_cast<int>(element_size(column))};
  return scan(instance, "facet::filter", column.size, body);
}

Extremes extremes_of(Call& call, const Program& program, const Term& term, Arrays inputs) {
  Extremes all;
  std::optional<Array> selected;
  evaluate_in_chunks(call, program, {&term, 1}, inputs, [&](const Chunk& chunk) {
    RawColumn samples = chunk.columns[0];
    if (chunk.mask != nullptr) {
      // No later chunk is longer than the first.
      if (!selected) selected = call.scratch(term.type, {samples.size});
      samples.size = compact(call.instance(), samples, chunk.mask, selected->data());
      samples.data = selected->data();
    }
    all.join(find_extremes(call.instance(), samples));
  });
  return all;
}

RawColumn all_samples(Call& call, const Program& program, const Term& term, Arrays inputs) {
  const bool filters = program.impl_condition().has_value();
  Program single = program.impl_without_outputs();
  if (filters) single.filter(*program.impl_condition());
  single.output(term);
  const Array samples = call.scratch(
      term.type, filters ? Shape{count_selected(call, single, inputs)} : broadcast_shape(inputs));
  filters ? store_selected(call, single, inputs, {&samples, 1})
          : run_program(call, single, inputs, std::array{&samples});
  return {samples.data(), samples.size(), 1, sample_type(term.type)};
}

}  // namespace

void store_selected(Call& call, const Program& program, Arrays inputs,
                    std::span<const Array> outputs) {
  std::int64_t done = 0;
  evaluate_in_chunks(call, program, program.impl_results(), inputs, [&](const Chunk& chunk) {
    std::int64_t selected = 0;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      char* to = static_cast<char*>(outputs[k].data()) + done * size_of(outputs[k].type());
      selected = compact(call.instance(), chunk.columns[k], chunk.mask, to);
    }
    done += selected;
  });
}

std::vector<Axis> choose_axes(Call& call, const Program& program, Arrays inputs,
                              std::span<const Bins> bins) {
  std::vector<Axis> axes;
  for (const Bins& each : bins) {
    const Term& term = program.impl_results()[axes.size()];
    if (needs_only_extremes(each)) {
      axes.push_back(choose_axis(extremes_of(call, program, term, inputs), each));
    } else {
      const RawColumn samples = std::holds_alternative<BinRule>(each.choice())
                                    ? all_samples(call, program, term, inputs)
                                    : RawColumn{.type = sample_type(term.type)};
      axes.push_back(choose_axis(call.instance(), samples, each));
    }
  }
  return axes;
}

void fill_from(Call& call, const Program& program, Arrays inputs, State& state) {
  const Instance& instance = call.instance();
  const Bytecode code = bind(program, broadcast_shape(inputs), inputs, {});
  std::optional<SampleType> room[limits::program_arrays];
  const std::span types(room, program.output_types().size());
  std::ranges::transform(program.output_types(), room,
                         [](ElementType type) { return sample_type(type); });
  check_inputs(state, types);
  const FillJob job = plan_fill(limits_of(instance), state, types, code.size);
  if (code.size == 0 || fill_fused(instance, job, code, types)) return;
  evaluate_in_chunks(call, program, program.impl_results(), inputs, [&](const Chunk& chunk) {
    fill_columns(instance, state, chunk.columns, chunk.mask);
  });
}

}  // namespace facet::detail
