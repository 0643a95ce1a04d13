#pragma once

#include <facet/core/error.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/device/backend/traits.hpp>
#include <facet/exec/dispatch.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

namespace facet {

/// Memory that the kernels of an instance, or Views of a memory space, cannot use.
class UnreachableError : public Error {
 public:
  using Error::Error;
};

/// The memory spaces of a device.
enum class MemoryKind : std::uint8_t {
  device,  ///< The device's own memory, which for a host space is `HostSpace`.
  shared,  ///< `SharedSpace`
  pinned   ///< `SharedHostPinnedSpace`
};

template <MemorySpace Memory>
inline constexpr MemoryKind memory_kind_of =
    std::same_as<Memory, Kokkos::HostSpace>     ? MemoryKind::device
    : std::same_as<Memory, detail::SharedSpace> ? MemoryKind::shared
    : std::same_as<Memory, detail::PinnedSpace> ? MemoryKind::pinned
                                                : MemoryKind::device;

/// Where data lives: a memory space of a device, and the instance that orders the work on it. An
/// instance alone stands for its own memory.
struct Location {
  Instance instance;
  MemoryKind memory;

  Location(Instance on, MemoryKind kind = MemoryKind::device)
      : instance(std::move(on)), memory(kind) {}

  template <ExecutionSpace Exec>
  Location(const Exec& exec, MemoryKind kind = MemoryKind::device) : instance(exec), memory(kind) {}
};

/// Whether kernels on `instance` can read and write what lives at `location`.
bool reaches(const Instance& instance, const Location& location);

/// Such as "the shared memory of Cuda device 1".
std::string to_string(const Location& location);

/// A View that kernels on `Exec` can use, of a type that Facet knows at run time.
template <class View, class Exec>
concept ViewFor = Kokkos::is_view_v<View> && Element<typename View::value_type> &&
                  Reaches<Exec, typename View::memory_space>;

}  // namespace facet
