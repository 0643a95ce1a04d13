#pragma once

#include <facet/device/backend/spaces.hpp>
#include <facet/device/dispatch.hpp>
#include <facet/histogram/detail/share.hpp>

#include "../core/float_mode.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>

// Kernels and copies on an `Instance`. Each host space compiles one kernel for all of them.

namespace facet::detail {

void fence(const Instance& exec);

/// Asks Linux to back a large, untouched array of a host space with huge pages, which saves page
/// faults at first and misses in the address cache later.
void prefer_huge_pages(const Instance& exec, void* data, std::size_t bytes);

/// Queues a copy from the host, whose source must outlive it, to memory that `exec` reaches.
void upload(const Instance& exec, void* to, std::span<const std::byte> from);

/// Copies to the host, and waits.
void download(const Instance& exec, std::span<std::byte> to, const void* from);

/// Calls `body(worker)` for each worker on the threads of a host space, in the default
/// floating-point mode, and waits.
template <class Body>
void for_each_worker(const Instance& exec, const std::string& label, int workers,
                     const Body& body) {
  for_each_part(exec, label.c_str(), workers, [&body](std::int64_t worker) {
    const DefaultFloatMode mode;
    body(static_cast<int>(worker));
  });
}

/// How many host threads are worth waking for `items` cheap steps.
inline int workers_for(const Instance& exec, std::int64_t items) {
  return static_cast<int>(std::clamp<std::int64_t>(items / 16384, 1, concurrency(exec)));
}

/// Calls `on_gpu(space)` or `on_host()`, and compiles the first for GPU spaces alone.
template <class OnGpu, class OnHost>
void by_kind(const Instance& exec, const OnGpu& on_gpu, const OnHost& on_host) {
  std::visit(
      [&]<class Exec>(const Exec& space) {
        if constexpr (runs_on_host<Exec>) {
          on_host();
        } else {
          on_gpu(space);
        }
      },
      exec);
}

/// A range for a GPU kernel whose functor is passed without any wait.
template <class Exec>
auto range_on(const Exec& exec, std::int64_t items) {
  return Kokkos::Experimental::require(
      Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, items),
      Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Queues `body(i)` for each i below `items`.
template <class Body>
void for_each(const Instance& exec, const std::string& label, std::int64_t items,
              const Body& body) {
  const int workers = workers_for(exec, items);
  const auto work = [&](int worker) {
    const Body local = body;  // Stores cannot change a copy, so its fields stay in registers.
    const Share share = share_of(items, 64, worker, workers);
    for (std::int64_t i = share.begin; i < share.end; ++i) local(i);
  };
  by_kind(
      exec, [&](const auto& gpu) { Kokkos::parallel_for(label, range_on(gpu, items), body); },
      [&] { for_each_worker(exec, label, workers, work); });
}

}  // namespace facet::detail
