#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/ops/call.hpp>
#include <facet/ops/program.hpp>

#include <span>
#include <vector>

#include "expression/bytecode.hpp"

// Programs that end in a filter or a histogram. Their scratch memory does not grow with the inputs.
namespace facet::detail {

/// The number of elements that pass the program's filter. It blocks.
std::int64_t count_kept(Call& call, const Program& program, Arrays inputs);

/// Stores the elements that pass in contiguous vectors of that length. It blocks.
void store_kept(Call& call, const Program& program, Arrays inputs, std::span<const Array> outputs);

/// The axis for each of the program's first results. It blocks if it has to look at them, and a
/// rule needs them all at once.
std::vector<Axis> choose_axes(Call& call, const Program& program, Arrays inputs,
                              std::span<const Bins> bins);

/// Queues a fill whose columns are the program's results.
void fill_from(Call& call, const Program& program, Arrays inputs, State& state);

}  // namespace facet::detail
