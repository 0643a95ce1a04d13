#include "host_worker.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace facet::detail {
namespace {

constexpr int chains = host_chains;

/// How many samples ahead to fetch.
constexpr int lookahead = block_size;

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
template <int Streams, class Add>
inline void in_chains(int count, Ahead ahead, Add add) {
  int i = 0;
  for (; i + chains <= count; i += chains) {
    for (int s = 0; s < Streams; ++s) {
      __builtin_prefetch(reinterpret_cast<const void*>(ahead.streams[s].next));
      ahead.streams[s].next += chains * ahead.streams[s].step;
    }
    [&]<int... Chain>(std::integer_sequence<int, Chain...>) {
      (add(i + Chain, Chain), ...);
    }(std::make_integer_sequence<int, chains>{});
  }
  for (; i < count; ++i) add(i, 0);
}

template <class Add>
inline void in_chains(int count, const Ahead& ahead, const Add& add) {
  if (ahead.size == 0) return in_chains<0>(count, ahead, add);
  if (ahead.size == 1) return in_chains<1>(count, ahead, add);
  if (ahead.size == 2) return in_chains<2>(count, ahead, add);
  in_chains<4>(count, ahead, add);
}

/// Adds weights to the exact sums of `limit` cells, whose digits are `stride` words apart.
void add_exactly(std::int64_t* words, std::uint32_t stride, std::uint32_t limit,
                 const std::uint32_t* cells, const double* weights, int count, const Ahead& ahead) {
  alignas(64) std::uint64_t places[block_size];
  alignas(64) std::uint64_t lows[block_size];
  alignas(64) std::int64_t highs[block_size];
  for (int i = 0; i < count; ++i) {
    const std::uint64_t kept = cells[i] < limit ? ~std::uint64_t{0} : 0;
    const SplitWeight split =
        split_weight(std::bit_cast<double>(std::bit_cast<std::uint64_t>(weights[i]) & kept));
    places[i] = split.digit * stride + (cells[i] & kept);
    lows[i] = static_cast<std::uint64_t>(split.value.low);
    highs[i] = split.value.high + (split.value.low >> 63);
  }
  // With the low part unsigned and the digit's sign bit flipped, the carry is the processor's own.
  std::int64_t* above = words + stride;
  in_chains(count, ahead, [&, words, above](int i, int /*chain*/) {
    const std::uint64_t place = places[i];
    const auto digit = static_cast<std::uint64_t>(words[place]);
    const std::int64_t high =
        highs[i] + ((digit ^ std::uint64_t{1} << 63U) + lows[i] < lows[i] ? 1 : 0);
    words[place] = static_cast<std::int64_t>(digit + lows[i]);
    const std::int64_t before = above[place];
    above[place] = wrapping_sum(before, high);
    if ((high < 0) != (above[place] < before)) [[unlikely]] {
      const auto add = [=](std::uint64_t word, std::int64_t value) {
        return add_digit(above[word], value);
      };
      add_with_carries(add, place + stride, stride, {carry_of(before, high), 0});
    }
  });
}

Ahead streams_of(const FillColumns<>& columns, int rank, int lanes, std::int64_t begin) {
  Ahead ahead{};
  for (int i = 0; i < rank + lanes && ahead.size < std::ssize(ahead.streams); ++i) {
    const RawColumn& column = i < rank ? columns.keys[i] : columns.lanes[i - rank];
    if (column.data == nullptr) continue;
    const auto step = column.stride * static_cast<std::intptr_t>(element_size(column));
    const Ahead::Stream stream{
        reinterpret_cast<std::intptr_t>(column.data) + (begin + lookahead) * step, step};
    std::fill(ahead.streams + ahead.size++, std::end(ahead.streams), stream);
  }
  return ahead;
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
  ahead_ = streams_of(columns, state_.locator.lookups.rank, target_.weight_lanes(), share.begin);
  const bool narrow_counts =
      arithmetic_ == Arithmetic::count && policy_.strategy == Strategy::thread_copies;
  for (std::int64_t begin = share.begin; begin < share.end; begin += block_size) {
    count_ = static_cast<int>(std::min<std::int64_t>(block_size, share.end - begin));

    const Spread spread = locate_block(state_.locator, columns.keys, begin, count_, cells_);
    survey(columns.keep != nullptr ? leave_out(columns.keep + begin) : spread);
    if (!narrow_counts) {
      add_lanes(begin, [&](int lane) { return columns.lanes[lane]; });
    } else if (policy_.word_bytes == 1) {
      count_in_copy<std::uint8_t>();
    } else {
      count_in_copy<std::uint32_t>();
    }
    for (Ahead::Stream& stream : ahead_.streams) stream.next += block_size * stream.step;
  }
}

void HostWorker::add(const SampleBuffer& buffer, int count) {
  count_ = count;
  survey(locate_keys(state_.locator, buffer, count, cells_));
  add_lanes(0, [&](int lane) {
    return arithmetic_ == Arithmetic::integer
               ? RawColumn{buffer.integer[lane], count, 1, sample_type(ElementType::i64)}
               : RawColumn{buffer.real[lane], count, 1, sample_type(ElementType::f64)};
  });
}

// They go where the dropped samples go, and are taken off that tally.
Spread HostWorker::leave_out(const std::uint8_t* keep) {
  const std::uint32_t dropped = state_.sums.cells + dropped_tally;
  std::uint32_t* cells = cells_;
  std::uint32_t least = dropped + 1;
  std::uint32_t greatest = 0;
  int left_out = 0;
  const int count = count_;
  FACET_SIMD(reduction(+ : left_out) reduction(min : least) reduction(max : greatest))
  for (int i = 0; i < count; ++i) {
    const std::uint32_t out = keep[i] == 0 ? ~0U : 0U;
    const std::uint32_t cell = (cells[i] & ~out) | (dropped & out);
    cells[i] = cell;
    left_out += static_cast<int>(out & 1U);
    least = cell < least ? cell : least;
    greatest = cell > greatest ? cell : greatest;
  }
  dropped_ -= left_out;
  return {least, greatest};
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
      arithmetic_ != Arithmetic::exact && count_ >= 64) {
    find_hot_cell();
  }
}

