#pragma once

#include <facet/core/error.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/device/backend/traits.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <string>

namespace facet::detail {

/// The hardware whose size bounds a memory space. Shared memory migrates, so it can fill both.
enum class Backing : std::uint8_t { host, gpu, both };

template <MemorySpace Memory>
inline constexpr Backing backing_of =
    std::same_as<Memory, Kokkos::HostSpace> || std::same_as<Memory, PinnedSpace> ? Backing::host
    : Reaches<Kokkos::DefaultHostExecutionSpace, Memory>                         ? Backing::both
                                                                                 : Backing::gpu;

/// One allocation, without its types.
struct Allocation {
  std::string label;
  const char* space;
  Backing backing;
  std::size_t element_size;
  std::initializer_list<std::uint64_t> extents;
};

/// Throws `OutOfMemoryError` if the allocation could not succeed even with all memory free.
void check_fits(const Instance& instance, const Allocation& allocation);

/// Throws `OutOfMemoryError` in place of what Kokkos threw.
[[noreturn]] void throw_allocation_failure(const Allocation& allocation,
                                           const std::exception& cause);

/// An uninitialised View, allocated on `exec` and labelled "facet::" + `label`. Throws
/// `OutOfMemoryError`: at once if it is larger than the memory behind its space, or when Kokkos
/// fails to allocate it. A negative extent counts as a huge one.
template <class View, ExecutionSpace Exec, std::integral... Extents>
  requires(Kokkos::is_view_v<View> && sizeof...(Extents) == View::rank_dynamic())
View allocate(const Exec& exec, const std::string& label, Extents... extents) {
  using Memory = typename View::memory_space;
  // An element with the View's compile-time extents, such as double[3] for double*[3].
  std::size_t element_size = sizeof(typename View::value_type);
  if constexpr (View::rank() > View::rank_dynamic()) {
    for (unsigned r = View::rank_dynamic(); r < View::rank(); ++r) {
      element_size *= View::static_extent(r);
    }
  }
  const std::initializer_list<std::uint64_t> sizes{static_cast<std::uint64_t>(extents)...};
  const Allocation allocation{"facet::" + label, Memory::name(), backing_of<Memory>, element_size,
                              sizes};
  check_fits(exec, allocation);
  try {
    if constexpr (Reaches<Exec, Memory>) {
      return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, allocation.label),
                  static_cast<std::size_t>(extents)...);
    } else {  // Kokkos takes no instance for memory beyond its reach, such as a GPU's host mirror.
      return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, allocation.label),
                  static_cast<std::size_t>(extents)...);
    }
  } catch (const std::exception& cause) {
    throw_allocation_failure(allocation, cause);
  }
}

}  // namespace facet::detail
