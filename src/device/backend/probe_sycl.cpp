#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <facet/core/message.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "device/host.hpp"
#include "probe.hpp"
#include "sycl.hpp"

namespace facet::detail {
namespace {

/// The devices that Kokkos can start on, by ordinal. If Kokkos was built for no GPU architecture,
/// they include any CPU that SYCL can use.
const std::vector<sycl::device>& sycl_devices() {
  static const std::vector<sycl::device> all = Kokkos::Impl::get_sycl_devices();
  return all;
}

Aspects aspects_of(const sycl::device& device) {
  using Own = sycl::aspect;
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  constexpr std::array<std::pair<Aspect, Own>, 15> names{
      {{Aspect::fp16, Own::fp16},
       {Aspect::fp64, Own::fp64},
       {Aspect::atomic64, Own::atomic64},
       {Aspect::usm_device_allocations, Own::usm_device_allocations},
       {Aspect::usm_host_allocations, Own::usm_host_allocations},
       {Aspect::usm_shared_allocations, Own::usm_shared_allocations},
       {Aspect::usm_system_allocations, Own::usm_system_allocations},
       {Aspect::usm_atomic_host_allocations, Own::usm_atomic_host_allocations},
       {Aspect::usm_atomic_shared_allocations, Own::usm_atomic_shared_allocations},
       // Kokkos makes its queues without profiling, so only a tag can tell the time.
       {Aspect::queue_profiling, Own::ext_oneapi_queue_profiling_tag},
       {Aspect::image, Own::image},
       {Aspect::online_compiler, Own::online_compiler},
       {Aspect::online_linker, Own::online_linker},
       {Aspect::emulated, Own::emulated},
       {Aspect::host_debuggable, Own::host_debuggable}}};
#pragma clang diagnostic pop
  Aspects aspects;
  for (const auto& [aspect, own] : names) aspects.set(aspect, device.has(own));
  return aspects;
}

Device probe_device(const sycl::device& device, int ordinal) {
  namespace info = sycl::info::device;
  const Aspects aspects = aspects_of(device);
  return {
      .kind = DeviceKind::gpu,
      .backend = "sycl",
      .ordinal = ordinal,
      .model = device.get_info<info::name>(),
      .memory = device.get_info<info::global_mem_size>(),
      .scratch = static_cast<std::uint64_t>(Kokkos::TeamPolicy<Kokkos::SYCL>::scratch_size_max(0)),
      .concurrency = static_cast<int>(2 * device.get_info<info::max_work_group_size>() *
                                      device.get_info<info::max_compute_units>()),
      .compute_units = compute_units_of(device),
      .aspects = aspects,
      .obstacle = aspects.has(Aspect::usm_device_allocations)
                      ? ""
                      : "has no unified shared memory, which Kokkos needs"};
}

}  // namespace

std::optional<GpuProbe> probe_gpus() {
  GpuProbe probe;
  try {
    for (const sycl::device& device : sycl_devices()) {
      probe.gpus.push_back(probe_device(device, static_cast<int>(probe.gpus.size())));
    }
    if (probe.gpus.empty()) probe.failure = "SYCL lists no device of the kind that Kokkos needs";
  } catch (const sycl::exception& failure) {
    probe = {{}, failure.what()};
  }
  return probe;
}

std::optional<int> ordinal_of(const Instance& instance) {
  const auto* exec = std::get_if<Kokkos::SYCL>(&instance);
  if (exec == nullptr) return std::nullopt;
  // A user's queue may be on one tile of a listed GPU.
  for (sycl::device device = exec->sycl_queue().get_device();;
       device = device.get_info<sycl::info::device::parent_device>()) {
    const auto place = std::ranges::find(sycl_devices(), device);
    if (place != sycl_devices().end()) return static_cast<int>(place - sycl_devices().begin());
  }
}

// Kokkos 5.0 forgets its device id when any instance ends, and `Kokkos::device_id` then aborts.
int kokkos_device_id() {
  const std::optional<int> own = ordinal_of(Kokkos::SYCL());
  const std::vector<Device> gpus = visible_gpus();
  return std::ranges::find(gpus, own, &Device::ordinal)->index;
}

std::uint64_t free_gpu_memory(int ordinal) {
  const sycl::device& device = sycl_devices().at(static_cast<std::size_t>(ordinal));
  if (device.is_cpu()) return free_host_memory();
  if (!device.has(sycl::aspect::ext_intel_free_memory)) return 0;
  return device.get_info<sycl::ext::intel::info::device::free_memory>();
}

std::optional<Instance> new_gpu_instance(int ordinal) {
  try {
    return Kokkos::SYCL(sycl::queue(sycl_devices().at(static_cast<std::size_t>(ordinal)),
                                    sycl::property::queue::in_order()));
  } catch (const sycl::exception&) {
    return std::nullopt;
  } catch (const std::runtime_error&) {  // The GPU has no room for the instance's workspace.
    return std::nullopt;
  }
}

}  // namespace facet::detail

#endif
