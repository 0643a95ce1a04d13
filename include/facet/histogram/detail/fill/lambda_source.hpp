#pragma once

#include <facet/histogram/box.hpp>
#include <facet/histogram/detail/fill/sample_buffer.hpp>
#include <facet/histogram/detail/fill/team_fill.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/histogram/sink.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <utility>

// A caller's lambda as a source. Its kernel is the only one that is compiled in the caller's
// program.

namespace facet::detail {

/// The number of items in a box. Throws `ValueError` if it is reversed, `LimitError` if too large.
std::int64_t count_items(const std::int64_t* begin, const std::int64_t* end, int dimensions);

template <std::size_t>
using ItemIndex = std::int64_t;

template <class Body, class Sink, std::size_t... Dimension>
consteval bool takes_items(std::index_sequence<Dimension...> /*dimensions*/) {
  return std::invocable<const Body&, ItemIndex<Dimension>..., Sink&>;
}

/// Walks through a box in steps, dividing only when it leaves a row.
template <int Dimensions>
class Cursor {
 public:
  KOKKOS_FUNCTION Cursor(const Box<Dimensions>& box, std::int64_t item)
      : box_(box), index_(box.begin) {
    advance(item);
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(std::int64_t items) {
    index_[Dimensions - 1] += items;
    FACET_UNROLL
    for (int d = Dimensions - 1; d > 0; --d) {
      if (index_[d] < box_.end[d]) break;
      const std::int64_t extent = box_.end[d] - box_.begin[d];
      const std::int64_t carry = (index_[d] - box_.begin[d]) / extent;
      index_[d] -= carry * extent;
      index_[d - 1] += carry;
    }
  }

  /// A number of items, as a distance along each dimension.
  using Step = Kokkos::Array<std::int64_t, Dimensions>;

  static Step step_of(const Box<Dimensions>& box, std::int64_t items) {
    Step step = Cursor(box, items).index_;
    for (int d = 0; d < Dimensions; ++d) step[d] -= box.begin[d];
    return step;
  }

  /// This step takes no division and no branch.
  KOKKOS_FORCEINLINE_FUNCTION void advance(const Step& step) {
    bool carry = false;
    FACET_UNROLL
    for (int d = Dimensions - 1; d >= 0; --d) {
      index_[d] += step[d] + (carry ? 1 : 0);
      carry = d > 0 && index_[d] >= box_.end[d];
      index_[d] -= carry ? box_.end[d] - box_.begin[d] : 0;
    }
  }

  template <class Body, class Sink, std::size_t... Dimension>
  KOKKOS_FORCEINLINE_FUNCTION void call(const Body& body, Sink& sink,
                                        std::index_sequence<Dimension...> /*dimensions*/) const {
    body(std::int64_t{index_[Dimension]}..., sink);
  }

  /// Calls the body for the rest of the row, but for at most `most` items. Returns how many.
  FACET_CALLS_BACK
  template <class Body, class Sink, std::size_t... Outer>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t call_row(const Body& body, Sink& sink, std::int64_t most,
                                                    std::index_sequence<Outer...> /*outer*/) {
    const std::int64_t first = index_[Dimensions - 1];
    const std::int64_t count = Kokkos::min(most, box_.end[Dimensions - 1] - first);
    for (std::int64_t i = first; i < first + count; ++i) {
      body(std::int64_t{index_[Outer]}..., std::int64_t{i}, sink);
    }
    advance(count);
    return count;
  }

 private:
  const Box<Dimensions>& box_;
  Kokkos::Array<std::int64_t, Dimensions> index_;
};

/// Runs `Body` once for each item of a box, with a `Sink`.
template <class Sink, int Dimensions, class Body>
class LambdaSource {
  using A = typename Sink::Accumulator;
  using Batch = typename Sink::Batch;

  // Each run is indexed by a constant, so those that no `add` uses cost nothing.
  using Shape = TileShape<1, Sink::capacity, Sink::components * limits::weights, true, true>;

 public:
  static constexpr int items_per_tile = 1;

  template <class Exec>
  static void fill(const Exec& exec, State& state, const Box<Dimensions>& box, const Body& body) {
    const std::int64_t items = count_items(box.begin.data(), box.end.data(), Dimensions);
    if (items == 0) return;
    if constexpr (runs_on_host<Exec>) {
      const auto run = [&](SampleBuffer& buffer, std::int64_t begin, std::int64_t end) {
        const auto& lookups = state.locator.lookups;
        Sink sink(lookups.axis, lookups.rank, lookups.any_mapped, state.locator.tables,
                  state.sums.weights);
        sink.buffer_ = &buffer;
        sink.buffered_ = buffer.waiting;
        Cursor<Dimensions> cursor(box, begin);
        for (std::int64_t left = end - begin; left > 0;) {
          left -= cursor.call_row(body, sink, left, std::make_index_sequence<Dimensions - 1>{});
        }
        buffer.waiting = static_cast<int>(sink.buffered_);
        buffer.malformed += sink.malformed_;
      };
      fill_items_on_host(exec, state, items, std::cref(run));
    } else {
      fill_in_teams(exec, limits_of(exec), state, items, box, body);
    }
  }

  template <class Exec>
  static void fill_in_teams(const Exec& exec, const DeviceLimits& device, State& state,
                            std::int64_t items, const Box<Dimensions>& box, const Body& body) {
    FillProblem problem = state.problem(items);
    problem.from_lambda = true;
    const FillPolicy policy = choose_policy(device, problem);
    launch_fill(exec, policy.team_shape(), items, LambdaSource(box, policy.team_size, body),
                TeamTarget<A, Sink::capacity>(state, policy));
    state.history.add_fill(/*with_weights=*/true);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void feed(const Team& team, Share share, char* /*scratch*/,
                                        TileAdder<A>& adder) const {
    Run<A> runs[Shape::runs];
    Cursor<Dimensions> cursor(box_, share.begin + team.team_rank());
    const int threads = team.team_size();
    std::int64_t left = share.end - share.begin - team.team_rank();
    if constexpr (Batch::size > 1) {
      const bool batches = adder.sums().weights == 1 && !adder.any_mapped;
      for (; batches && left > (Batch::size - 1) * threads; left -= Batch::size * threads) {
        Batch batch(Sink::capacity);
        FACET_UNROLL
        for (int place = 0; place < Batch::size; ++place) {
          Sink sink(adder.lookups, adder.rank, false, adder.tables, 1);
          sink.batch_ = &batch;
          sink.place_ = place;
          run_item(adder, runs, cursor, sink);
        }
        adder.add(batch, runs);
      }
    }
    for (; left > 0; left -= threads) {
      Sink sink(adder.lookups, adder.rank, adder.any_mapped, adder.tables, adder.sums().weights);
      run_item(adder, runs, cursor, sink);
    }
    adder.template flush<Shape>(runs);
  }

 private:
  LambdaSource(const Box<Dimensions>& box, int team_size, const Body& body)
      : box_(box), step_(Cursor<Dimensions>::step_of(box, team_size)), body_(body) {}

  KOKKOS_FORCEINLINE_FUNCTION void run_item(TileAdder<A>& adder, Run<A>* runs,
                                            Cursor<Dimensions>& cursor, Sink& sink) const {
    sink.adder_ = &adder;
    sink.runs_ = runs;
    cursor.call(body_, sink, std::make_index_sequence<Dimensions>{});
    cursor.advance(step_);
    adder.tallies[malformed_tally] += sink.malformed_;
  }

  Box<Dimensions> box_;
  typename Cursor<Dimensions>::Step step_;  // From one of a thread's items to its next.
  Body body_;
};

}  // namespace facet::detail
