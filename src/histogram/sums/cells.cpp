#include <facet/core/message.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/histogram/functions.hpp>

#include "exec/loops.hpp"

#include <Kokkos_Core.hpp>

// The kernels that go over the cells of a histogram.

namespace facet::detail {
namespace {

template <Accumulator A>
struct Clear {
  Sums sums;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i < tally_count) {
      sums.tallies[i] = 0;
    } else {
      sums.words_of<A>()[i - tally_count] = A::identity;
    }
  }
};

/// Combines each channel of cell `source` into cell `target`, through `combine(word, value)`.
template <Accumulator A, class Combine>
KOKKOS_FORCEINLINE_FUNCTION void combine_cell(const Sums& from, std::uint32_t source,
                                              const Sums& into, std::uint32_t target,
                                              const Combine& combine) {
  for (int channel = 0; channel < from.channels(); ++channel) {
    const typename A::Word* words = from.words_of<A>() + from.word(channel, source);
    // The highest digit comes first, so that a histogram merged into itself reads no new carries.
    for (int digit = A::traits.digits - 1; digit >= 0; --digit) {
      typename A::Word value = words[std::uint64_t{from.cells} * digit];
      if constexpr (has_carries<A>) {
        if (value == 0) continue;
        value = without_carry(digit, value);
      }
      combine_with_carries<A>(combine,
                              into.word(channel, target) + std::uint64_t{into.cells} * digit,
                              into.cells, value);
    }
  }
}

KOKKOS_FORCEINLINE_FUNCTION void add_tallies(const Sums& into, const Sums& from) {
  for (int i = 0; i < tally_count; ++i) into.tallies[i] += from.tallies[i];
}

/// `A` is the accumulator of `from`. If `into` has another, that is `RealSum`, and takes the sums
/// as they read.
template <Accumulator A>
struct Merge {
  Sums into, from;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i == 0) add_tallies(into, from);
    const auto cell = static_cast<std::uint32_t>(i);
    if (into.accumulator == from.accumulator) {
      return combine_cell<A>(from, cell, into, cell,
                             [&](std::uint64_t word, typename A::Word value) {
                               return A::combine(into.words_of<A>()[word], value);
                             });
    }
    for (int channel = 0; channel < from.channels(); ++channel) {
      into.words_of<RealSum>()[into.word(channel, cell)] +=
          static_cast<double>(from.read<A>(channel, cell));
    }
  }
};

/// Turns a flat number into an index along each axis, and those into another flat number.
struct CellMap {
  struct Step {
    std::uint32_t extent;
    std::uint32_t shift, divisor;  ///< The index becomes `(index + shift) / divisor`.
    std::int64_t stride;
  };

  int rank = 0;
  Step steps[limits::rank] = {};

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t flat) const {
    auto rest = static_cast<std::uint32_t>(flat);
    std::int64_t mapped = 0;
    for (int d = rank - 1; d >= 0; --d) {
      const Step& step = steps[d];
      const std::uint32_t index = d == 0 ? rest : rest % step.extent;
      if (d > 0) rest /= step.extent;
      mapped += (step.divisor == 1 ? index + step.shift : (index + step.shift) / step.divisor) *
                step.stride;
    }
    return mapped;
  }
};

template <Accumulator A>
struct Regroup {
  Sums into, from;
  CellMap target_of;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i == 0) add_tallies(into, from);
    combine_cell<A>(from, static_cast<std::uint32_t>(i), into,
                    static_cast<std::uint32_t>(target_of(i)),
                    [&](std::uint64_t word, typename A::Word value) {
                      return A::combine_atomically(into.words_of<A>() + word, value);
                    });
  }
};

template <Accumulator A>
struct Export {
  Sums sums;
  ElementType sum_type;
  int channel;
  CellMap cell_of, place_of;
  Output output;
  bool add;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const auto cell = static_cast<std::uint32_t>(cell_of(i));
    const std::int64_t place = place_of(i);
    const auto sum = sums.read<A>(channel, cell);
    if constexpr (!std::integral<decltype(sum)>) {
      store(place, sum, sums.components == 2 ? sums.read<A>(channel + 1, cell) : 0.0);
    } else if (output.type == ElementType::i64 || output.type == ElementType::u64) {
      std::int64_t& out = static_cast<std::int64_t*>(output.data)[place];
      out = wrapping_sum(add ? out : 0, sum);
    } else if (sum_type == ElementType::u64) {
      store(place, static_cast<std::uint64_t>(sum), 0.0);
    } else {
      store(place, sum, 0.0);
    }
  }

  template <class Real>
  KOKKOS_FUNCTION void store(std::int64_t place, Real real, double imaginary) const {
    const bool complex = output.type == ElementType::c64 || output.type == ElementType::c128;
    const auto store_both = [&](auto* numbers) {
      store_one(numbers[complex ? 2 * place : place], real);
      if (complex) store_one(numbers[2 * place + 1], imaginary);
    };
    if (output.type == ElementType::f32 || output.type == ElementType::c64) {
      store_both(static_cast<float*>(output.data));
    } else {
      store_both(static_cast<double*>(output.data));
    }
  }

  template <class Out, class Value>
  KOKKOS_FUNCTION void store_one(Out& out, Value value) const {
    if (!add) {
      out = static_cast<Out>(value);
    } else if (value != 0) {
      out = static_cast<Out>(out + static_cast<double>(value));
    }
  }
};

