#include "endings.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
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

/// Some results of a program for a run of its elements, and its filter for them or null.
struct Piece {
  std::vector<RawColumn> columns;
  const std::uint8_t* keep;
};

/// The part of an input that stretches to indices `begin` to `end` along `axis` of `rank`.
Array part_along(const Array& input, int rank, int axis, std::int64_t begin, std::int64_t end) {
  const int own = axis - (rank - input.rank());
  return own < 0 || input.shape()[own] == 1 ? input : input.slice(own, begin, end);
}

/// Calls `body(parts, shape)` for runs of at most `most` elements, in row-major order.
template <class Body>
void for_each_run(const std::vector<Array>& inputs, const Shape& shape, int axis, std::int64_t most,
                  const Body& body) {
  const std::int64_t size = element_count(shape);
  if (size <= most) return body(inputs, shape);
  const std::int64_t step = std::max<std::int64_t>(most / (size / shape[axis]), 1);
  for (std::int64_t begin = 0; begin < shape[axis]; begin += step) {
    Shape smaller = shape;
    smaller[axis] = std::min(step, shape[axis] - begin);
    std::vector<Array> parts;
    parts.reserve(inputs.size());
    for (const Array& input : inputs) {
      parts.push_back(part_along(input, shape.rank(), axis, begin, begin + smaller[axis]));
    }
    for_each_run(parts, smaller, axis + 1, most, body);
  }
}

/// Enough to repay a launch, and on the host few enough to stay in cache.
std::int64_t piece_size(const Call& call, const Shape& shape) {
  const std::int64_t most = is_host(call.instance()) ? concurrency(call.instance()) << 16 : 1 << 23;
  return std::min(most, element_count(shape));
}

/// Calls `use(piece)` with `terms` of the program, for one run of its elements after another.
template <class Use>
void in_pieces(Call& call, const Program& program, std::span<const Term> terms, Arrays inputs,
               const Use& use) {
  const Shape shape = broadcast_shape(inputs);
  const std::int64_t most = piece_size(call, shape);
  Program stores = program.impl_without_outputs();
  for (const Term& term : terms) stores.output(term);
  if (program.impl_condition()) stores.output(*program.impl_condition());
  std::vector<Array> space;
  for (const ElementType type : stores.output_types()) space.push_back(call.scratch(type, {most}));

  std::vector<Array> whole;
  for (const Array* input : inputs) whole.push_back(*input);
  for_each_run(whole, shape, 0, most, [&](const std::vector<Array>& parts, const Shape& run) {
    const std::int64_t size = element_count(run);
    std::vector<Array> outputs;
    Piece piece{{}, nullptr};
    for (const Array& array : space) {
      outputs.push_back(array.slice(0, 0, size).reshaped(run));
      piece.columns.push_back({array.data(), size, 1, sample_type(array.type())});
    }
    run_program(call, stores, pointers_to(parts), pointers_to(outputs));
    if (program.impl_condition())
      piece.keep = static_cast<const std::uint8_t*>(space.back().data());
    piece.columns.resize(terms.size());
    use(piece);
  });
}

struct Compact {
  const std::uint8_t* keep;
  const void* from;
  void* to;
  int bytes;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& place, bool stores) const {
    if (keep[i] == 0) return;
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

/// Copies the kept elements of a piece's column to `to`, and tells how many they are.
std::int64_t compact(const Instance& instance, const RawColumn& column, const std::uint8_t* keep,
                     void* to) {
  const Compact body{keep, column.data, to, static_cast<int>(element_size(column))};
  return scan(instance, "facet::filter", column.size, body);
}

/// The program with that one result.
Program with_result(const Program& program, const Term& term) {
  Program single = program.impl_without_outputs();
  if (program.impl_condition()) single.filter(*program.impl_condition());
  single.output(term);
  return single;
}

Extremes extremes_of(Call& call, const Program& program, const Term& term, Arrays inputs) {
  Extremes all;
  std::optional<Array> kept;
  in_pieces(call, program, {&term, 1}, inputs, [&](const Piece& piece) {
    RawColumn samples = piece.columns[0];
    if (piece.keep != nullptr) {
      if (!kept) kept = call.scratch(term.type, {samples.size});  // The first is the longest.
      samples.size = compact(call.instance(), samples, piece.keep, kept->data());
      samples.data = kept->data();
    }
    all.join(find_extremes(call.instance(), samples));
  });
  return all;
}

RawColumn all_samples(Call& call, const Program& program, const Term& term, Arrays inputs) {
  const Program single = with_result(program, term);
  const bool filters = program.impl_condition().has_value();
  const Array samples = call.scratch(
      term.type, filters ? Shape{count_kept(call, single, inputs)} : broadcast_shape(inputs));
  filters ? store_kept(call, single, inputs, {&samples, 1}) : run(call, single, inputs, samples);
  return {samples.data(), samples.size(), 1, sample_type(term.type)};
}

}  // namespace

std::int64_t count_kept(Call& call, const Program& program, Arrays inputs) {
  Program counter = program.impl_without_outputs();
  counter.reduce(Reduction::sum, *program.impl_condition());
  const Array count = call.scratch(ElementType::i64, {});
  run_fold(call, counter, broadcast_shape(inputs), inputs, count);
  return read_count(call, count);
}

void store_kept(Call& call, const Program& program, Arrays inputs, std::span<const Array> outputs) {
  std::int64_t done = 0;
  in_pieces(call, program, program.impl_results(), inputs, [&](const Piece& piece) {
    std::int64_t kept = 0;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      char* to = static_cast<char*>(outputs[k].data()) + done * size_of(outputs[k].type());
      kept = compact(call.instance(), piece.columns[k], piece.keep, to);
    }
    done += kept;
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
  in_pieces(call, program, program.impl_results(), inputs,
            [&](const Piece& piece) { fill_columns(instance, state, piece.columns, piece.keep); });
}

}  // namespace facet::detail
