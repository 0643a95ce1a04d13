#pragma once

#include <facet/device/backend/spaces.hpp>

#include <cstddef>

namespace facet::detail {

/// Kernels are compiled for teams of up to so many threads, which bounds a thread's registers.
inline constexpr int team_size_bound = 1024;

/// What a policy may know of the hardware behind an instance. Policies are pure functions of this,
/// so tests can describe a device that the machine lacks.
struct DeviceLimits {
  bool host = true;
  int concurrency = 1;    ///< Threads that run at once.
  int compute_units = 1;  ///< Multiprocessors of a GPU, or threads of a host space.
  int lanes = 1;          ///< Threads that run in step: a warp, a wavefront or a sub-group.
  int max_team_size = 1;  ///< Threads of the largest team that `launch_teams` takes.

  /// The scratch memory of a team that leaves room for a second team on its compute unit.
  std::size_t scratch_bytes = 0;

  /// The scratch memory of a team that has its compute unit to itself.
  std::size_t max_scratch_bytes = 0;

  /// The last cache that all compute units share, before the device's memory; 0 if unknown.
  std::size_t cache_bytes = 0;

  /// The threads of a team that leaves room for a second team on its compute unit.
  [[nodiscard]] constexpr int team_size() const { return host ? max_team_size : max_team_size / 2; }
};

struct TeamShape {
  int teams;
  int team_size;
  std::size_t scratch_bytes;
};

/// Asks the device. This is cheap enough to call before each launch.
DeviceLimits limits_of(const Instance& instance);

}  // namespace facet::detail
