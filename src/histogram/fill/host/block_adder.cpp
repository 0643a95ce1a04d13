#include "block_adder.hpp"

#include <facet/histogram/detail/fill/cell_writer.hpp>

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
                 const std::uint32_t* cells, const double* weights, int count, Lookahead& ahead) {
  // A sample that is in no cell adds zero, so the loop needs no branch. It adds that to a cell that
  // is certain to have been cleared: in a copy, the one past the last.
  const std::uint64_t spare = stride > limit ? limit : 0;
  alignas(64) std::uint64_t places[block_size];
  alignas(64) std::uint64_t lows[block_size];
  alignas(64) std::int64_t highs[block_size];
  for (int i = 0; i < count; ++i) {
    const std::uint64_t kept = cells[i] < limit ? ~std::uint64_t{0} : 0;
    const SplitWeight split =
        split_weight(std::bit_cast<double>(std::bit_cast<std::uint64_t>(weights[i]) & kept));
    places[i] = std::uint64_t{split.digit} * stride + ((cells[i] & kept) | (spare & ~kept));
    lows[i] = static_cast<std::uint64_t>(split.value.low);
    highs[i] = split.value.high + (split.value.low >> 63);
  }
  // The low word is taken as unsigned and the digit's sign bit is flipped, so the processor's carry
  // flag gives the carry.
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

BlockAdder::BlockAdder(const FillJob& job, int worker)
    : state_(*job.state), policy_(job.policy), traits_(job.problem.traits()), target_(state_.sums) {
  if (policy_.strategy != Strategy::thread_copies) return;
  target_ = copy_of(state_, policy_, worker);
  Share& in_use = cells_in_use(state_, policy_, worker);
  if (policy_.clears_lazily) {
    clear({state_.sums.cells, target_.cells});
    in_use = {};
    in_use_ = &in_use;
  } else {
    clear(target_.words, policy_.bytes_per_worker);
    in_use = {0, state_.sums.cells};
  }
}

void BlockAdder::clear(void* words, std::size_t bytes) const {
  visit_stored_accumulator(target_.accumulator, [&]<class A>(A) {
    if constexpr (A::identity == 0) {
      std::memset(words, 0, bytes);
    } else {
      std::fill_n(static_cast<typename A::Word*>(words), bytes / 8, A::identity);
    }
  });
}

void BlockAdder::clear(Share cells) const {
  if (cells.begin >= cells.end) return;
  const std::size_t cell_bytes = std::size_t{policy_.word_bytes} * target_.components;
  auto* start = static_cast<std::byte*>(target_.words) + cells.begin * cell_bytes;
  for (int plane = 0; plane < target_.words_per_cell() / target_.components; ++plane) {
    clear(start + cell_bytes * target_.cells * plane, (cells.end - cells.begin) * cell_bytes);
  }
}

void BlockAdder::extend_copy(Share cells) {
  if (cells.begin >= cells.end) return;
  Share& in_use = *in_use_;
  if (in_use.begin == in_use.end) in_use = {cells.begin, cells.begin};
  clear({cells.begin, in_use.begin});
  clear({in_use.end, cells.end});
  in_use = {std::min(in_use.begin, cells.begin), std::max(in_use.end, cells.end)};
}

BlockAdder::~BlockAdder() {
  release_hot_count();
  if (dropped_ != 0) Kokkos::atomic_add(state_.sums.tallies + dropped_tally, dropped_);
  if (nans_ != 0) Kokkos::atomic_add(state_.sums.tallies + nan_tally, nans_);
}

void BlockAdder::add(const Samples& samples, Share share) {
  ahead_ = share.end - share.begin > block_size
               ? Lookahead(state_.locator, samples, target_.weight_channels(), share.begin)
               : Lookahead();
  const bool counts = traits_.counts && policy_.strategy != Strategy::atomic;
  for (std::int64_t begin = share.begin; begin < share.end; begin += block_size) {
    count_ = static_cast<int>(std::min<std::int64_t>(block_size, share.end - begin));

    const bool guessed = ahead_.guessed;
    if (guessed) std::swap(cells_, next_cells_);
    const CellRange range = guessed ? settle_block(state_.locator, samples.keys[0], begin, cells_)
                                    : locate_block(state_.locator, samples.keys, samples.are_keys,
                                                   begin, count_, cells_);
    ahead_.aim(begin + block_size, share.end, next_cells_);
    inspect(samples.mask != nullptr ? leave_out(samples.mask + begin) : range);
    if (!counts) {
      visit_stored_accumulator(target_.accumulator,
                               [&]<class A>(A) { add_channels<A>(samples, begin); });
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

// Masked samples go where the dropped ones go, and are then taken off that tally.
CellRange BlockAdder::leave_out(const std::uint8_t* mask) {
  const std::uint32_t dropped = state_.sums.cells + dropped_tally;
  std::uint32_t* cells = cells_;
  std::uint32_t least = dropped + 1;
  std::uint32_t greatest = 0;
  int left_out = 0;
  const int count = count_;
  FACET_SIMD(reduction(+ : left_out) reduction(min : least) reduction(max : greatest))
  for (int i = 0; i < count; ++i) {
    const std::uint32_t out = mask[i] == 0 ? ~0U : 0U;
    const std::uint32_t cell = (cells[i] & ~out) | (dropped & out);
    cells[i] = cell;
    left_out += static_cast<int>(out & 1U);
    least = cell < least ? cell : least;
    greatest = cell > greatest ? cell : greatest;
  }
  dropped_ -= left_out;
  return {least, greatest};
}

void BlockAdder::inspect(CellRange range) {
  const std::uint32_t cells = state_.sums.cells;
  std::uint32_t end = range.greatest + 1;  // No sample is in a cell from here on.
  if (range.greatest >= cells) {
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
  one_cell_ = range.least == range.greatest;
  if (in_use_ != nullptr) {
    extend_copy({range.least, end});
    if ((std::int64_t{end} - range.least) * policy_.word_bytes > beyond_cache) prefetch_cells();
  }
  diverted_ = false;
  if (policy_.strategy == Strategy::thread_copies && policy_.replicas == 1 && !one_cell_ &&
      traits_.digits == 1 && count_ >= 64) {
    find_hot_cell();
  }
}

// A loop of its own keeps more cache misses in flight than the adding loop can. It covers only the
// first channel.
void BlockAdder::prefetch_cells() const {
  const auto* words = static_cast<const std::byte*>(target_.words);
  const std::size_t cell_bytes = std::size_t{policy_.word_bytes} * target_.components;
  for (const std::uint32_t cell : std::span(cells_, count_)) {
    __builtin_prefetch(words + cell * cell_bytes, 0, 2);
  }
}

// Additions to one cell wait for each other. Where there is no room for replicas of every cell, a
// cell that three of four probes find gets replicas of its own.
void BlockAdder::find_hot_cell() {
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
  if (traits_.counts) hot_count_ += hits;
}

void BlockAdder::release_hot_count() {
  if (hot_count_ != 0 && hot_cell_ < state_.sums.cells) {
    Kokkos::atomic_add(static_cast<std::int64_t*>(state_.sums.words) + hot_cell_, hot_count_);
  }
  hot_count_ = 0;
}

void BlockAdder::count_in_result() const {
  auto* counts = static_cast<std::uint64_t*>(target_.words);
  const std::uint32_t limit = target_.cells;
  for (const std::uint32_t cell : std::span(cells_, count_)) {
    if (cell < limit) ++counts[cell];
  }
}

template <class Counter>
void BlockAdder::count_in_copy() {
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

template <Accumulator A>
void BlockAdder::add_channels(const Samples& samples, std::int64_t begin) {
  using Weight = typename A::Weight;
  alignas(64) Weight buffer[block_size];
  for (int channel = 0; channel < target_.weight_channels(); ++channel) {
    const RawColumn& column = samples.weights[channel];
    if constexpr (A::traits.real) {
      if (policy_.strategy == Strategy::thread_copies && !target_.squares && holds<float>(column) &&
          column.stride == 1) {
        add_to_copy<A>(channel, static_cast<const float*>(column.data) + begin);
        continue;
      }
    }
    const Weight* weights = read_weights(column, begin, count_, buffer);
    add_channel<A>(channel, weights);
    if (!target_.squares) continue;
    convert_all(weights, 1, count_, buffer, [](Weight weight) { return square(weight); });
    add_channel<A>(target_.weight_channels() + channel, buffer);
  }
}

template <Accumulator A>
void BlockAdder::add_channel(int channel, const typename A::Weight* weights) {
  const std::uint32_t limit = state_.sums.cells;
  const std::uint32_t* cells = cells_;
  const int count = count_;
  const std::size_t components = target_.components;
  typename A::Word* words = target_.words_of<A>() + target_.word(channel, 0);
  if (policy_.strategy == Strategy::atomic) {
    const Sums sums = target_;  // No store can change a copy, so it stays in registers.
    const CellWriter<A> writer(sums);
    Run<A> run;
    for (int i = 0; i < count; ++i)
      __builtin_prefetch(words + components * std::min(cells[i], limit));
    for (int i = 0; i < count; ++i) {
      if (cells[i] < limit) writer.add(run, channel, cells[i], weights[i]);
    }
    writer.flush(run, channel);
  } else if constexpr (has_carries<A>) {
    add_exactly(words, target_.cells, limit, cells, weights, count, ahead_);
  } else if (policy_.strategy == Strategy::thread_copies) {
    add_to_copy<A>(channel, weights);
  } else {
    for (int i = 0; i < count; ++i) {
      if (cells[i] < limit) A::combine(words[cells[i] * components], weights[i]);
    }
  }
}

template <Accumulator A, class Stored>
void BlockAdder::add_to_copy(int channel, const Stored* weights) {
  using Word = typename A::Word;
  Word* words = target_.words_of<A>() + target_.word(channel, 0);
  const std::size_t components = target_.components;
  const std::uint32_t* cells = cells_;
  if (one_cell_) {
    Word partial[chains];
    std::ranges::fill(partial, A::identity);
    in_chains(count_, ahead_, [&](int i, int chain) { A::combine(partial[chain], weights[i]); });
    for (const Word sum : partial) A::combine(words[cells[0] * components], sum);
    return;
  }
  const auto add_all = [&](auto gap, auto stride) {
    in_chains(count_, ahead_, [=](int i, int chain) {
      A::combine((words + chain * gap)[cells[i] * stride], weights[i]);
    });
  };
  if (components == 1) {
    with_gap<Word>(replica_gap(),
                   [&](auto gap) { add_all(gap, std::integral_constant<std::size_t, 1>{}); });
  } else if constexpr (A::traits.real) {
    add_all(replica_gap(), components);
  }
  if (!diverted_) return;
  const std::size_t end = state_.sums.cells + spare_cells;
  for (std::size_t spare = end - chains; spare < end; ++spare) {
    A::combine(words[hot_cell_ * components],
               std::exchange(words[spare * components], A::identity));
  }
}

}  // namespace facet::detail
