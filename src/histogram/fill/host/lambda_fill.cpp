#include <facet/exec/float_mode.hpp>
#include <facet/histogram/detail/fill/sample_buffer.hpp>

#include <algorithm>
#include <chrono>
#include <utility>

#include "driver.hpp"

// A lambda as a source on the host.

namespace facet::detail {
namespace {

/// Runs a job with `use(buffer, share)` as its source, where each thread has a buffer of its own.
template <class Use>
void fill_through_buffers(const Instance& exec, FillJob job, const Use& use) {
  const Sums& sums = job.state->sums;
  const auto source = [&](std::span<BlockAdder* const> adders, Share share) {
    SampleBuffer buffer;
    Samples rows{.are_keys = true};
    for (int axis = 0; axis < job.state->locator.lookups.rank; ++axis) {
      rows.keys[axis] = {buffer.keys[axis], block_size, 1, sample_type<double>()};
    }
    visit_stored_accumulator(sums.accumulator, [&]<class A>(A) {
      using Weight = typename A::Weight;
      for (int channel = 0; channel < sums.weight_channels(); ++channel) {
        rows.weights[channel] = {buffer.channels<Weight>()[channel], block_size, 1,
                                 sample_type<Weight>()};
      }
    });
    buffer.rows = &rows;
    buffer.adder = adders[0];
    buffer.waiting = 0;
    buffer.drained = buffer.malformed = 0;
    use(buffer, share);
    buffer.drain(buffer.waiting);
    if (buffer.malformed != 0) Kokkos::atomic_add(sums.tallies + malformed_tally, buffer.malformed);
  };
  // This comes first, since a lambda that throws may have added samples by then.
  job.state->history.add_fill(/*with_weights=*/true);
  fill_on_host(exec, {&job, 1}, std::cref(source));
}

/// Runs the first items on the calling thread, for about as long as waking the others would take.
/// That finishes a small fill, and shows how many samples an item has. Takes those items out of
/// `problem`, and returns their number.
std::int64_t run_first_items(const Instance& exec, State& state, FillProblem& problem,
                             const ItemRunner& run) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::microseconds(10);
  FillJob serial{&state, problem, {.strategy = Strategy::serial}};
  serial.problem.items = std::min(problem.items, samples_per_worker);
  std::int64_t done = 0;
  fill_through_buffers(exec, serial, [&](SampleBuffer& buffer, Share share) {
    do {
      const std::int64_t end = std::min(std::max<std::int64_t>(10 * done, 1), share.end);
      run(buffer, std::exchange(done, end), end);
    } while (done < share.end && Clock::now() < deadline);
    problem.items -= done;
    problem.samples =
        std::max<std::int64_t>((buffer.drained + buffer.waiting) / done, 1) * problem.items;
  });
  return done;
}

}  // namespace

void SampleBuffer::drain(int count) {
  const DefaultFloatMode mode;
  adder->add(*rows, {0, count});
  drained += count;
}

void fill_items_on_host(const Instance& exec, State& state, std::int64_t items,
                        const ItemRunner& run) {
  FillProblem problem = state.problem(items);
  problem.from_lambda = true;
  reserve_on_host(exec, state, problem);
  const DeviceLimits device = limits_of(exec);
  const bool starts_alone =
      problem.strategy == Strategy::automatic &&
      (items < 16384 || choose_policy(device, problem).strategy != Strategy::thread_copies);
  const std::int64_t done = starts_alone ? run_first_items(exec, state, problem, run) : 0;
  if (done == items) return;
  fill_through_buffers(exec, {&state, problem, choose_policy(device, problem)},
                       [&](SampleBuffer& buffer, Share share) {
                         run(buffer, done + share.begin, done + share.end);
                       });
}

}  // namespace facet::detail
