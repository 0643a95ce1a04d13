#include "probe.hpp"

#include <Kokkos_Core.hpp>
#include <cstdlib>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace facet::detail {

const std::optional<GpuProbe>& gpu_probe() {
  static const std::optional<GpuProbe> probe = probe_gpus();
  return probe;
}

std::vector<Device> visible_gpus() {
  const auto& probe = gpu_probe();
  if (!probe) return {};
  const char* list = std::getenv("KOKKOS_VISIBLE_DEVICES");
  return visible_gpus(probe->gpus,
                      list != nullptr ? std::optional<std::string>(list) : std::nullopt);
}

int default_host_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  return omp_get_max_threads();
#else
  return 0;
#endif
}

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)

std::optional<GpuProbe> probe_gpus() { return std::nullopt; }

std::optional<int> ordinal_of(const Instance& /*instance*/) { return std::nullopt; }

int kokkos_device_id() { return Kokkos::device_id(); }

std::uint64_t free_gpu_memory(int /*ordinal*/) { return 0; }

std::optional<Instance> new_gpu_instance(int /*ordinal*/) { return std::nullopt; }

#endif

}  // namespace facet::detail
