#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "loads.hpp"

namespace facet::detail {

/// The host's vector instructions for sparse products with such values; or, where this build has
/// none, a single lane.
///
/// With several lanes there is also `expand(values, bits)`, which puts the k-th value in the lane
/// of the k-th set bit, and zeros in the others. It may read `lanes` values, whatever the bits.
template <class Value>
struct Simd {
  static constexpr int lanes = 1;
  using Vector = decltype(widen(Value()));

  static Vector load(const auto* from) { return widen(*from); }
  static Vector gather(const auto& element) { return element(0); }
  static void store(Vector* to, Vector vector) { *to = vector; }
  static Vector multiply_add(Vector a, Vector b, Vector sum) { return sum + a * b; }
};

/// Builds the byte shuffle that `expand` uses for each mask. A shuffle works within 16 bytes.
template <int Lanes, int Size>
constexpr auto make_shuffles() {
  std::array<std::array<std::int8_t, std::size_t{Lanes} * Size>, 1U << Lanes> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    for (int byte = 0, next = 0; byte < Lanes * Size; ++byte) {
      if (byte % 16 == 0) next = 0;
      table[bits][byte] = static_cast<std::int8_t>((bits >> (byte / Size) & 1U) != 0 ? next++ : -1);
    }
  }
  return table;
}

template <class Value, int Lanes>
alignas(32) inline constexpr auto shuffles = make_shuffles<Lanes, sizeof(Value)>();

}  // namespace facet::detail
