#include "partition.hpp"

#include "exec/loops.hpp"

namespace facet::detail {

void partition_on_gpu(const Instance& gpu, const FillJob& job, const Samples& samples) {
  by_kind(gpu, [&](const auto& exec) { fill_by_partition(exec, job, samples); }, [] {});
}

}  // namespace facet::detail
