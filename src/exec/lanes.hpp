#pragma once

#include <facet/core/arithmetic.hpp>
#include <facet/exec/dispatch.hpp>
#include <facet/exec/limits.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

// Loops in which several vector lanes of a GPU work on each item. They also run on a host space,
// where one thread takes the lanes in turn.
//
// A back end may give an item fewer threads than it has lanes, as SYCL does if it compiles a kernel
// for a small sub-group. So a variable cannot carry a lane's value from one vector loop to the
// next.

namespace facet::detail {

template <class Body>
struct ItemPerThread {
  Body body;
  std::int64_t items;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::int64_t i = std::int64_t{team.league_rank()} * team.team_size() + team.team_rank();
    if (i < items) body(team, i);
  }
};

/// Queues `body(team, i)` for each i below `items`. Each call runs on one thread of a team, which
/// has `lanes` vector lanes and `scratch_bytes` of scratch memory. A team has `TeamLanes` lanes in
/// all. On CUDA, Kokkos throws unless a multiprocessor has the threads and the scratch memory for
/// as many teams as `Bounds` asks for.
template <class Bounds = Kokkos::LaunchBounds<128>, int TeamLanes = Bounds::maxTperB, class Exec,
          class Body>
void for_each_in_lanes(const Exec& exec, const char* label, std::int64_t items, int lanes,
                       const Body& body, std::size_t scratch_bytes = 0) {
  const int team_lanes = std::min(TeamLanes, limits_of(exec).max_team_size);
  const int threads = std::max(team_lanes / lanes, 1);
  Kokkos::TeamPolicy<Exec, Bounds> teams(exec, divide_up(items, threads), threads, lanes);
  // SYCL would count a request for each thread once for each of its lanes, and refuse the team.
  teams.set_scratch_size(0, Kokkos::PerTeam(threads * scratch_bytes));
  Kokkos::parallel_for(kernel_label(label), teams, ItemPerThread<Body>{body, items});
}

/// The number of lanes that should share a sum of about `terms` terms, so that each has a few.
inline int lanes_for(std::int64_t terms, int device_lanes) {
  return static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::clamp<std::int64_t>(terms / 4, 1, device_lanes))));
}

}  // namespace facet::detail
