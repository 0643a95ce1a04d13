#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <vector>

#include "loops.hpp"

// Reductions. Each functor has a `value_type`, with `init` and `join` as Kokkos asks.

namespace facet::detail {

template <class Reduction>
struct ReductionInThreads : Reduction {
  int threads;

  KOKKOS_FUNCTION void operator()(std::int64_t thread, typename Reduction::value_type& all) const {
    this->in_thread(static_cast<int>(thread), threads, all);
  }
};

/// Reduces so many items, and waits for the result. On a GPU, the functor's
/// `in_thread(thread, threads, result)` takes the items of one of the threads that interleave them.
/// On the host, its `in_share(share, result)` takes consecutive items.
template <class Reduction>
auto reduce(const Instance& exec, const char* label, std::int64_t items,
            const Reduction& reduction) {
  typename Reduction::value_type result;
  reduction.init(result);
  const auto on_gpu = [&](const auto& gpu) {
    const auto threads =
        static_cast<int>(std::clamp<std::int64_t>(items / 16, 1, gpu.concurrency()));
    Kokkos::parallel_reduce(kernel_label(label), range_on(gpu, threads),
                            ReductionInThreads<Reduction>{reduction, threads}, result);
  };
  by_kind(exec, on_gpu, [&] {
    const DefaultFloatMode mode;
    std::vector partial(static_cast<std::size_t>(workers_for(exec, items)), result);
    const auto workers = static_cast<int>(partial.size());
    for_each_worker(exec, label, workers, [&](int worker) {
      auto local = result;
      reduction.in_share(share_of(items, 64, worker, workers), local);
      partial[static_cast<std::size_t>(worker)] = local;
    });
    for (const auto& part : partial) reduction.join(result, part);
  });
  return result;
}

template <class Reduction>
struct ItemByItem : Reduction {
  using Result = typename Reduction::value_type;

  std::int64_t items;

  KOKKOS_FUNCTION void in_thread(int thread, int threads, Result& result) const {
    for (std::int64_t i = thread; i < items; i += threads) this->include(i, result);
  }
  void in_share(Share share, Result& result) const {
    for (std::int64_t i = share.begin; i < share.end; ++i) this->include(i, result);
  }
};

/// As `reduce`, for a functor whose `include(i, result)` takes one item.
template <class Reduction>
auto reduce_items(const Instance& exec, const char* label, std::int64_t items,
                  const Reduction& reduction) {
  return reduce(exec, label, items, ItemByItem<Reduction>{reduction, items});
}

/// Queues a reduction of `reduction(i, result)` on a GPU. The functor's `final` stores the result,
/// so nothing waits for it.
template <class Exec, class Reduction>
void queue_reduction(const Exec& gpu, const char* label, std::int64_t items,
                     const Reduction& reduction) {
  Kokkos::parallel_reduce(kernel_label(label), range_on(gpu, items), reduction);
}

}  // namespace facet::detail
