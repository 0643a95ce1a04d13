#include "host_worker.hpp"

#include <algorithm>
#include <cstring>

namespace facet::detail {
namespace {

constexpr int chains = host_chains;

/// How many samples ahead to fetch.
constexpr int lookahead = 2 * block_size;

/// The weights of a block, read in place if they need no conversion.
template <class Weight>
const Weight* read_weights(const RawColumn& column, std::int64_t begin, int count, Weight* buffer) {
  if (column.data == nullptr) {
    std::fill_n(buffer, count, Weight{} + column.constant);
  } else if (holds<Weight>(column) && column.stride == 1) {
    return static_cast<const Weight*>(column.data) + begin;
  } else {
    visit_real(column, [&]<class T>(const T* data) {
      if constexpr (std::integral<T> || !std::integral<Weight>) {
        convert_all(data + begin * column.stride, column.stride, count, buffer,
                    [](T weight) { return static_cast<Weight>(promote(weight)); });
      }
    });
  }
  return buffer;
}

/// Calls `add(i, chain)` for each sample of a block, with the chains taking turns.
template <class Add, class Fetch>
inline void in_chains(int count, const Fetch& fetch, const Add& add) {
  int i = 0;
  for (; i + chains <= count; i += chains) {
    fetch(i);
    [&]<int... Chain>(std::integer_sequence<int, Chain...>) {
      (add(i + Chain, Chain), ...);
    }(std::make_integer_sequence<int, chains>{});
  }
  for (; i < count; ++i) add(i, 0);
}

/// Prefetching reads nothing, so the address may lie past the end of an array.
inline void prefetch(const void* base, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(base) + bytes));
}

}  // namespace

Sums copy_of(const State& state, const FillPolicy& policy, int index) {
  Sums copy = state.sums;
  copy.words = state.workspace.get() + policy.bytes_per_worker * static_cast<std::size_t>(index);
  copy.cells = policy.copy_cells;
  return copy;
}

HostWorker::HostWorker(const State& state, const FillPolicy& policy, Arithmetic arithmetic,
                       int index)
    : state_(state), policy_(policy), arithmetic_(arithmetic), target_(state.sums) {
  if (policy.strategy != Strategy::thread_copies) return;
  target_ = copy_of(state, policy, index);
  std::memset(target_.words, 0, policy.bytes_per_worker);
}

HostWorker::~HostWorker() {
  release_hot_count();
  if (dropped_ != 0) Kokkos::atomic_add(state_.sums.tallies + dropped_tally, dropped_);
  if (nans_ != 0) Kokkos::atomic_add(state_.sums.tallies + nan_tally, nans_);
}

void HostWorker::add(const FillColumns<>& columns, Share share) {
  const RawColumn& first = columns.keys[0];
  ahead_step_ = first.stride * static_cast<std::int64_t>(element_size(first));
  const bool narrow_counts =
      arithmetic_ == Arithmetic::count && policy_.strategy == Strategy::thread_copies;
  for (std::int64_t begin = share.begin; begin < share.end; begin += block_size) {
    count_ = static_cast<int>(std::min<std::int64_t>(block_size, share.end - begin));
    ahead_ = static_cast<const char*>(first.data) + begin * ahead_step_;
    survey(locate_block(state_.locator, columns.keys, begin, count_, cells_));
    if (!narrow_counts) {
      add_lanes(columns.lanes, begin);
    } else if (policy_.word_bytes == 1) {
      count_in_copy<std::uint8_t>();
    } else {
      count_in_copy<std::uint32_t>();
    }
  }
}

void HostWorker::add(const SampleBuffer& buffer, int count) {
  count_ = count;
  survey(locate_keys(state_.locator, buffer, count, cells_));
  RawColumn lanes[SampleBuffer::max_lanes];
  for (int lane = 0; lane < target_.weight_lanes(); ++lane) {
    lanes[lane] = arithmetic_ == Arithmetic::integer
                      ? RawColumn{buffer.integer[lane], count, 1, sample_type(ElementType::i64)}
                      : RawColumn{buffer.real[lane], count, 1, sample_type(ElementType::f64)};
  }
  add_lanes(lanes, 0);
}

