#pragma once

#include <facet/exec/backend/stream_teams.hpp>
#include <facet/exec/dispatch.hpp>
#include <facet/exec/limits.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>

namespace facet::detail {

template <class Kernel>
struct WithScratch {
  Kernel kernel;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    // Asking for no bytes gives the start and cannot give null, so the compiler can tell that the
    // pointer is to scratch memory.
    kernel(team, static_cast<char*>(team.team_scratch(0).get_shmem(0)));
    team.team_barrier();  // A back end may give this memory to the next team.
  }
};

/// Queues `kernel(team, scratch)` for each thread of each team. `team` has the ranks, sizes and
/// barrier of Kokkos's team handle, and `scratch` is the team's level-0 scratch memory, aligned to
/// 8 bytes. The shape must be within `limits_of(exec)`.
template <ExecutionSpace Exec, class Kernel>
void launch_teams(const Exec& exec, const char* label, const TeamShape& shape,
                  const Kernel& kernel) {
  if constexpr (launches_on_stream<Exec>) {
    launch_on_stream(exec, label, shape, kernel);
  } else {
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<team_size_bound, 1>>;
    // Without the hint, Kokkos may pass a large functor through constant memory, and wait for it.
    const auto teams = Kokkos::Experimental::require(
        Policy(exec, shape.teams, shape.team_size)
            .set_scratch_size(0, Kokkos::PerTeam(shape.scratch_bytes)),
        Kokkos::Experimental::WorkItemProperty::HintLightWeight);
    Kokkos::parallel_for(kernel_label(label), teams, WithScratch<Kernel>{kernel});
  }
}

}  // namespace facet::detail
