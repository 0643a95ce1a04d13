#include "column_source.hpp"
#include "exec/loops.hpp"

namespace facet::detail {

void fill_on_gpu(const Instance& gpu, const FillJob& job, const Samples& samples) {
  by_kind(gpu, [&](const auto& exec) { fill_in_teams(exec, job, samples); }, [] {});
}

}  // namespace facet::detail