void HostWorker::survey(Spread spread) {
  const std::uint32_t cells = state_.sums.cells;
  if (spread.greatest >= cells) {
    int dropped = 0;
    int nans = 0;
    const int count = count_;
    FACET_SIMD(reduction(+ : dropped, nans))
    for (int i = 0; i < count; ++i) {
      dropped += cells_[i] == cells + dropped_tally ? 1 : 0;
      nans += cells_[i] == cells + nan_tally ? 1 : 0;
    }
    dropped_ += dropped;
    nans_ += nans;
  }
  one_cell_ = spread.least == spread.greatest;
  diverted_ = false;
  if (policy_.strategy == Strategy::thread_copies && policy_.replicas == 1 && !one_cell_ &&
      arithmetic_ != Arithmetic::exact && count_ == block_size) {
    find_hot_cell();
  }
}

// Additions to one cell wait for each other. Where there is no room for replicas of every cell, a
// cell that three of four probes find gets replicas of its own.
void HostWorker::find_hot_cell() {
  const auto probe = [&](int i) { return cells_[i * (block_size / 4 + 1)]; };
  const std::uint32_t hot = probe(0) == probe(1) ? probe(0) : probe(2);
  int votes = 0;
  for (int i = 0; i < 4; ++i) votes += probe(i) == hot ? 1 : 0;
  if (votes < 3) return;
  if (hot != hot_cell_) release_hot_count();
  hot_cell_ = hot;
  diverted_ = true;
  const std::uint32_t spare = state_.sums.cells + 2;
  int hits = 0;
  FACET_SIMD(reduction(+ : hits))
  for (std::uint32_t i = 0; i < block_size; ++i) {
    hits += cells_[i] == hot ? 1 : 0;
    cells_[i] = cells_[i] == hot ? spare + i % chains : cells_[i];
  }
  if (arithmetic_ == Arithmetic::count) hot_count_ += hits;
}

void HostWorker::release_hot_count() {
  if (hot_count_ != 0 && hot_cell_ < state_.sums.cells) {
    Kokkos::atomic_add(static_cast<std::int64_t*>(state_.sums.words) + hot_cell_, hot_count_);
  }
  hot_count_ = 0;
}

template <class Counter>
void HostWorker::count_in_copy() {
  const char* ahead = ahead_;
  const std::int64_t step = ahead_step_;
  const auto fetch = [=](int i) { prefetch(ahead, (i + lookahead) * step); };
  if (one_cell_) {
    if (cells_[0] != hot_cell_) release_hot_count();
    hot_cell_ = cells_[0];
    hot_count_ += count_;
    return;
  }
  auto* counters = static_cast<Counter*>(target_.words);
  const std::uint32_t* cells = cells_;
  if constexpr (sizeof(Counter) == 1) {
    // A byte that wraps around hands 256 to the result.
    auto* result = static_cast<std::int64_t*>(state_.sums.words);
    const std::uint32_t limit = state_.sums.cells;
    in_chains(count_, fetch, [=](int i, int /*chain*/) {
      const std::uint32_t cell = cells[i];
      if (++counters[cell] == 0 && cell < limit) [[unlikely]] {
        Kokkos::atomic_add(result + cell, std::int64_t{256});
      }
    });
  } else {
    const std::size_t gap = policy_.replicas == 1 ? 0 : target_.size();
    in_chains(count_, fetch, [=](int i, int chain) { ++(counters + chain * gap)[cells[i]]; });
  }
}

