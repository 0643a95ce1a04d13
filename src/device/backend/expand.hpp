#pragma once

#include <facet/core/float16.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#if defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#include <immintrin.h>
#define FACET_HAS_AVX2
#endif

namespace facet::detail {

/// The host's vector instructions for packed values, where this build has them. For `lanes`
/// columns, `add(sums, bits, values, x)` adds the k-th value times x to the lane of the k-th set
/// bit, and leaves the other lanes alone. It may read `lanes` values, whatever the bits.
template <class Value>
struct Expander {
  static constexpr bool exists = false;
};

#ifdef FACET_HAS_AVX2

/// For each mask, the 32-bit words that move each value to its lane; -1 in the lanes of no value.
template <std::size_t Lanes>
alignas(32) inline constexpr auto expansions = [] {
  constexpr int words = 8 / Lanes;
  std::array<std::array<std::int32_t, 8>, 1U << Lanes> table{};
  for (unsigned bits = 0; bits < table.size(); ++bits) {
    int next = 0;
    for (int word = 0; word < 8; ++word) {
      table[bits][word] = (bits >> (word / words) & 1U) != 0 ? next++ : -1;
    }
  }
  return table;
}();

template <std::size_t Lanes>
__m256i expansion(std::uint32_t bits) {
  return _mm256_load_si256(reinterpret_cast<const __m256i*>(expansions<Lanes>[bits].data()));
}

template <class Value>
  requires std::same_as<Value, float> || std::same_as<Value, Float16>
struct Expander<Value> {
  static constexpr bool exists = true;
  static constexpr int lanes = 8;
  using Vector = __m256;

  static Vector load(const float* values) { return _mm256_loadu_ps(values); }
  static Vector load(const Float16* values) {
    return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(values)));
  }
  static void store(float* to, Vector sums) { _mm256_storeu_ps(to, sums); }

  static Vector add(Vector sums, std::uint32_t bits, const Value* values, Vector x) {
    const __m256i places = expansion<lanes>(bits);
    const Vector expanded = _mm256_permutevar8x32_ps(load(values), places);
    return _mm256_blendv_ps(_mm256_fmadd_ps(expanded, x, sums), sums, _mm256_castsi256_ps(places));
  }
};

template <>
struct Expander<double> {
  static constexpr bool exists = true;
  static constexpr int lanes = 4;
  using Vector = __m256d;

  static Vector load(const double* values) { return _mm256_loadu_pd(values); }
  static void store(double* to, Vector sums) { _mm256_storeu_pd(to, sums); }

  static Vector add(Vector sums, std::uint32_t bits, const double* values, Vector x) {
    const __m256i places = expansion<lanes>(bits);
    const Vector expanded =
        _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(load(values)), places));
    return _mm256_blendv_pd(_mm256_fmadd_pd(expanded, x, sums), sums, _mm256_castsi256_pd(places));
  }
};

#endif

}  // namespace facet::detail
