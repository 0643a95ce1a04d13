#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/ops/call.hpp>
#include <facet/ops/program.hpp>

#include <span>
#include <vector>

#include "expression/bytecode.hpp"

// Programs whose results go to a filter or a histogram. Unless a fill can be fused, they are
// evaluated in chunks, so that their scratch memory does not grow with the inputs.
namespace facet::detail {

/// Stores the elements that pass the filter in vectors that are contiguous. It blocks.
void store_selected(Call& call, const Program& program, Arrays inputs,
                    std::span<const Array> outputs);

/// Chooses an axis for each of the program's first results. It blocks if it has to look at them. A
/// `BinRule` needs a whole result in memory.
std::vector<Axis> choose_axes(Call& call, const Program& program, Arrays inputs,
                              std::span<const Bins> bins);

/// Queues a fill whose columns are the program's results.
void fill_from(Call& call, const Program& program, Arrays inputs, State& state);

}  // namespace facet::detail