void HostWorker::add_lanes(const RawColumn* lanes, std::int64_t begin) {
  visit_arithmetic(state_.sums.arithmetic, [&]<Arithmetic A>(
                                               std::integral_constant<Arithmetic, A>) {
    if constexpr (A != Arithmetic::count) {
      alignas(64) Weight<A> buffer[block_size];
      for (int lane = 0; lane < target_.weight_lanes(); ++lane) {
        const Weight<A>* weights = read_weights(lanes[lane], begin, count_, buffer);
        add_lane<A>(lane, weights);
        if (!target_.squares) continue;
        convert_all(weights, 1, count_, buffer, [](Weight<A> weight) { return square(weight); });
        add_lane<A>(target_.weight_lanes() + lane, buffer);
      }
    }
  });
}

template <Arithmetic A>
void HostWorker::add_lane(int lane, const Weight<A>* weights) {
  const std::uint32_t limit = state_.sums.cells;
  const std::uint32_t* cells = cells_;
  const int count = count_;
  Word<A>* words = static_cast<Word<A>*>(target_.words) + target_.word(lane, 0);
  if (policy_.strategy == Strategy::atomic) {
    using Host = Kokkos::DefaultHostExecutionSpace;
    const SharedSums<A, Host> result(target_);
    const Accumulator<A, Host> accumulator(result);
    Held<A> held;
    for (int i = 0; i < count; ++i) prefetch(words, std::int64_t{8} * target_.parts * cells[i]);
    for (int i = 0; i < count; ++i) {
      if (cells[i] < limit) accumulator.add(held, lane, cells[i], weights[i]);
    }
    accumulator.release(held);
  } else if constexpr (A == Arithmetic::exact) {
    const std::uint64_t stride = target_.cells;
    const auto add = [=](std::uint64_t word, std::int64_t value) {
      return add_digit(words[word], value);
    };
    for (int i = 0; i < count; ++i) {
      if (cells[i] >= limit) continue;
      const SplitWeight split = split_weight(weights[i]);
      add_with_carries(add, split.digit * stride + cells[i], stride, split.value);
    }
  } else if (policy_.strategy == Strategy::thread_copies) {
    add_to_copy(lane, weights);
  } else {
    const std::size_t parts = target_.parts;
    for (int i = 0; i < count; ++i) {
      if (cells[i] >= limit) continue;
      Word<A>& sum = words[cells[i] * parts];
      sum = wrapping_sum(sum, weights[i]);
    }
  }
}

template <class Word>
void HostWorker::add_to_copy(int lane, const Word* weights) {
  Word* words = static_cast<Word*>(target_.words) + target_.word(lane, 0);
  const std::size_t parts = target_.parts;
  const std::uint32_t* cells = cells_;
  const auto fetch = [=, ahead = ahead_, step = ahead_step_](int i) {
    prefetch(ahead, (i + lookahead) * step);
    prefetch(weights, (i + lookahead) * std::int64_t{8});
  };
  const auto add = [](Word& sum, Word weight) { sum = wrapping_sum(sum, weight); };
  if (one_cell_) {
    Word partial[chains] = {};
    in_chains(count_, fetch, [&](int i, int chain) { add(partial[chain], weights[i]); });
    for (const Word sum : partial) add(words[cells[0] * parts], sum);
    return;
  }
  const std::size_t gap = policy_.replicas == 1 ? 0 : target_.size();
  const auto add_all = [&](auto cell_stride) {
    in_chains(count_, fetch, [=](int i, int chain) {
      add((words + chain * gap)[cells[i] * cell_stride()], weights[i]);
    });
  };
  if (parts == 1) {
    add_all(std::integral_constant<std::size_t, 1>{});
  } else {
    add_all(std::integral_constant<std::size_t, 2>{});
  }
  if (!diverted_) return;
  for (std::size_t spare = state_.sums.cells + 2; spare < state_.sums.cells + spare_cells;
       ++spare) {
    add(words[hot_cell_ * parts], std::exchange(words[spare * parts], 0));
  }
}

void SampleBuffer::drain(int count) {
  if (count > 0) worker->add(*this, count);
  samples += count;
}

}  // namespace facet::detail
