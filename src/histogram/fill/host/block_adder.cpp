#include "block_adder.hpp"

#include <facet/exec/float_mode.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace facet::detail {
namespace {

constexpr int chains = host_chains;

/// A block whose cells lie so many bytes apart finds few of them in a core's own caches.
constexpr std::int64_t beyond_cache = std::int64_t{4} << 20U;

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

/// Adds weights to the exact sums of `limit` cells, whose digits are `stride` words apart.
void add_exactly(std::int64_t* words, std::uint32_t stride, std::uint32_t limit,
                 const std::uint32_t* cells, const double* weights, int count, Ahead& ahead) {
  // Other samples add nothing to a cell that is surely cleared: in a copy, one past the last.
  const std::uint64_t spare = stride > limit ? limit : 0;
  alignas(64) std::uint64_t places[block_size];
  alignas(64) std::uint64_t lows[block_size];
  alignas(64) std::int64_t highs[block_size];
  for (int i = 0; i < count; ++i) {
    const std::uint64_t kept = cells[i] < limit ? ~std::uint64_t{0} : 0;
    const SplitWeight split =
        split_weight(std::bit_cast<double>(std::bit_cast<std::uint64_t>(weights[i]) & kept));
    places[i] = split.digit * stride + ((cells[i] & kept) | (spare & ~kept));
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

}  // namespace

Sums copy_of(const State& state, const FillPolicy& policy, int index) {
  Sums copy = state.sums;
  copy.words =
      state.copies.memory.get() + policy.bytes_per_worker * static_cast<std::size_t>(index);
  copy.cells = policy.copy_cells;
  return copy;
}

Share& cells_in_use(const State& state, const FillPolicy& policy, int index) {
  return reinterpret_cast<Share*>(copy_of(state, policy, index + 1).words)[-1];
}

HostWorker::HostWorker(const State& state, const FillPolicy& policy, Arithmetic arithmetic,
                       int index)
    : state_(state), policy_(policy), arithmetic_(arithmetic), target_(state.sums) {
  if (policy.strategy != Strategy::thread_copies) return;
  target_ = copy_of(state, policy, index);
  Share& in_use = cells_in_use(state, policy, index);
  if (policy.clears_lazily) {
    clear({state.sums.cells, target_.cells});
    in_use = {};
    in_use_ = &in_use;
  } else {
    std::memset(target_.words, 0, policy.bytes_per_worker);
    in_use = {0, state.sums.cells};
  }
}

void HostWorker::clear(Share cells) const {
  if (cells.begin >= cells.end) return;
  const std::size_t cell_bytes = std::size_t{policy_.word_bytes} * target_.parts;
  auto* start = static_cast<std::byte*>(target_.words) + cells.begin * cell_bytes;
  for (int plane = 0; plane < target_.words_per_cell() / target_.parts; ++plane) {
    std::memset(start + cell_bytes * target_.cells * plane, 0,
                (cells.end - cells.begin) * cell_bytes);
  }
}

void HostWorker::extend_copy(Share cells) {
  if (cells.begin >= cells.end) return;
  Share& in_use = *in_use_;
  if (in_use.begin == in_use.end) in_use = {cells.begin, cells.begin};
  clear({cells.begin, in_use.begin});
  clear({in_use.end, cells.end});
  in_use = {std::min(in_use.begin, cells.begin), std::max(in_use.end, cells.end)};
}

HostWorker::~HostWorker() {
  release_hot_count();
  if (dropped_ != 0) Kokkos::atomic_add(state_.sums.tallies + dropped_tally, dropped_);
  if (nans_ != 0) Kokkos::atomic_add(state_.sums.tallies + nan_tally, nans_);
}

void HostWorker::add(const FillColumns<>& columns, Share share) {
  ahead_ = Ahead(state_.locator, columns, target_.weight_lanes(), share.begin);
  const bool counts = arithmetic_ == Arithmetic::count && policy_.strategy != Strategy::atomic;
  for (std::int64_t begin = share.begin; begin < share.end; begin += block_size) {
    count_ = static_cast<int>(std::min<std::int64_t>(block_size, share.end - begin));

    const bool guessed = ahead_.guessed;
    if (guessed) std::swap(cells_, next_cells_);
    const Spread spread = guessed
                              ? settle_block(state_.locator, columns.keys[0], begin, cells_)
                              : locate_block(state_.locator, columns.keys, begin, count_, cells_);
    ahead_.aim(begin + block_size, share.end, next_cells_);
    survey(columns.keep != nullptr ? leave_out(columns.keep + begin) : spread);
    if (!counts) {
      add_lanes(begin, [&](int lane) { return columns.lanes[lane]; });
    } else if (policy_.strategy == Strategy::serial) {
      count_in_result();
    } else if (policy_.word_bytes == 1) {
      count_in_copy<std::uint8_t>();
    } else {
      count_in_copy<std::uint32_t>();
    }
    ahead_.pass_block();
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
  std::uint32_t end = spread.greatest + 1;  // of the cells with samples
  if (spread.greatest >= cells) {
    end = 0;
    int dropped = 0;
    int nans = 0;
    const int count = count_;
    const std::uint32_t* found = cells_;
    FACET_SIMD(reduction(+ : dropped, nans) reduction(max : end))
    for (int i = 0; i < count; ++i) {
      dropped += found[i] == cells + dropped_tally ? 1 : 0;
      nans += found[i] == cells + nan_tally ? 1 : 0;
      const std::uint32_t next = found[i] < cells ? found[i] + 1 : 0;
      end = next > end ? next : end;
    }
    dropped_ += dropped;
    nans_ += nans;
  }
  one_cell_ = spread.least == spread.greatest;
  if (in_use_ != nullptr) {
    extend_copy({spread.least, end});
    if ((std::int64_t{end} - spread.least) * policy_.word_bytes > beyond_cache) fetch_cells();
  }
  diverted_ = false;
  if (policy_.strategy == Strategy::thread_copies && policy_.replicas == 1 && !one_cell_ &&
      arithmetic_ != Arithmetic::exact && count_ >= 64) {
    find_hot_cell();
  }
}

// Of the first lane. More misses overlap so than in the loop that adds.
void HostWorker::fetch_cells() const {
  const auto* words = static_cast<const std::byte*>(target_.words);
  const std::size_t cell_bytes = std::size_t{policy_.word_bytes} * target_.parts;
  for (const std::uint32_t cell : std::span(cells_, count_)) {
    __builtin_prefetch(words + cell * cell_bytes, 0, 2);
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
  std::uint32_t* cells = cells_;
  int hits = 0;
  const auto count = static_cast<std::uint32_t>(count_);
  FACET_SIMD(reduction(+ : hits))
  for (std::uint32_t i = 0; i < count; ++i) {
    hits += cells[i] == hot ? 1 : 0;
    cells[i] = cells[i] == hot ? spare + i % chains : cells[i];
  }
  if (arithmetic_ == Arithmetic::count) hot_count_ += hits;
}

void HostWorker::release_hot_count() {
  if (hot_count_ != 0 && hot_cell_ < state_.sums.cells) {
    Kokkos::atomic_add(static_cast<std::int64_t*>(state_.sums.words) + hot_cell_, hot_count_);
  }
  hot_count_ = 0;
}

void HostWorker::count_in_result() const {
  auto* counts = static_cast<std::uint64_t*>(target_.words);
  const std::uint32_t limit = target_.cells;
  for (const std::uint32_t cell : std::span(cells_, count_)) {
    if (cell < limit) ++counts[cell];
  }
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
    with_gap<Counter>(replica_gap(), [&](auto gap) {
      in_chains(count_, ahead_, [=](int i, int chain) { ++(counters + chain * gap)[cells[i]]; });
    });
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
    accumulator.release(held, lane);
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
  const auto add_all = [&](auto gap, std::size_t shift) {
    in_chains(count_, ahead_, [=](int i, int chain) {
      // Complex sums are rare, so they share the loop for any gap.
      const std::size_t word = std::size_t{cells[i]} << (std::integral<decltype(gap)> ? shift : 0);
      add((words + chain * gap)[word], weights[i]);
    });
  };
  if (parts == 1) {
    with_gap<Word>(replica_gap(), [&](auto gap) { add_all(gap, 0); });
  } else {
    add_all(replica_gap(), 1);
  }
  if (!diverted_) return;
  for (std::size_t spare = state_.sums.cells + 2; spare < state_.sums.cells + spare_cells;
       ++spare) {
    add(words[hot_cell_ * parts], std::exchange(words[spare * parts], 0));
  }
}

void SampleBuffer::drain(int count) {
  const DefaultFloatMode mode;
  if (count > 0) worker->add(*this, count);
  samples += count;
}

}  // namespace facet::detail