// Additions to one cell wait for each other. Where there is no room for replicas of every cell, a
// cell that three of four probes find gets replicas of its own.
void HostWorker::find_hot_cell() {
  const auto probe = [&](int i) { return cells_[i * (count_ / 4 + 1)]; };
  const std::uint32_t hot = probe(0) == probe(1) ? probe(0) : probe(2);
  int votes = 0;
  for (int i = 0; i < 4; ++i) votes += probe(i) == hot ? 1 : 0;
  if (votes < 3) return;
  if (hot != hot_cell_) release_hot_count();
  hot_cell_ = hot;
  diverted_ = true;
  const std::uint32_t spare = state_.sums.cells + 2;
  int hits = 0;
  const auto count = static_cast<std::uint32_t>(count_);
  FACET_SIMD(reduction(+ : hits))
  for (std::uint32_t i = 0; i < count; ++i) {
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
    in_chains(count_, ahead_, [=](int i, int /*chain*/) {
      const std::uint32_t cell = cells[i];
      if (++counters[cell] == 0 && cell < limit) [[unlikely]] {
        Kokkos::atomic_add(result + cell, std::int64_t{256});
      }
    });
  } else {
    const std::size_t gap = policy_.replicas == 1 ? 0 : target_.size();
    in_chains(count_, ahead_, [=](int i, int chain) { ++(counters + chain * gap)[cells[i]]; });
  }
}

template <class ColumnOf>
void HostWorker::add_lanes(std::int64_t begin, const ColumnOf& column_of) {
  visit_arithmetic(state_.sums.arithmetic, [&]<Arithmetic A>(
                                               std::integral_constant<Arithmetic, A>) {
    if constexpr (A != Arithmetic::count) {
      alignas(64) Weight<A> buffer[block_size];
      for (int lane = 0; lane < target_.weight_lanes(); ++lane) {
        const RawColumn column = column_of(lane);
        if (A == Arithmetic::real && policy_.strategy == Strategy::thread_copies &&
            !target_.squares && holds<float>(column) && column.stride == 1) {
          add_to_copy<double>(lane, static_cast<const float*>(column.data) + begin);
          continue;
        }
        const Weight<A>* weights = read_weights(column, begin, count_, buffer);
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
    for (int i = 0; i < count; ++i)
      __builtin_prefetch(words + target_.parts * std::size_t{std::min(cells[i], limit)});
    for (int i = 0; i < count; ++i) {
      if (cells[i] < limit) accumulator.add(held, lane, cells[i], weights[i]);
    }
    accumulator.release(held);
  } else if constexpr (A == Arithmetic::exact) {
    add_exactly(words, target_.cells, limit, cells, weights, count, ahead_);
  } else if (policy_.strategy == Strategy::thread_copies) {
    add_to_copy<Word<A>>(lane, weights);
  } else {
    const std::size_t parts = target_.parts;
    for (int i = 0; i < count; ++i) {
      if (cells[i] >= limit) continue;
      Word<A>& sum = words[cells[i] * parts];
      sum = wrapping_sum(sum, weights[i]);
    }
  }
}

template <class Word, class Stored>
void HostWorker::add_to_copy(int lane, const Stored* weights) {
  Word* words = static_cast<Word*>(target_.words) + target_.word(lane, 0);
  const std::size_t parts = target_.parts;
  const std::uint32_t* cells = cells_;
  const auto add = [](Word& sum, Word weight) { sum = wrapping_sum(sum, weight); };
  if (one_cell_) {
    Word partial[chains] = {};
    in_chains(count_, ahead_, [&](int i, int chain) { add(partial[chain], weights[i]); });
    for (const Word sum : partial) add(words[cells[0] * parts], sum);
    return;
  }
  const std::size_t gap = policy_.replicas == 1 ? 0 : target_.size();
  const auto add_all = [&](auto cell_stride) {
    in_chains(count_, ahead_, [=](int i, int chain) {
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
