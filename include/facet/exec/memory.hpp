#pragma once

#include <facet/device/backend/spaces.hpp>
#include <facet/exec/dispatch.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace facet::detail {

/// Copies within the host's memory, after the instance's earlier work, and waits.
void copy_on_host(const Instance& host, void* to, const void* from, std::size_t bytes);

/// Queues a copy between memory spaces, of which `exec` reaches at least one.
template <MemorySpace To, MemorySpace From, ExecutionSpace Exec>
void copy_memory(const Exec& exec, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (runs_on_host<Exec> && Reaches<Exec, To> && Reaches<Exec, From>) {
    copy_on_host(exec, to, from, bytes);
  } else {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    Kokkos::deep_copy(
        exec, Kokkos::View<char*, To, Unmanaged>(static_cast<char*>(to), bytes),
        Kokkos::View<const char*, From, Unmanaged>(static_cast<const char*>(from), bytes));
  }
}

/// Copies from the host to memory that `exec` reaches, in the order of its work. The source may be
/// freed as soon as this returns, so a back end that does not stage such copies waits.
void upload(const Instance& exec, void* to, std::span<const std::byte> from);

/// Copies to the host, and waits.
void download(const Instance& exec, std::span<std::byte> to, const void* from);

/// Asks Linux to back a large, untouched array of a host space with huge pages, which saves page
/// faults at first and misses in the address cache later.
void prefer_huge_pages(const Instance& exec, void* data, std::size_t bytes);

/// Memory that one call keeps for the next.
struct Workspace {
  /// Makes it at least so large, in the memory of `exec`. What it held is lost. On a GPU the
  /// memory that it outgrew last is kept, since freeing that would wait for the whole device.
  void grow(const Instance& exec, std::size_t least_bytes);

  std::shared_ptr<std::byte> memory;
  std::size_t bytes = 0;
  std::optional<int> gpu;
  std::shared_ptr<std::byte> outgrown;
};

}  // namespace facet::detail
