#include <facet/histogram/detail/sample_buffer.hpp>

#include "block_adder.hpp"
#include "exec/loops.hpp"
#include "histogram/fill/fill.hpp"

#include <algorithm>
#include <chrono>

namespace facet::detail {
namespace {

constexpr const char* fill_label = "facet::fill";
constexpr const char* merge_label = "facet::collect";

/// Makes room for any fill of this kind, so that no later one allocates. Pages that a fill does
/// not use are never touched, and cost nothing.
void reserve_for(const Instance& exec, State& state, const FillProblem& problem) {
  state.copies.grow(exec, greatest_workspace(limits_of(exec), problem));
}

/// Adds the cells of `share` from a worker's copy to the result.
template <Arithmetic A, class Local>
void merge_copy(const State& state, const FillPolicy& policy, int worker, Share share) {
  const Sums& sums = state.sums;
  const Sums copy = copy_of(state, policy, worker);
  const std::int64_t parts = sums.parts;
  const std::int64_t length = (share.end - share.begin) * parts;
  for (std::int64_t plane = 0; plane < sums.words_per_cell() / parts; ++plane) {
    Word<A>* to = static_cast<Word<A>*>(sums.words) + (plane * sums.cells + share.begin) * parts;
    const Local* from =
        static_cast<Local*>(copy.words) + (plane * copy.cells + share.begin) * parts;
    for (std::uint32_t replica = 0; replica < policy.replicas; ++replica) {
      const Local* part = from + replica * copy.size();
      if constexpr (A == Arithmetic::exact) {
        if (std::all_of(part, part + length, [](Local digit) { return digit == 0; })) continue;
        const auto add = [=](std::uint64_t word, std::int64_t value) {
          return add_digit(to[word], value);
        };
        for (std::int64_t i = 0; i < length; ++i)
          add_with_carries(add, i, sums.cells, {part[i], 0});
      } else {
        FACET_SIMD()
        for (std::int64_t i = 0; i < length; ++i) {
          to[i] = wrapping_sum(to[i], static_cast<Word<A>>(part[i]));
        }
      }
    }
  }
}

/// Adds the workers' copies to the result, always in the same order.
void merge_copies(const Instance& exec, const State& state, const FillPolicy& policy,
                  Arithmetic arithmetic) {
  if (policy.strategy != Strategy::thread_copies) return;
  auto* merge = merge_copy<Arithmetic::count, std::uint8_t>;
  visit_arithmetic(arithmetic, [&]<Arithmetic A>(std::integral_constant<Arithmetic, A>) {
    using Local = typename Accumulator<A, Kokkos::DefaultHostExecutionSpace>::Local;
    if (policy.word_bytes == sizeof(Local)) merge = merge_copy<A, Local>;
  });
  Share all{state.sums.cells, 0};
  std::int64_t cells = 0;
  for (int copy = 0; copy < policy.workers; ++copy) {
    const Share used = cells_in_use(state, policy, copy);
    if (used.begin == used.end) continue;
    all = {std::min(all.begin, used.begin), std::max(all.end, used.end)};
    cells += used.end - used.begin;
  }
  if (cells == 0) return;
  const int workers = workers_for(exec, cells * policy.replicas * state.sums.words_per_cell() / 2);
  for_each_worker(exec, merge_label, workers, [&](int worker) {
    constexpr std::int64_t piece = 2048;  // The result's piece stays in cache for all the copies.
    const Share share = share_of(all.end - all.begin, 16, worker, workers);
    const std::int64_t end = all.begin + share.end;
    for (std::int64_t begin = all.begin + share.begin; begin < end; begin += piece) {
      for (int copy = 0; copy < policy.workers; ++copy) {
        const Share used = cells_in_use(state, policy, copy);
        const Share both{std::max(begin, used.begin), std::min({begin + piece, end, used.end})};
        if (both.begin < both.end) merge(state, policy, copy, both);
      }
    }
  });
}

/// Gives `use` a buffer that drains into the histogram through one worker.
template <class Use>
void with_buffer(const State& state, const FillPolicy& policy, int index, const Use& use) {
  HostWorker worker(state, policy, state.sums.arithmetic, index);
  SampleBuffer buffer;
  buffer.worker = &worker;
  buffer.waiting = 0;
  buffer.samples = 0;
  buffer.malformed = 0;
  use(buffer);
  buffer.drain(buffer.waiting);
  if (buffer.malformed == 0) return;
  Kokkos::atomic_add(state.sums.tallies + malformed_tally, buffer.malformed);
}

/// Runs the first items on the calling thread, for about as long as waking the others would take.
/// That finishes a small fill, and shows how many samples an item has. Returns the items done.
std::int64_t probe_items(const Instance& exec, const State& state, FillProblem& problem,
                         const ItemRunner& run) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::microseconds(10);
  std::int64_t done = 0;
  for_each_part(
      exec, fill_label, 1,
      [&](std::int64_t /*part*/) {
        with_buffer(state, FillPolicy{}, 0, [&](SampleBuffer& buffer) {
          do {
            const std::int64_t end = std::min(std::max<std::int64_t>(10 * done, 1), problem.items);
            run(buffer, std::exchange(done, end), end);
          } while (done < problem.items && Clock::now() < deadline);
          problem.items -= done;
          problem.samples =
              std::max<std::int64_t>((buffer.samples + buffer.waiting) / done, 1) * problem.items;
        });
      },
      FloatMode::unchanged);
  return done;
}

}  // namespace

