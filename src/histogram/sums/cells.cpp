#include <facet/core/message.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/histogram/functions.hpp>

#include "exec/loops.hpp"

#include <Kokkos_Core.hpp>

// The kernels that go over the cells of a histogram.

namespace facet::detail {
namespace {

struct Clear {
  Sums sums;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    // The words of real sums are stored as such, though the bits are the same.
    if (i < tally_count) {
      sums.tallies[i] = 0;
    } else if (sums.arithmetic == Arithmetic::real) {
      static_cast<double*>(sums.words)[i - tally_count] = 0;
    } else {
      static_cast<std::int64_t*>(sums.words)[i - tally_count] = 0;
    }
  }
};

/// Adds one lane of one cell to another, through `add(word, value)`, which returns any carry.
template <Arithmetic A, class Add>
KOKKOS_FORCEINLINE_FUNCTION void add_lane(const Sums& from, std::uint64_t source, const Sums& into,
                                          std::uint64_t target, const Add& add) {
  const Word<A>* words = static_cast<const Word<A>*>(from.words) + source;
  if constexpr (A == Arithmetic::exact) {
    // From the top, so that a histogram merged into itself does not read its own carries.
    for (int digit = exact_digits - 1; digit >= 0; --digit) {
      std::int64_t value = words[std::uint64_t{from.cells} * digit];
      if (value == 0) continue;
      if (digit >= finite_digits) value = value < 0 ? -1 : 1;  // These must never carry.
      add_with_carries(add, target + std::uint64_t{into.cells} * digit, into.cells, {value, 0});
    }
  } else {
    add(target, *words);
  }
}

KOKKOS_FORCEINLINE_FUNCTION void add_tallies(const Sums& into, const Sums& from) {
  for (int i = 0; i < tally_count; ++i) into.tallies[i] += from.tallies[i];
}

/// `A` is the arithmetic of `from`. Exact sums are rounded if `into` is real.
template <Arithmetic A>
struct Merge {
  Sums into, from;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i == 0) add_tallies(into, from);
    const auto cell = static_cast<std::uint32_t>(i);
    const auto add = [&](std::uint64_t word, Word<A> value) {
      Word<A>& sum = static_cast<Word<A>*>(into.words)[word];
      if constexpr (A == Arithmetic::exact) {
        return add_digit(sum, value);
      } else {
        sum = wrapping_sum(sum, value);
      }
    };
    for (int lane = 0; lane < from.lanes(); ++lane) {
      if (A == Arithmetic::exact && into.arithmetic == Arithmetic::real) {
        static_cast<double*>(into.words)[into.word(lane, cell)] += round_sum(
            static_cast<const std::int64_t*>(from.words) + from.word(lane, cell), from.cells);
      } else {
        add_lane<A>(from, from.word(lane, cell), into, into.word(lane, cell), add);
      }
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

template <Arithmetic A>
struct Regroup {
  Sums into, from;
  CellMap target_of;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (i == 0) add_tallies(into, from);
    const auto add = [&](std::uint64_t word, Word<A> value) {
      [[maybe_unused]] const Word<A> old =
          Kokkos::atomic_fetch_add(static_cast<Word<A>*>(into.words) + word, value);
      if constexpr (A == Arithmetic::exact) return carry_of(old, value);
    };
    const auto target = static_cast<std::uint32_t>(target_of(i));
    for (int lane = 0; lane < from.lanes(); ++lane) {
      add_lane<A>(from, from.word(lane, static_cast<std::uint32_t>(i)), into,
                  into.word(lane, target), add);
    }
  }
};

struct Export {
  Sums sums;
  ElementType sum_type;
  int lane;
  CellMap cell_of, place_of;
  Output output;
  bool add;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const std::uint64_t word = sums.word(lane, static_cast<std::uint32_t>(cell_of(i)));
    const std::int64_t place = place_of(i);
    if (sums.arithmetic == Arithmetic::real) {
      const double* parts = static_cast<const double*>(sums.words) + word;
      store(place, parts[0], sums.parts == 2 ? parts[1] : 0.0);
      return;
    }
    const std::int64_t* digits = static_cast<const std::int64_t*>(sums.words) + word;
    if (sums.arithmetic == Arithmetic::exact) {
      store(place, round_sum(digits, sums.cells), 0.0);
    } else if (output.type == ElementType::i64 || output.type == ElementType::u64) {
      std::int64_t& out = static_cast<std::int64_t*>(output.data)[place];
      out = wrapping_sum(add ? out : 0, *digits);
    } else if (sum_type == ElementType::u64) {
      store(place, static_cast<std::uint64_t>(*digits), 0.0);
    } else {
      store(place, *digits, 0.0);
    }
  }

