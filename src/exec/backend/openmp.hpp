#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace facet::detail {

/// Whether this thread may start a kernel on the host space `Exec`. Kokkos 5.2 aborts if one starts
/// inside an OpenMP region, unless that region is the outermost and nesting is switched on.
template <class Exec>
bool can_fork_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::same_as<Exec, Kokkos::OpenMP>) {
    const int level = omp_get_level();
    return level == 0 || (level == 1 && omp_get_max_active_levels() > 1);
  } else
#endif
    return true;
}

}  // namespace facet::detail
