#include <facet/exec/limits.hpp>

#include <facet/device/backend/gpu_runtime.hpp>
#include <facet/exec/backend/config.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>

#include "device/backend/sycl.hpp"

namespace facet::detail {
namespace {

/// What Kokkos itself tells of any space. Only tests launch teams on the host.
template <class Exec>
DeviceLimits query_limits(const Exec& exec) {
  const auto scratch = static_cast<std::size_t>(Kokkos::TeamPolicy<Exec>::scratch_size_max(0));
  const int threads = exec.concurrency();
  const int team_size = std::min(threads, runs_on_host<Exec> ? 2 : 256);
  return {.host = runs_on_host<Exec>,
          .concurrency = threads,
          .compute_units = runs_on_host<Exec> ? threads : std::max(threads / (2 * team_size), 1),
          .lanes = runs_on_host<Exec> ? 1 : Kokkos::TeamPolicy<Exec>::vector_length_max(),
          .max_team_size = team_size,
          .scratch_bytes = scratch,
          .max_scratch_bytes = scratch};
}

/// The scratch memory that Kokkos's launch reserves for a team's reductions.
[[maybe_unused]] constexpr std::size_t reserved_by_kokkos(int team_size) {
  return (static_cast<std::size_t>(team_size) + 3) * sizeof(double);
}

#ifdef FACET_GPU

DeviceLimits query_limits(const gpu::Space& exec) {
  const gpu::Properties& device = gpu::properties_of(exec);
  DeviceLimits limits{.host = false,
                      .concurrency = exec.concurrency(),
                      .compute_units = device.multiProcessorCount,
                      .lanes = device.warpSize,
                      .max_team_size = std::min(device.maxThreadsPerBlock, team_size_bound),
                      .cache_bytes = static_cast<std::size_t>(device.l2CacheSize)};
#ifdef KOKKOS_ENABLE_CUDA
  limits.scratch_bytes = device.sharedMemPerMultiprocessor / 2 - device.reservedSharedMemPerBlock;
  limits.max_scratch_bytes = device.sharedMemPerBlockOptin;
#else
  limits.scratch_bytes = device.maxSharedMemoryPerMultiProcessor / 2;
  limits.max_scratch_bytes = device.sharedMemPerBlock;
#endif
#ifndef FACET_LAUNCHES_ON_STREAMS
  limits.scratch_bytes -= reserved_by_kokkos(limits.team_size());
  // With all that Kokkos offers, it refuses a team of the largest size.
  limits.max_scratch_bytes = Kokkos::TeamPolicy<gpu::Space>::scratch_size_max(0) - 256;
#endif
  limits.scratch_bytes = std::min(limits.scratch_bytes, limits.max_scratch_bytes);
  return limits;
}

#elif defined(KOKKOS_ENABLE_SYCL)

// Kokkos claims 32 KB of scratch memory for any SYCL device, but launches with all that it has.
DeviceLimits query_limits(const Kokkos::SYCL& exec) {
  namespace info = sycl::info::device;
  const sycl::device device = exec.sycl_queue().get_device();
  DeviceLimits limits{.host = false,
                      .compute_units = compute_units_of(device),
                      .lanes = Kokkos::TeamPolicy<Kokkos::SYCL>::vector_length_max(),
                      .max_team_size = std::min(max_team_size_of(device), team_size_bound),
                      .cache_bytes = device.get_info<info::global_mem_cache_size>()};
  limits.concurrency = 2 * limits.max_team_size * limits.compute_units;
  const std::size_t local = device.get_info<info::local_mem_size>();
  limits.scratch_bytes = local / 2 - reserved_by_kokkos(limits.team_size());
  limits.max_scratch_bytes = local - reserved_by_kokkos(limits.max_team_size);
  return limits;
}

#endif

}  // namespace

DeviceLimits limits_of(const Instance& instance) {
  return std::visit([](const auto& exec) { return query_limits(exec); }, instance);
}

}  // namespace facet::detail
