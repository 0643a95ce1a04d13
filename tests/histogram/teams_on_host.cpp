#include "teams_on_host.hpp"

#include "histogram/fill/team/partition.hpp"

namespace facet::test {

void fill_in_teams_on_host(detail::State& state, std::span<const detail::RawColumn> columns) {
  const detail::DefaultFloatMode mode;  // A GPU has this mode, whatever the program's is.
  const Kokkos::DefaultHostExecutionSpace host;
  const detail::FillJob job = plan_fill(gpu_on_host(), state, columns);
  if (job.problem.items == 0) return;
  const detail::Samples samples = arrange(state, columns, nullptr);
  if (job.policy.strategy == Strategy::partition) {
    state.partition.grow(host, job.policy.workspace_bytes());
    fill_by_partition(host, job, samples);
  } else {
    fill_in_teams(host, job, samples);
  }
  host.fence();
}

}  // namespace facet::test
