#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace facet::test {

/// What this program's `operator new` obeys and counts. Kokkos's host memory comes from there too.
struct Heap {
  std::atomic<std::int64_t> live = 0;        ///< allocations
  std::atomic<std::size_t> bytes = 0;        ///< in those
  std::atomic<std::int64_t> countdown = -1;  ///< The allocation at which it reaches 0 fails.
  std::atomic<std::size_t> least = 0;        ///< Smaller ones do not count down.
  std::atomic<std::size_t> cap = std::numeric_limits<std::size_t>::max();  ///< Larger ones fail.
};

extern Heap heap;

}  // namespace facet::test