void fill_on_host(const Instance& exec, State& state, const FillJob& job,
                  const std::function<void(HostWorker&, Share)>& feed) {
  const FillProblem& problem = job.problem;
  const FillPolicy& policy = job.policy;
  if (policy.strategy != Strategy::serial) reserve_for(exec, state, problem);
  // The 32-bit counters of a copy are merged before they can overflow.
  const std::int64_t round = (std::int64_t{1} << 31) * policy.workers;
  for (std::int64_t done = 0; done < problem.items; done += round) {
    const std::int64_t items = std::min(round, problem.items - done);
    for_each_worker(exec, fill_label, policy.workers, [&](int index) {
      const Share share = share_of(items, block_size, index, policy.workers);
      HostWorker worker(state, policy, problem.arithmetic, index);
      feed(worker, {done + share.begin, done + share.end});
    });
    merge_copies(exec, state, policy, problem.arithmetic);
  }
}

void fill_items_on_host(const Instance& exec, State& state, std::int64_t items,
                        const ItemRunner& run) {
  FillProblem problem = state.problem(items);
  problem.from_lambda = true;
  reserve_for(exec, state, problem);
  const DeviceLimits device = limits_of(exec);
  const bool few =
      items < 16384 || choose_policy(device, problem).strategy != Strategy::thread_copies;
  const std::int64_t done =
      few && problem.strategy == Strategy::automatic ? probe_items(exec, state, problem, run) : 0;
  if (done == items) return;

  const FillPolicy policy = choose_policy(device, problem);
  // The caller's lambda runs in the caller's floating-point mode.
  for_each_part(
      exec, fill_label, policy.workers,
      [&](std::int64_t part) {
        const auto index = static_cast<int>(part);
        const Share share = share_of(problem.items, 1, index, policy.workers);
        with_buffer(state, policy, index, [&](SampleBuffer& buffer) {
          run(buffer, done + share.begin, done + share.end);
        });
      },
      FloatMode::unchanged);
  merge_copies(exec, state, policy, problem.arithmetic);
}

void reserve(const Instance& exec, State& state, std::int64_t items) {
  if (items <= 0) return;
  FillProblem problem = state.problem(items, /*may_have_weights=*/false);
  problem.from_lambda = is_host(exec);
  if (is_host(exec)) reserve_for(exec, state, problem);
  if (problem.arithmetic != Arithmetic::integer) return;
  problem.arithmetic = Arithmetic::count;
  if (is_host(exec)) return reserve_for(exec, state, problem);
  if (state.sums.lanes() > 1) return;
  const FillPolicy policy = choose_policy(limits_of(exec), problem);
  if (policy.strategy == Strategy::partition) (void)reserve_partition(exec, state, problem, policy);
}

}  // namespace facet::detail
