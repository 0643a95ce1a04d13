#pragma once

#include <facet/device/backend/spaces.hpp>
#include <facet/device/facts.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What only a back end's own runtime can tell. A back end with no probe answers with nothing, and
// discovery falls back on Kokkos's traits.
namespace facet::detail {

struct GpuProbe {
  std::vector<Device> gpus;  ///< By ordinal, with the facts of the hardware alone.
  std::string failure;       ///< The runtime's reason, if it found none.
};

/// Asks the GPU runtime, without creating a context.
std::optional<GpuProbe> probe_gpus();

/// What `probe_gpus` answered when it was first asked.
const std::optional<GpuProbe>& gpu_probe();

/// The probe's GPUs that `KOKKOS_VISIBLE_DEVICES` leaves, with Kokkos's device id as their index.
std::vector<Device> visible_gpus();

/// The device id of the GPU that Kokkos has started on.
int kokkos_device_id();

/// The GPU that the instance runs on, if it is one of the probe's.
std::optional<int> ordinal_of(const Instance& instance);

/// The free bytes on one of the probe's GPUs, or 0 if no further context can be made there.
std::uint64_t free_gpu_memory(int ordinal);

/// An instance that owns a new stream on one of the probe's GPUs, if the stream can be made.
std::optional<Instance> new_gpu_instance(int ordinal);

/// The threads that the threaded host space would start with by default; 0 if unknown.
int default_host_threads();

}  // namespace facet::detail
