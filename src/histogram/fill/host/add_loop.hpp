#pragma once

#include <facet/histogram/detail/fill/sample_buffer.hpp>
#include <facet/histogram/detail/state.hpp>

#include "histogram/fill/columns.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

// The scalar loop that adds a block of samples on the host. It leaves the memory and the vector
// units idle, so it also gives them the work of the blocks that follow.

namespace facet::detail {

/// The distance between the replicas of a long fill: an odd number of cache lines. As a constant it
/// becomes part of each address, which saves an addition for each sample.
inline constexpr std::size_t replica_bytes = std::size_t{97} * 64;

/// Calls `body(gap)` with the words from one replica to the next, as a constant if it is a usual
/// one.
template <class Word, class Body>
void with_gap(std::size_t gap, const Body& body) {
  constexpr std::size_t usual = replica_bytes / sizeof(Word);
  if (gap == 0) return body(std::integral_constant<std::size_t, 0>{});
  if (gap == usual) return body(std::integral_constant<std::size_t, usual>{});
  body(gap);
}

/// What the adding loop does for the blocks that follow: it prefetches their columns, and guesses
/// the cells of the next block.
struct Lookahead {
  struct Stream {
    std::intptr_t next;  ///< Fetching reads nothing, so this may lie past the end of an array.
    std::intptr_t step;  ///< bytes per sample
  };

  Lookahead() = default;

  /// Looks ahead of a fill that starts at sample `begin`.
  Lookahead(const Locator& locator, const Samples& samples, int channels, std::int64_t begin) {
    const int rank = locator.lookups.rank;
    for (int i = 0; i < rank + channels && stream_count < std::ssize(streams); ++i) {
      const RawColumn& column = i < rank ? samples.keys[i] : samples.weights[i - rank];
      if (column.data == nullptr) continue;
      const auto step = column.stride * static_cast<std::intptr_t>(element_size(column));
      const auto start = reinterpret_cast<std::intptr_t>(column.data);
      std::fill(streams + stream_count++, std::end(streams),
                Stream{start + (begin + 2 * std::int64_t{block_size}) * step, step});
    }
    const Lookup& first = locator.lookups.axis[0];
    const RawColumn& column = samples.keys[0];
    if (rank == 1 && stream_count <= 2 && first.is_linear() && column.stride == 1 &&
        (holds<float>(column) || holds<double>(column))) {
      lookup = &first;
      keys = &column;
    }
  }

  /// Tells the next adding loop to guess the cells of the block at `begin`, and store them in
  /// `into`. It does so only if that whole block lies before `end`.
  void aim(std::int64_t begin, std::int64_t end, std::uint32_t* into) {
    next_sample = begin;
    guesses = lookup != nullptr && end - begin >= block_size ? into : nullptr;
    guessed = false;
  }

  void pass_block() {
    for (Stream& stream : streams) stream.next += block_size * stream.step;
  }

  Stream streams[4]{};
  int stream_count = 0;

  // These are set only for one uniform axis of contiguous floats.
  const Lookup* lookup = nullptr;
  const RawColumn* keys = nullptr;

  std::int64_t next_sample = 0;
  std::uint32_t* guesses = nullptr;
  bool guessed = false;
};

/// Calls `add(i, chain)` for each sample. Consecutive samples go to different chains, whose
/// additions need not wait for each other. Before each group of chains, it calls `meanwhile(i)`
/// with the group's first sample.
template <int Streams, class Meanwhile, class Add>
inline void in_chains(int count, Lookahead ahead, Meanwhile meanwhile, Add add) {
  constexpr int chains = host_chains;
  int i = 0;
  for (; i + chains <= count; i += chains) {
    for (int s = 0; s < Streams; ++s) {
      __builtin_prefetch(reinterpret_cast<const void*>(ahead.streams[s].next));
      ahead.streams[s].next += chains * ahead.streams[s].step;
    }
    meanwhile(i);
    [&]<int... Chain>(std::integer_sequence<int, Chain...>) {
      (add(i + Chain, Chain), ...);
    }(std::make_integer_sequence<int, chains>{});
  }
  for (; i < count; ++i) add(i, 0);
}

template <class Stored, class Real, class Add>
[[gnu::noinline, gnu::flatten]] void in_chains_and_guess(const Lookahead& ahead, const Add& add) {
  const Lookup lookup = *ahead.lookup;  // No store can change a copy, so it stays in registers.
  const Stored* keys = static_cast<const Stored*>(ahead.keys->data) + ahead.next_sample;
  std::uint32_t* guesses = ahead.guesses;
  const auto guess = [&](std::int64_t first) {
    FACET_SIMD()
    for (std::int64_t i = 0; i < host_chains; ++i) {
      guesses[first + i] = lookup.guess<false, Real>(keys[first + i], {});
    }
  };
  in_chains<2>(block_size, ahead, guess, add);
}

/// As above, with whatever work `ahead` has to do in the meantime.
template <class Add>
inline void in_chains(int count, Lookahead& ahead, const Add& add) {
  if (ahead.guesses != nullptr && !std::exchange(ahead.guessed, true)) {
    if (holds<double>(*ahead.keys)) return in_chains_and_guess<double, double>(ahead, add);
    if (ahead.lookup->takes_float) return in_chains_and_guess<float, float>(ahead, add);
    return in_chains_and_guess<float, double>(ahead, add);
  }
  const auto nothing = [](int /*first*/) {};
  if (ahead.stream_count == 0) return in_chains<0>(count, ahead, nothing, add);
  if (ahead.stream_count <= 2) return in_chains<2>(count, ahead, nothing, add);
  in_chains<4>(count, ahead, nothing, add);
}

}  // namespace facet::detail