  template <class Real>
  KOKKOS_FUNCTION void store(std::int64_t place, Real real, double imaginary) const {
    const bool complex = output.type == ElementType::c64 || output.type == ElementType::c128;
    const auto store_parts = [&](auto* parts) {
      store_part(parts[complex ? 2 * place : place], real);
      if (complex) store_part(parts[2 * place + 1], imaginary);
    };
    if (output.type == ElementType::f32 || output.type == ElementType::c64) {
      store_parts(static_cast<float*>(output.data));
    } else {
      store_parts(static_cast<double*>(output.data));
    }
  }

  template <class Out, class Value>
  KOKKOS_FUNCTION void store_part(Out& out, Value value) const {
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
    const auto kept = [](const State& state) {
      return message(state.options.weights,
                     state.sums.squares ? " weights with squares" : " weights");
    };
    throw ShapeError(message(names(), "they keep ", kept(from), " against ", kept(into)));
  }
}

}  // namespace

void reset(const Instance& exec, State& state) {
  state.history = {};
  constexpr const char* label = "facet::reset";
  for_each(exec, label, static_cast<std::int64_t>(state.sums.size()) + tally_count,
           Clear{state.sums});
}

void merge(const Instance& exec, const State& into, const State& from) {
  check_alike(into, from);
  if (&into != &from) into.history.add(from.history);
  constexpr const char* label = "facet::merge";
  visit_arithmetic(from.sums.arithmetic, [&]<Arithmetic A>(std::integral_constant<Arithmetic, A>) {
    if constexpr (A != Arithmetic::count) {
      for_each(exec, label, from.sums.cells, Merge<A>{into.sums, from.sums});
    }
  });
}

void regroup(const Instance& exec, const State& into, const State& from,
             std::span<const int> kept) {
  into.history.add(from.history);
  CellMap map{.rank = from.locator.lookups.rank};
  for (int d = 0; d < map.rank; ++d) map.steps[d] = {from.locator.lookups.axis[d].extent, 0, 1, 0};
  std::int64_t stride = 1;
  for (std::size_t d = kept.size(); d-- > 0;) {
    const Lookup& coarse = into.locator.lookups.axis[d];
    CellMap::Step& step = map.steps[kept[d]];
    step.divisor = from.locator.lookups.axis[kept[d]].bins / coarse.bins;
    step.shift = coarse.first * (step.divisor - 1);  // The underflow bin stays alone.
    step.stride = stride;
    stride *= coarse.extent;
  }
  visit_arithmetic(from.sums.arithmetic, [&]<Arithmetic A>(std::integral_constant<Arithmetic, A>) {
    if constexpr (A != Arithmetic::count) {
      for_each(exec, "facet::regroup", from.sums.cells, Regroup<A>{into.sums, from.sums, map});
    }
  });
}

void export_plane(const Instance& exec, const State& state, int plane, const Output& output,
                  bool add) {
  const int rank = state.locator.lookups.rank;
  Export kernel{state.sums, state.type.element, plane * state.sums.parts, {rank}, {rank}, output,
                add};
  std::int64_t stride = 1;
  std::int64_t bins = 1;
  for (int d = rank - 1; d >= 0; --d) {
    const Lookup& axis = state.locator.lookups.axis[d];
    kernel.cell_of.steps[d] = {axis.bins, axis.first, 1, stride};
    kernel.place_of.steps[d] = {axis.bins, 0, 1, output.strides[d]};
    stride *= axis.extent;
    bins *= axis.bins;
  }
  for_each(exec, "facet::convert", bins, kernel);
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
