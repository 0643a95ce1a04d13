#pragma once

#include <facet/exec/share.hpp>
#include <facet/histogram/detail/accumulator.hpp>
#include <facet/histogram/detail/sample_buffer.hpp>
#include <facet/histogram/detail/state.hpp>

#include "add_loop.hpp"
#include "histogram/fill/columns.hpp"
#include "locate.hpp"

#include <cstdint>

namespace facet::detail {

/// Where worker `index` has its first replica, under the strategy `thread_copies`.
Sums copy_of(const State& state, const FillPolicy& policy, int index);

/// The cells of that copy that have been cleared, and so can be merged.
Share& cells_in_use(const State& state, const FillPolicy& policy, int index);

/// One host thread's part in a fill. It takes a block of samples at a time: a vectorised loop finds
/// their cells, and a scalar one adds them to the thread's copy or to the result.
class HostWorker {
 public:
  /// The thread that uses a copy also clears it, and so touches it first.
  HostWorker(const State& state, const FillPolicy& policy, Arithmetic arithmetic, int index);
  HostWorker(const HostWorker&) = delete;
  HostWorker& operator=(const HostWorker&) = delete;

  /// Adds to the result what is in no copy: the tallies, and the count of the hottest cell.
  ~HostWorker();

  void add(const FillColumns<>& columns, Share share);
  void add(const SampleBuffer& buffer, int count);

 private:
  /// Takes the samples for which `keep` is 0 out of the block in `cells_`.
  Spread leave_out(const std::uint8_t* keep);

  /// Tallies the block in `cells_`, and diverts its hottest cell if it has one.
  void survey(Spread spread);
  void fetch_cells() const;
  void find_hot_cell();

  /// Clears as much more of the thread's copy as it takes to hold these cells.
  void extend_copy(Share cells);
  void clear(Share cells) const;

  template <class Counter>
  void count_in_copy();
  void count_in_result() const;
  void release_hot_count();

  template <class ColumnOf>
  void add_lanes(std::int64_t begin, const ColumnOf& column_of);

  template <Arithmetic A>
  void add_lane(int lane, const Weight<A>* weights);

  template <class Word, class Stored>
  void add_to_copy(int lane, const Stored* weights);

  [[nodiscard]] std::size_t replica_gap() const {
    return policy_.replicas == 1 ? 0 : target_.size();
  }

  const State& state_;
  FillPolicy policy_;
  Arithmetic arithmetic_;
  Sums target_;              ///< the thread's copy, or the result
  Share* in_use_ = nullptr;  ///< of a copy that is cleared as the samples reach its cells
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

  Ahead ahead_;
};

}  // namespace facet::detail
