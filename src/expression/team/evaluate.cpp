#include "expression/evaluate.hpp"

#include <algorithm>

#include "launch.hpp"

namespace facet::detail {

// These kernels have files of their own, so that a GPU's compiler can work on them in parallel.
extern template void launch_tiles<std::uint64_t>(const Gpu&, const Bytecode&, const Reducer*,
                                                 PartialResult*, std::int64_t);
extern template void launch_tiles<Bits128>(const Gpu&, const Bytecode&, const Reducer*,
                                           PartialResult*, std::int64_t);

std::int64_t partial_count(const Instance& instance, const Bytecode& code) {
  // A compute unit has registers for as many threads as its largest team.
  const DeviceLimits device = limits_of(instance);
  return std::clamp<std::int64_t>(Tiling(code).tiles, 1,
                                  device.compute_units * device.max_team_size);
}

void evaluate_on_gpu(const Instance& instance, const Bytecode& code, const Reducer* reducer,
                     PartialResult* partials) {
  by_kind(
      instance, [&](const auto& gpu) { evaluate_in_tiles(gpu, code, reducer, partials); }, [] {});
}

}  // namespace facet::detail
