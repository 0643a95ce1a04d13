#pragma once

#include <facet/core/limits.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/histogram/detail/state.hpp>

#include <concepts>
#include <cstdint>
#include <functional>

namespace facet::detail {

/// The samples that a host thread takes through each step at once.
inline constexpr int block_size = 512;

class HostWorker;

/// A block of samples on its way from a `Sink` to the compiled host kernels.
struct SampleBuffer {
  // The padding keeps the rows from all falling into the same sets of the cache.
  static constexpr int row = block_size + 8;
  static constexpr int max_lanes = 2 * limits::weights;

  alignas(64) double keys[limits::rank][row];
  union {
    double real[max_lanes][row];
    std::int64_t integer[max_lanes][row];
  };
  HostWorker* worker;

  int waiting;             ///< in the buffer, between runs of items
  std::int64_t samples;    ///< drained so far
  std::int64_t malformed;  ///< refused so far

  template <class Weight>
  auto& lanes() {
    if constexpr (std::same_as<Weight, double>) {
      return real;
    } else {
      return integer;
    }
  }

  /// Adds the first `count` samples to the histogram.
  void drain(int count);
};

/// Runs the items from `begin` to `end`.
using ItemRunner = std::function<void(SampleBuffer& buffer, std::int64_t begin, std::int64_t end)>;

/// Runs each of `items` once, on the threads of a host space.
void fill_items_on_host(const Instance& exec, State& state, std::int64_t items,
                        const ItemRunner& run);

}  // namespace facet::detail
