#pragma once

#include <facet/exec/share.hpp>
#include <facet/histogram/detail/fill/sample_buffer.hpp>
#include <facet/histogram/detail/state.hpp>

#include "add_loop.hpp"
#include "histogram/fill/fill.hpp"
#include "locate.hpp"

#include <cstdint>

namespace facet::detail {

/// Where worker `index` has its first replica, under the strategy `thread_copies`.
Sums copy_of(const State& state, const FillPolicy& policy, int index);

/// The cells of that copy that have been cleared, and so can be merged.
Share& cells_in_use(const State& state, const FillPolicy& policy, int index);

/// One host thread's way into one histogram, whichever source makes the samples. It takes a block
/// of samples at a time: a vectorised loop finds their cells, and a scalar one adds them to the
/// thread's copy or to the result.
class BlockAdder {
 public:
  /// The thread that uses a copy also clears it, and so touches it first.
  BlockAdder(const FillJob& job, int worker);
  BlockAdder(const BlockAdder&) = delete;
  BlockAdder& operator=(const BlockAdder&) = delete;

  /// Adds to the result what is in no copy: the tallies, and the count of the hottest cell.
  ~BlockAdder();

  void add(const Samples& samples, Share share);

 private:
  /// Takes the samples for which `mask` is 0 out of the block in `cells_`.
  CellRange leave_out(const std::uint8_t* mask);

  /// Tallies the block in `cells_`, and diverts its hottest cell if it has one.
  void inspect(CellRange range);
  void prefetch_cells() const;
  void find_hot_cell();

  /// Clears as much more of the thread's copy as it takes to hold these cells.
  void extend_copy(Share cells);
  void clear(Share cells) const;
  void clear(void* words, std::size_t bytes) const;

  template <class Counter>
  void count_in_copy();
  void count_in_result() const;
  void release_hot_count();

  template <Accumulator A>
  void add_channels(const Samples& samples, std::int64_t begin);

  template <Accumulator A>
  void add_channel(int channel, const typename A::Weight* weights);

  template <Accumulator A, class Stored>
  void add_to_copy(int channel, const Stored* weights);

  [[nodiscard]] std::size_t replica_gap() const {
    return policy_.replicas == 1 ? 0 : target_.size();
  }

  const State& state_;
  FillPolicy policy_;
  const AccumulatorTraits& traits_;
  Sums target_;              ///< the thread's copy, or the result
  Share* in_use_ = nullptr;  ///< The cleared cells, if the copy is cleared lazily.
  std::int64_t dropped_ = 0, nans_ = 0;

  alignas(64) std::uint32_t blocks_[2][block_size];
  std::uint32_t* cells_ = blocks_[0];
  std::uint32_t* next_cells_ = blocks_[1];
  int count_ = 0;
  bool one_cell_ = false;  ///< The whole block is in `cells_[0]`.

  /// If `diverted_`, the samples of `hot_cell_` go to the spare cells in turn.
  bool diverted_ = false;
  std::uint32_t hot_cell_ = 0;
  std::int64_t hot_count_ = 0;

  Lookahead ahead_;
};

}  // namespace facet::detail
