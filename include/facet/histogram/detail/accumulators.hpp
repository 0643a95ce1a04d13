#pragma once

#include <facet/histogram/detail/accumulators/count.hpp>
#include <facet/histogram/detail/accumulators/exact_sum.hpp>
#include <facet/histogram/detail/accumulators/integer_sum.hpp>
#include <facet/histogram/detail/accumulators/real_sum.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <tuple>

namespace facet::detail {

/// How weights are combined in a cell. A weight is converted to `Weight`, and a thread may gather
/// several in a `Partial` in its registers. That goes into a `PrivateWord` of a privatized copy,
/// and at last into a `Word` of the histogram. With several digits, each `combine` returns a carry.
template <class A>
concept Accumulator =
    requires(typename A::Word word, typename A::Partial partial, typename A::PrivateWord value,
             ScratchArray<typename A::ScratchWord> scratch) {
      { A::traits } -> std::convertible_to<AccumulatorTraits>;
      { A::identity } -> std::convertible_to<typename A::Word>;
      { A::serves(ElementType{}, /*reproducible=*/false) } -> std::same_as<bool>;
      A::combine(word, word);
      A::combine_atomically(&word, word);
      A::combine_in_scratch(scratch, /*slot=*/0, value);
      { A::absorb(partial, A::partial_of(typename A::Weight{})) } -> std::same_as<bool>;
      { A::is_empty(A::empty()) } -> std::same_as<bool>;
      A::read(&word, /*stride=*/1);
    };

/// A new accumulator is registered by a place in this list.
using Accumulators = std::tuple<Count, IntegerSum, RealSum, ExactSum>;

/// An accumulator at run time: its place in `Accumulators`.
enum class AccumulatorId : std::uint8_t {};

template <AccumulatorId Id>
using AccumulatorAt = std::tuple_element_t<static_cast<std::size_t>(Id), Accumulators>;

/// The first accumulator that passes a test, which takes an object of its type.
template <class Test>
constexpr AccumulatorId find_accumulator(const Test& passes) {
  std::uint8_t place = 0;
  std::apply([&](auto... each) { (void)((passes(each) || (++place, false)) || ...); },
             Accumulators{});
  return AccumulatorId{place};
}

template <Accumulator A>
inline constexpr AccumulatorId id_of =
    find_accumulator([]<class Other>(Other) { return std::same_as<A, Other>; });

/// Calls `body` with an object of the accumulator's type.
template <class Body>
void visit_accumulator(AccumulatorId id, const Body& body) {
  find_accumulator([&]<Accumulator A>(A accumulator) {
    if (id == id_of<A>) body(accumulator);
    return id == id_of<A>;
  });
}

/// The same for the accumulator of a histogram, which is never `Count`.
template <class Body>
void visit_stored_accumulator(AccumulatorId id, const Body& body) {
  visit_accumulator(id, [&]<class A>(A accumulator) {
    if constexpr (!A::traits.counts) body(accumulator);
  });
}

inline constexpr auto accumulator_traits =
    std::apply([](auto... each) { return std::array{decltype(each)::traits...}; }, Accumulators{});

constexpr const AccumulatorTraits& traits_of(AccumulatorId id) {
  return accumulator_traits[static_cast<std::size_t>(id)];
}

template <Accumulator A>
inline constexpr bool has_carries = A::traits.digits > 1;

/// Calls `combine(word, value)`, and passes any carry on to the digits that follow `stride` apart.
FACET_CALLS_BACK
template <Accumulator A, class Combine>
KOKKOS_FORCEINLINE_FUNCTION void combine_with_carries(const Combine& combine, std::uint64_t word,
                                                      [[maybe_unused]] std::uint64_t stride,
                                                      typename A::Word value) {
  if constexpr (has_carries<A>) {
    add_with_carries(combine, word, stride, {value, 0});
  } else {
    combine(word, value);
  }
}

}  // namespace facet::detail
