#include <facet/core/message.hpp>
#include <facet/device/discover.hpp>
#include <facet/device/instance.hpp>
#include <facet/device/select.hpp>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "device/backend/probe.hpp"

namespace facet {
namespace {

using detail::message;

/// The current facts of a device that may have been found before Kokkos started, or described by
/// hand. Selection refuses one that is absent or cannot run this build, and says why.
Device on_this_machine(const Device& device) {
  Device found = find_device(message(name(device.kind), ":", device.index));
  if (found.backend != device.backend) {
    throw NoDeviceError(message(device.name, " has the back end '", device.backend,
                                "', but on this machine it has '", found.backend, "'"));
  }
  return found;
}

/// Throws unless Kokkos can start on one of the probe's GPUs. Returns the best such, or nothing if
/// any that Kokkos might pick by itself will do.
std::optional<int> gpu_for_host_work(const detail::GpuProbe& probe) {
  std::vector<int> usable;
  std::string reasons;
  for (const Device& gpu : devices()) {
    if (gpu.kind != DeviceKind::gpu) continue;
    if (gpu.obstacle.empty()) usable.push_back(gpu.index);
    if (!gpu.obstacle.empty()) reasons += message("\n  ", gpu.name, " ", gpu.obstacle);
  }
  if (usable.empty()) {
    if (reasons.empty()) {
      reasons =
          message(" ", probe.gpus.empty() ? probe.failure : "KOKKOS_VISIBLE_DEVICES names none");
    }
    throw InitializationError(message(
        "Kokkos was built for ", Kokkos::DefaultExecutionSpace::name(),
        ", and starts only with a GPU, even for work on the host. Run where there is one, or "
        "build with a host-only Kokkos. No GPU is usable here:",
        reasons));
  }
  const bool all_will_do =
      reasons.empty() && std::cmp_less(std::ranges::max(usable), usable.size());
  return all_will_do ? std::nullopt : std::optional(usable.front());
}

template <class First, class... Rest>
Instance default_instance(TypeList<First, Rest...> /*list*/, const std::string& backend) {
  if constexpr (sizeof...(Rest) > 0) {
    if (backend != detail::lower_case(First::name())) {
      return default_instance(TypeList<Rest...>{}, backend);
    }
  }
  return First();
}

}  // namespace

Kokkos::InitializationSettings initialization_settings(const Device& device) {
  const Device found = on_this_machine(device);
  Kokkos::InitializationSettings settings;
  if (const auto& probe = detail::gpu_probe()) {
    const std::optional<int> gpu = found.ordinal ? found.index : gpu_for_host_work(*probe);
    if (gpu) settings.set_device_id(*gpu);
  }
  return settings;
}

Device device_of(const Instance& instance) {
  const auto [backend, concurrency] = std::visit(
      [](const auto& exec) {
        return std::pair(detail::lower_case(exec.name()), static_cast<int>(exec.concurrency()));
      },
      instance);
  const std::optional<int> ordinal = detail::ordinal_of(instance);
  for (Device& device : devices()) {
    if (device.backend != backend || device.ordinal != ordinal) continue;
    if (device.kind == DeviceKind::cpu) device.concurrency = device.compute_units = concurrency;
    return std::move(device);
  }
  throw NoDeviceError(message("the instance runs on GPU ", ordinal.value_or(0),
                              ", which KOKKOS_VISIBLE_DEVICES leaves out"));
}

Instance instance_of(const Device& device) {
  if (!Kokkos::is_initialized()) {
    throw InitializationError(message("cannot run on ", device.name,
                                      " before Kokkos::initialize or after Kokkos::finalize"));
  }
  const Device found = on_this_machine(device);
  if (!found.ordinal || found.started_on) return default_instance(ExecutionSpaces{}, found.backend);
  if (std::optional<Instance> instance = detail::new_gpu_instance(*found.ordinal)) return *instance;
  throw NoDeviceError(message(found.name, " takes no work: it is full, or another process has it"));
}

detail::Visit::~Visit() {
  const auto* exec = std::get_if<Kokkos::DefaultExecutionSpace>(&instance_);
  if (exec != nullptr && Kokkos::is_initialized() && *exec != Kokkos::DefaultExecutionSpace()) {
    exec->fence("facet::visit");
  }
}

}  // namespace facet
