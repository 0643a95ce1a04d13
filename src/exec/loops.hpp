#pragma once

#include <facet/device/backend/spaces.hpp>
#include <facet/exec/dispatch.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/exec/limits.hpp>
#include <facet/exec/memory.hpp>
#include <facet/exec/share.hpp>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <variant>

// Parallel loops on an instance whose space is known only at run time.

namespace facet::detail {

/// The space of every instance that is not on the host.
using Gpu = Kokkos::DefaultExecutionSpace;
inline constexpr bool has_gpu = !runs_on_host<Gpu>;

/// The grain of a loop is the number of items that repay waking a host thread. This one suits items
/// that take a few instructions each.
inline constexpr std::int64_t default_grain = 16384;

/// How many host threads are worth waking for so many items.
inline int workers_for(const Instance& exec, std::int64_t items,
                       std::int64_t grain = default_grain) {
  return static_cast<int>(std::clamp<std::int64_t>(items / grain, 1, concurrency(exec)));
}

/// Calls `body(worker)` for each worker on the threads of a host space, and waits.
template <class Body>
void for_each_worker(const Instance& exec, const char* label, int workers, const Body& body) {
  for_each_part(exec, label, workers,
                [&body](std::int64_t worker) { body(static_cast<int>(worker)); });
}

/// Calls `on_gpu(space)` or `on_host()`. The first is compiled only in a build for a GPU.
template <class OnGpu, class OnHost>
void by_kind(const Instance& exec, [[maybe_unused]] const OnGpu& on_gpu, const OnHost& on_host) {
  if constexpr (has_gpu) {
    if (const auto* gpu = std::get_if<Gpu>(&exec)) {
      on_gpu(*gpu);
      return;
    }
  }
  on_host();
}

/// A range for a GPU kernel. Without the hint, Kokkos may pass a large functor through constant
/// memory, and wait for the kernel that last used it.
template <class Exec>
auto range_on(const Exec& exec, std::int64_t items) {
  return Kokkos::Experimental::require(
      Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(exec, 0, items),
      Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Queues `body(i)` for each i below `items`, on an instance that is not on the host.
template <class Body>
void for_each_on_gpu([[maybe_unused]] const Instance& gpu, [[maybe_unused]] const char* label,
                     [[maybe_unused]] std::int64_t items, [[maybe_unused]] const Body& body) {
  if constexpr (has_gpu) {
    Kokkos::parallel_for(kernel_label(label), range_on(std::get<Gpu>(gpu), items), body);
  }
}

/// Queues `body(i)` for each i below `items`.
template <class Body>
void for_each(const Instance& exec, const char* label, std::int64_t items, const Body& body,
              std::int64_t grain = default_grain) {
  if (!is_host(exec)) return for_each_on_gpu(exec, label, items, body);
  const int workers = workers_for(exec, items, grain);
  // Shares end at whole cache lines, unless the items are so slow that each of them counts.
  const std::int64_t unit = std::clamp<std::int64_t>(grain / 16, 1, 64);
  for_each_worker(exec, label, workers, [&](int worker) {
    const Body local = body;  // Stores cannot change a copy, so its fields stay in registers.
    const Share share = share_of(items, unit, worker, workers);
    for (std::int64_t i = share.begin; i < share.end; ++i) local(i);
  });
}

}  // namespace facet::detail
