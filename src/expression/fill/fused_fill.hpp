#pragma once

#include "expression/bytecode.hpp"
#include "histogram/fill/fill.hpp"

namespace facet::detail {

/// Fills a histogram straight from the evaluator, whose results are the job's inputs and have these
/// types. Returns false, and does nothing, if a GPU has no kernel for that; see `ProgramSource`.
[[nodiscard]] bool fill_fused(const Instance& instance, FillJob job, const Bytecode& code,
                              InputTypes types);

}  // namespace facet::detail
