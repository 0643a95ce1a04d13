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

struct Samples;
class BlockAdder;

/// A block of a lambda's samples, on their way from a `Sink` to the host's compiled loops.
struct SampleBuffer {
  // The padding keeps the rows from all falling into the same sets of the cache.
  static constexpr int row = block_size + 8;

  alignas(64) double keys[limits::rank][row];
  union {
    double real[most_weight_channels][row];
    std::int64_t integer[most_weight_channels][row];
  };
  const Samples* rows;  ///< These rows, as the adder takes them.
  BlockAdder* adder;

  int waiting;             ///< Samples in the buffer, between two calls of an `ItemRunner`.
  std::int64_t drained;    ///< Samples that have left it.
  std::int64_t malformed;  ///< Samples that the `Sink` has refused.

  template <class Weight>
  auto& channels() {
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
