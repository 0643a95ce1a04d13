#include "packing.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>

#include "exec/reduce.hpp"

namespace facet::mpi::detail {

using facet::detail::AccumulatorTraits;
using facet::detail::add_digit;
using facet::detail::exact_digits;
using facet::detail::State;
using facet::detail::Sums;
using facet::detail::tally_count;
using facet::detail::wrapping_sum;

namespace {

static_assert(
    std::ranges::all_of(facet::detail::accumulator_traits, &AccumulatorTraits::additive),
    "an accumulator that does not add needs a message of its own, with its MPI operation");

/// Some sums of one accumulator, and their place in a message. Exact ones are those of one channel.
struct Segment {
  AccumulatorTraits traits;
  void* sums;
  std::int64_t count;
  std::uint64_t digits;
  bool is_real;  ///< The words of the message are doubles.
  void* words = nullptr;
  std::int64_t first = 0;

  [[nodiscard]] KOKKOS_FUNCTION bool in_halves() const {
    return traits.digits > 1 || (!traits.real && is_real);
  }

  [[nodiscard]] std::int64_t size() const {
    return count * (in_halves() ? 2 : 1) * std::popcount(digits);
  }

  KOKKOS_FUNCTION void put(std::int64_t i, std::int64_t value) const {
    if (is_real) {
      static_cast<double*>(words)[first + i] = static_cast<double>(value);
    } else {
      static_cast<std::int64_t*>(words)[first + i] = value;
    }
  }

  [[nodiscard]] KOKKOS_FUNCTION std::int64_t get(std::int64_t i) const {
    return is_real ? static_cast<std::int64_t>(static_cast<double*>(words)[first + i])
                   : static_cast<std::int64_t*>(words)[first + i];
  }
};

struct Pack : Segment {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (traits.real) {
      static_cast<double*>(words)[first + i] = static_cast<double*>(sums)[i];
      return;
    }
    if (!in_halves()) return put(i, static_cast<std::int64_t*>(sums)[i]);
    std::int64_t place = i;
    for (int digit = 0; digits >> digit != 0; ++digit) {
      if ((digits >> digit & 1U) == 0) continue;
      const std::int64_t value =
          facet::detail::without_carry(digit, static_cast<std::int64_t*>(sums)[digit * count + i]);
      put(place, value & 0xffffffff);
      put(place + count, value >> 32);
      place += 2 * count;
    }
  }
};

struct Unpack : Segment {
  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    if (traits.real) {
      static_cast<double*>(sums)[i] += static_cast<double*>(words)[first + i];
      return;
    }
    auto* own = static_cast<std::int64_t*>(sums);
    if (!in_halves()) return (void)add_digit(own[i], get(i));
    const auto add = [=](std::uint64_t word, std::int64_t value) {
      return add_digit(own[word], value);
    };
    std::int64_t place = i;
    for (int digit = 0; digits >> digit != 0; ++digit) {
      if ((digits >> digit & 1U) == 0) continue;
      const std::int64_t lower = get(place);
      const std::int64_t upper = get(place + count) + (lower >> 32);
      const auto low = static_cast<std::int64_t>(static_cast<std::uint64_t>(upper) << 32U |
                                                 static_cast<std::uint32_t>(lower));
      if (traits.digits == 1) return (void)add_digit(own[i], low);
      facet::detail::add_with_carries(add, digit * count + i, count,
                                      {low, (upper - static_cast<std::int32_t>(upper)) >> 32});
      place += 2 * count;
    }
  }
};

struct FindDigits {
  using value_type = std::uint64_t;  // NOLINT(readability-identifier-naming): as Kokkos spells it

  Sums sums;

  KOKKOS_FUNCTION void init(std::uint64_t& used) const { used = 0; }
  KOKKOS_FUNCTION void join(std::uint64_t& used, const std::uint64_t& more) const { used |= more; }
  KOKKOS_FUNCTION void include(std::int64_t cell, std::uint64_t& used) const {
    for (int plane = 0; plane < sums.words_per_cell(); ++plane) {
      const std::int64_t digit =
          static_cast<const std::int64_t*>(sums.words)[std::int64_t{plane} * sums.cells + cell];
      used |= std::uint64_t{digit != 0 ? 1U : 0U} << plane % exact_digits;
    }
  }
};

struct AddTallies {
  std::int64_t* tallies;
  Kokkos::Array<std::int64_t, tally_count> counts;
  bool replaces;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    tallies[i] = wrapping_sum(replaces ? 0 : tallies[i], counts[i]);
  }
};

}  // namespace

template <class Body>
std::int64_t Packing::for_each_segment(std::span<State* const> states, void* words,
                                       const Body& body) const {
  std::int64_t size = 0;
  const auto next = [&](const AccumulatorTraits& traits, void* sums, std::uint64_t count) {
    const Segment segment{
        traits, sums, static_cast<std::int64_t>(count), traits.digits > 1 ? digits_ : 1, is_real_,
        words,  size};
    body(segment);
    size += segment.size();
  };
  for (const State* state : states) {
    const Sums& sums = state->sums;
    if (state != states[0]) next(facet::detail::IntegerSum::traits, sums.tallies, tally_count);
    if (sums.digits == 1) {
      next(traits_of(sums.accumulator), sums.words, sums.size());
      continue;
    }
    for (int channel = 0; channel < sums.channels(); ++channel) {
      next(traits_of(sums.accumulator),
           static_cast<std::int64_t*>(sums.words) + sums.word(channel, 0), sums.cells);
    }
  }
  return size;
}

Packing::Packing(std::span<State* const> states, std::uint64_t digits)
    : is_real_(std::ranges::any_of(
          states, [](const State* state) { return traits_of(state->sums.accumulator).real; })),
      digits_(digits),
      size_(for_each_segment(states, nullptr, [](const Segment& /*segment*/) {})) {}

void Packing::pack(const Instance& exec, std::span<State* const> states, void* words) const {
  for_each_segment(states, words, [&](const Segment& segment) {
    facet::detail::for_each(exec, "facet::mpi::pack", segment.count, Pack{segment});
  });
}

void Packing::unpack(const Instance& exec, std::span<State* const> states, void* words) const {
  for_each_segment(states, words, [&](const Segment& segment) {
    facet::detail::for_each(exec, "facet::mpi::unpack", segment.count, Unpack{segment});
  });
}

std::uint64_t digits_in_use(const Instance& exec, const Sums& sums) {
  return facet::detail::reduce_items(exec, "facet::mpi::digits", sums.cells, FindDigits{sums});
}

void add_tallies(const Instance& exec, const Sums& sums,
                 std::span<const std::int64_t, tally_count> counts, bool replaces) {
  AddTallies kernel{sums.tallies, {}, replaces};
  std::ranges::copy(counts, kernel.counts.data());
  facet::detail::for_each(exec, "facet::mpi::tallies", tally_count, kernel);
}

}  // namespace facet::mpi::detail
