#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <algorithm>

// Sizes of a SYCL device that both discovery and the launch of teams need.

namespace facet::detail {

/// The groups of execution units that share scratch memory. Intel counts each unit by itself.
inline int compute_units_of(const sycl::device& device) {
  auto units = device.get_info<sycl::info::device::max_compute_units>();
  if (device.has(sycl::aspect::ext_intel_gpu_eu_count_per_subslice)) {
    units /= device.get_info<sycl::ext::intel::info::device::gpu_eu_count_per_subslice>();
  }
  return static_cast<int>(std::max(units, 1U));
}

/// The largest team that Kokkos launches there.
inline int max_team_size_of(const sycl::device& device) {
  const auto size = static_cast<int>(device.get_info<sycl::info::device::max_work_group_size>());
#ifdef KOKKOS_IMPL_ARCH_NVIDIA_GPU
  return std::min(size, 256);
#else
  return size;
#endif
}

}  // namespace facet::detail

#endif
