#include <facet/device/backend/traits.hpp>
#include <facet/device/discover.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/parse_number.hpp"
#include "core/text.hpp"
#include "device/backend/probe.hpp"
#include "host.hpp"

namespace facet {
namespace {

/// The facts that Kokkos itself gives. It knows a GPU's sizes only while it is running.
template <class Exec>
Device from_traits() {
  Device device{.backend = detail::lower_case(Exec::name()),
                .aspects = detail::static_aspects<Exec>()};
  const bool running = Kokkos::is_initialized();
  if (running) device.concurrency = Exec().concurrency();
  if (running || detail::runs_on_host<Exec>) {
    device.scratch = static_cast<std::uint64_t>(Kokkos::TeamPolicy<Exec>::scratch_size_max(0));
  }
  return device;
}

template <class Exec>
Device host_device() {
  Device device = from_traits<Exec>();
  if (!Kokkos::is_initialized()) {
    device.concurrency = device.backend == "serial" ? 1 : detail::default_host_threads();
  }
  device.index = std::same_as<Exec, Kokkos::DefaultHostExecutionSpace> ? 0 : 1;
  device.model = detail::host().model;
  device.memory = detail::host().memory;
  device.compute_units = device.concurrency;
  return device;
}

template <class Exec>
std::vector<Device> gpu_devices() {
  const std::optional<int> own =
      Kokkos::is_initialized() ? std::optional(detail::kokkos_device_id()) : std::nullopt;
  std::vector<Device> gpus = detail::visible_gpus();
  if (!detail::gpu_probe()) {  // The one GPU in sight is then the one that Kokkos starts on.
    Device& gpu = gpus.emplace_back(from_traits<Exec>());
    gpu.kind = DeviceKind::gpu;
    gpu.index = own.value_or(0);
    gpu.model = "GPU";
  }
  for (Device& gpu : gpus) {
    gpu.started_on = gpu.index == own;
    if (!gpu.started_on) continue;
    const Device by_kokkos = from_traits<Exec>();
    gpu.scratch = by_kokkos.scratch;
    gpu.concurrency = by_kokkos.concurrency;
  }
  return gpus;
}

template <class Exec>
void add_devices(std::vector<Device>& found) {
  if constexpr (detail::runs_on_host<Exec>) {
    found.push_back(host_device<Exec>());
  } else {
    for (Device& gpu : gpu_devices<Exec>()) found.push_back(std::move(gpu));
  }
}

template <class... Spaces>
std::vector<Device> devices_of(TypeList<Spaces...> /*list*/) {
  std::vector<Device> found;
  (add_devices<Spaces>(found), ...);
  return found;
}

}  // namespace

bool detail::is_assigned(const Device& device) {
  const char* id = std::getenv("KOKKOS_DEVICE_ID");
  return id != nullptr && device.kind == DeviceKind::gpu &&
         parse_number<int>(trimmed(id)) == device.index;
}

std::vector<Device> devices(const Process& process) {
  std::vector<Device> found = devices_of(ExecutionSpaces{});
  for (Device& device : found) {
    device.process = process;
    device = described(std::move(device));
    // Twice the score puts an assigned GPU before any other.
    if (!Kokkos::is_initialized() && detail::is_assigned(device)) device.score *= 2;
  }
  std::ranges::stable_sort(found, is_better);
  return found;
}

std::uint64_t free_memory(const Device& device) {
  if (device.kind == DeviceKind::cpu) return detail::free_host_memory();
  return device.ordinal ? detail::free_gpu_memory(*device.ordinal) : 0;
}

}  // namespace facet
