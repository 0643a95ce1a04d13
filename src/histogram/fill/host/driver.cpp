#include "driver.hpp"

#include <facet/core/message.hpp>

#include <algorithm>

#include "exec/loops.hpp"

namespace facet::detail {
namespace {

/// Adds the cells of `share` from a worker's copy to the result.
template <Accumulator A, class PrivateWord>
void merge_copy(const State& state, const FillPolicy& policy, int worker, Share share) {
  using Word = typename A::Word;
  const Sums& sums = state.sums;
  const Sums copy = copy_of(state, policy, worker);
  const std::int64_t components = sums.components;
  const std::int64_t length = (share.end - share.begin) * components;
  for (std::int64_t plane = 0; plane < sums.words_per_cell() / components; ++plane) {
    Word* to = sums.words_of<A>() + (plane * sums.cells + share.begin) * components;
    const PrivateWord* first =
        static_cast<PrivateWord*>(copy.words) + (plane * copy.cells + share.begin) * components;
    for (std::uint32_t replica = 0; replica < policy.replicas; ++replica) {
      const PrivateWord* from = first + replica * copy.size();
      if constexpr (has_carries<A>) {
        if (std::all_of(from, from + length, [](Word digit) { return digit == 0; })) continue;
        const auto add = [=](std::uint64_t word, Word value) {
          return A::combine(to[word], value);
        };
        for (std::int64_t i = 0; i < length; ++i)
          combine_with_carries<A>(add, i, sums.cells, from[i]);
      } else {
        FACET_SIMD()
        for (std::int64_t i = 0; i < length; ++i) A::combine(to[i], static_cast<Word>(from[i]));
      }
    }
  }
}

/// Adds the workers' copies to the result, always in the same order.
void merge_copies(const Instance& exec, const FillJob& job) {
  const State& state = *job.state;
  const FillPolicy& policy = job.policy;
  if (policy.strategy != Strategy::thread_copies) return;
  auto* merge = merge_copy<Count, std::uint8_t>;
  visit_accumulator(job.problem.accumulator, [&]<class A>(A) {
    using PrivateWord = typename A::PrivateWord;
    if (policy.word_bytes == sizeof(PrivateWord)) merge = merge_copy<A, PrivateWord>;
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
  for_each_worker(exec, "facet::merge copies", workers, [&](int worker) {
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

/// Puts an adder for each job on the stack, from job `next` on, and then runs the source.
void run_source(std::span<const FillJob> jobs, int worker, BlockAdder** adders, std::size_t next,
                const HostSource& source, Share share) {
  BlockAdder adder(jobs[next], worker);
  adders[next] = &adder;
  if (next + 1 < jobs.size()) return run_source(jobs, worker, adders, next + 1, source, share);
  source({adders, jobs.size()}, share);
}

}  // namespace

void reserve_on_host(const Instance& exec, State& state, const FillProblem& problem) {
  state.copies.grow(exec, greatest_workspace(limits_of(exec), problem));
}

void fill_on_host(const Instance& exec, std::span<FillJob> jobs, const HostSource& source) {
  if (jobs.size() > most_host_targets) {
    throw LimitError(
        message("one pass fills up to ", most_host_targets, " histograms, not ", jobs.size()));
  }
  int workers = jobs[0].policy.workers;
  for (const FillJob& job : jobs) workers = std::min(workers, job.policy.workers);
  for (FillJob& job : jobs) {
    job.policy.workers = workers;
    if (job.policy.strategy != Strategy::serial) reserve_on_host(exec, *job.state, job.problem);
  }
  const FillProblem& problem = jobs[0].problem;
  // A lambda's items may each be slow, and it runs in the caller's floating-point mode.
  const int unit = problem.from_lambda ? 1 : block_size;
  const FloatMode mode = problem.from_lambda ? FloatMode::unchanged : FloatMode::standard;
  const std::int64_t round = samples_per_worker * workers;
  for (std::int64_t done = 0; done < problem.items; done += round) {
    const auto work = [&](std::int64_t part) {
      const auto worker = static_cast<int>(part);
      const Share share = share_of(std::min(round, problem.items - done), unit, worker, workers);
      BlockAdder* adders[most_host_targets];
      run_source(jobs, worker, adders, 0, source, {done + share.begin, done + share.end});
    };
    for_each_part(exec, "facet::fill", workers, std::cref(work), mode);
    for (const FillJob& job : jobs) merge_copies(exec, job);
  }
}

}  // namespace facet::detail
