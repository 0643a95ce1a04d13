#pragma once

#include <cstdint>
#include <functional>

#include "loops.hpp"
#include "search.hpp"

// Loops in which each thread takes consecutive items.

namespace facet::detail {

/// Splits [0, items) into shares of equal work, runs `body(first, last)` for each on the host, and
/// waits. `work_before(i)` is the work of all items below i, and `grain` is in its units. If there
/// are several shares for each thread, they go to whichever thread is free.
template <class Work, class Body>
void for_each_share(const Instance& host, const char* label, std::int64_t items,
                    const Work& work_before, const Body& body, std::int64_t grain,
                    int shares_per_thread = 1) {
  const std::int64_t work = work_before(items);
  const int threads = workers_for(host, work, grain);
  const int shares = threads > 1 ? threads * shares_per_thread : 1;
  const auto item_at = [&](std::int64_t done) {
    return bisect(0, items, [&](std::int64_t i) { return work_before(i) < done; });
  };
  const auto run = [&](std::int64_t number) {
    const Share share = share_of(work, 1, static_cast<int>(number), shares);
    body(item_at(share.begin), number + 1 < shares ? item_at(share.end) : items);
  };
  for_each_part(host, label, shares, std::cref(run));
}

/// Splits [0, items) into chunks that one thread walks through in order.
struct Chunks {
  std::int64_t items;
  std::int64_t length;
  std::int64_t count;

  Chunks(const Instance& instance, std::int64_t all)
      : items(all), length(is_host(instance) ? 512 : 16), count(divide_up(all, length)) {}

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t first(std::int64_t chunk) const {
    return chunk * length;
  }
  [[nodiscard]] KOKKOS_FUNCTION std::int64_t last(std::int64_t chunk) const {
    return Kokkos::min(first(chunk) + length, items);
  }
};

}  // namespace facet::detail