void check_alike(const State& into, const State& from) {
  const auto names = [&] {
    return message("cannot merge \"", from.label, "\" into \"", into.label, "\": ");
  };
  if (into.axes.size() != from.axes.size()) {
    throw AxisError(
        message(names(), "they have ", from.axes.size(), " and ", into.axes.size(), " axes"));
  }
  for (std::size_t d = 0; d < into.axes.size(); ++d) {
    if (into.axes[d] == from.axes[d]) continue;
    throw AxisError(message(names(), "axis ", d, " must have the same edges and options, but is ",
                            from.axes[d].describe(), " against ", into.axes[d].describe()));
  }
  if (into.sums.weights != from.sums.weights || into.sums.squares != from.sums.squares) {
    const auto contents = [](const State& state) {
      return message(state.options.weights,
                     state.sums.squares ? " weights with squares" : " weights");
    };
    throw ShapeError(message(names(), "they keep ", contents(from), " against ", contents(into)));
  }
}

}  // namespace

void reset(const Instance& exec, State& state) {
  state.history = {};
  visit_stored_accumulator(state.sums.accumulator, [&]<class A>(A) {
    for_each(exec, "facet::reset", static_cast<std::int64_t>(state.sums.size()) + tally_count,
             Clear<A>{state.sums});
  });
}

void merge(const Instance& exec, const State& into, const State& from) {
  check_alike(into, from);
  if (&into != &from) into.history.add(from.history);
  visit_stored_accumulator(from.sums.accumulator, [&]<class A>(A) {
    for_each(exec, "facet::merge", from.sums.cells, Merge<A>{into.sums, from.sums});
  });
}

void regroup(const Instance& exec, const State& into, const State& from,
             std::span<const int> sources) {
  into.history.add(from.history);
  CellMap map{.rank = from.locator.lookups.rank};
  for (int d = 0; d < map.rank; ++d) map.steps[d] = {from.locator.lookups.axis[d].extent, 0, 1, 0};
  std::int64_t stride = 1;
  for (std::size_t d = sources.size(); d-- > 0;) {
    const Lookup& coarse = into.locator.lookups.axis[d];
    CellMap::Step& step = map.steps[sources[d]];
    step.divisor = from.locator.lookups.axis[sources[d]].bins / coarse.bins;
    step.shift = coarse.first * (step.divisor - 1);  // The underflow bin stays alone.
    step.stride = stride;
    stride *= coarse.extent;
  }
  visit_stored_accumulator(from.sums.accumulator, [&]<class A>(A) {
    for_each(exec, "facet::regroup", from.sums.cells, Regroup<A>{into.sums, from.sums, map});
  });
}

void export_plane(const Instance& exec, const State& state, int plane, const Output& output,
                  bool add) {
  const int rank = state.locator.lookups.rank;
  CellMap cell_of{rank};
  CellMap place_of{rank};
  std::int64_t stride = 1;
  std::int64_t bins = 1;
  for (int d = rank - 1; d >= 0; --d) {
    const Lookup& axis = state.locator.lookups.axis[d];
    cell_of.steps[d] = {axis.bins, axis.first, 1, stride};
    place_of.steps[d] = {axis.bins, 0, 1, output.strides[d]};
    stride *= axis.extent;
    bins *= axis.bins;
  }
  visit_stored_accumulator(state.sums.accumulator, [&]<class A>(A) {
    for_each(exec, "facet::convert", bins,
             Export<A>{state.sums, state.type.element, plane * state.sums.components, cell_of,
                       place_of, output, add});
  });
}

}  // namespace facet::detail

namespace facet {

std::vector<std::pair<ElementType, ElementType>> histogram_types() {
  std::vector<std::pair<ElementType, ElementType>> pairs;
  for (int sample = 0; sample < ElementTypes::size; ++sample) {
    for (int position = 0; position < ElementTypes::size; ++position) {
      const auto result = static_cast<ElementType>(position);
      if (visit(result, []<class T>(std::type_identity<T>) { return ResultElement<T>; })) {
        pairs.emplace_back(static_cast<ElementType>(sample), result);
      }
    }
  }
  return pairs;
}

}  // namespace facet
