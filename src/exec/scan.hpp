#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <numeric>
#include <vector>

#include "loops.hpp"

namespace facet::detail {

/// A prefix sum, as `Kokkos::parallel_scan` has it: `body(i, sum, final)` adds item i to `sum`, and
/// where `final` is true, `sum` comes in as that of all earlier items. Waits, and returns the
/// total.
template <class Body>
std::int64_t scan(const Instance& exec, const char* label, std::int64_t items, const Body& body) {
  std::int64_t total = 0;
  if (items == 0) return total;
  const auto on_gpu = [&](const auto& gpu) {
    Kokkos::parallel_scan(kernel_label(label), range_on(gpu, items), body, total);
    fence(exec);
  };
  by_kind(exec, on_gpu, [&] {
    const int workers = workers_for(exec, items);
    std::vector<std::int64_t> sums(static_cast<std::size_t>(workers));
    const auto pass = [&](bool final) {
      for_each_worker(exec, label, workers, [&](int worker) {
        const Body local = body;
        const Share share = share_of(items, 64, worker, workers);
        std::int64_t sum = sums[static_cast<std::size_t>(worker)];
        for (std::int64_t i = share.begin; i < share.end; ++i) local(i, sum, final);
        sums[static_cast<std::size_t>(worker)] = sum;
      });
    };
    if (workers > 1) pass(false);
    std::exclusive_scan(sums.begin(), sums.end(), sums.begin(), std::int64_t{0});
    pass(true);
    total = sums.back();
  });
  return total;
}

}  // namespace facet::detail
