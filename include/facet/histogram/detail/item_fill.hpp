#pragma once

#include <facet/histogram/box.hpp>
#include <facet/histogram/detail/sample_buffer.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/histogram/detail/team_fill.hpp>
#include <facet/histogram/sink.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <utility>

// The fill from a caller's lambda: the only kernel that is compiled in the caller's program.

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

  template <class Body, class Sink, std::size_t... Dimension>
  KOKKOS_FORCEINLINE_FUNCTION void call(const Body& body, Sink& sink,
                                        std::index_sequence<Dimension...> /*dimensions*/) const {
    body(std::int64_t{index_[Dimension]}..., sink);
  }

  /// Calls the body for the rest of the row, but for at most `most` items. Returns how many.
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

template <class Sum, int Rank, int Dimensions, class Body>
class ItemSource {
  using Target = Sink<Sum, Rank>;

 public:
  static constexpr int items_per_step = 1;
  template <class Exec>
  static void fill(const Exec& exec, State& state, const Box<Dimensions>& box, const Body& body) {
    const std::int64_t items = count_items(box.begin.data(), box.end.data(), Dimensions);
    if (items == 0) return;
    if constexpr (runs_on_host<Exec>) {
      const auto run = [&](SampleBuffer& buffer, std::int64_t begin, std::int64_t end) {
        Target sink(state.locator.lookups, state.locator.tables, state.sums.weights);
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
      FillProblem problem = state.problem(items);
      problem.from_lambda = true;
      TeamFill<Target::arithmetic, Exec, ItemSource>::launch(
          exec, state, choose_policy(fill_device(exec), problem), items, {state, box, body});
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void feed(typename Target::Thread& thread, Share share) const {
    Target sink(lookups_, thread.tables, thread.accumulator.layout().weights);
    Held<Target::arithmetic> held[Target::holders];
    sink.thread_ = &thread;
    sink.held_ = held;
    Cursor<Dimensions> cursor(box_, share.begin + thread.rank);
    for (std::int64_t item = share.begin + thread.rank; item < share.end;
         item += thread.team_size) {
      cursor.call(body_, sink, std::make_index_sequence<Dimensions>{});
      cursor.advance(thread.team_size);
    }
    FACET_UNROLL
    for (int i = 0; i < Target::holders; ++i) thread.accumulator.release(held[i]);
    thread.tallies[malformed_tally] = sink.malformed_;
  }

 private:
  ItemSource(const State& state, const Box<Dimensions>& box, const Body& body)
      : lookups_(state.locator.first<axis_capacity<Rank>>()), box_(box), body_(body) {}

  Lookups<axis_capacity<Rank>> lookups_;
  Box<Dimensions> box_;
  Body body_;
};

}  // namespace facet::detail
