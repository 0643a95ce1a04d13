#include "fused_fill.hpp"

#include "exec/loops.hpp"
#include "expression/host/block_evaluator.hpp"
#include "histogram/fill/host/driver.hpp"
#include "program_source.hpp"

namespace facet::detail {

bool fill_fused(const Instance& instance, FillJob job, const Bytecode& code, InputTypes types) {
  // On the host, each thread adds a block of results as soon as it has worked them out.
  const auto source = [&](std::span<BlockAdder* const> adders, Share share) {
    BlockEvaluator evaluator(code, share);
    RawColumn results[limits::program_arrays];
    while (const int count = evaluator.advance()) {
      for (std::size_t k = 0; k < types.size(); ++k) {
        results[k] = {evaluator.result(static_cast<int>(k)), count, 1, *types[k]};
      }
      adders[0]->add(arrange(*job.state, {results, types.size()}, evaluator.condition()),
                     {0, count});
    }
  };
  bool filled = true;
  by_kind(
      instance, [&](const auto& gpu) { filled = fill_from_program(gpu, job, code, types); },
      [&] { fill_on_host(instance, {&job, 1}, std::cref(source)); });
  if (filled) job.state->history.add_fill(types.size() > job.state->axes.size());
  return filled;
}

}  // namespace facet::detail
