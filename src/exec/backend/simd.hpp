#pragma once

#include <facet/core/float16.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "warp.hpp"

#if defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)
#include <immintrin.h>
#define FACET_HAS_AVX2
#endif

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

#ifdef FACET_HAS_AVX2

/// For each set of bits, the byte shuffle that expands values. It works within 16 bytes at a time.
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

template <class Value>
__m256i expand_halves(const Value* values, std::uint32_t bits) {
  constexpr int half = 16 / sizeof(Value);
  const Value* const upper = values + std::popcount(bits & ((1U << half) - 1));
  return _mm256_shuffle_epi8(
      _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(upper),
                          reinterpret_cast<const __m128i*>(values)),
      _mm256_load_si256(reinterpret_cast<const __m256i*>(&shuffles<Value, 2 * half>[bits])));
}

template <>
struct Simd<float> {
  static constexpr int lanes = 8;
  using Vector = __m256;

  static Vector load(const float* from) { return _mm256_loadu_ps(from); }
  /// Single loads, since most processors' gather instruction is no faster.
  static Vector gather(const auto& element) {
    return _mm256_setr_ps(element(0), element(1), element(2), element(3), element(4), element(5),
                          element(6), element(7));
  }
  static Vector expand(const float* values, std::uint32_t bits) {
    return _mm256_castsi256_ps(expand_halves(values, bits));
  }
  static void store(float* to, Vector vector) { _mm256_storeu_ps(to, vector); }
  static Vector multiply_add(Vector a, Vector b, Vector sum) { return _mm256_fmadd_ps(a, b, sum); }
  static bool has_nan(Vector a) {
    return _mm256_movemask_ps(_mm256_cmp_ps(a, a, _CMP_UNORD_Q)) != 0;
  }
};

template <>
struct Simd<Float16> : Simd<float> {
  using Simd<float>::load;

  static Vector load(const Float16* from) { return _mm256_cvtph_ps(bytes(from)); }
  static Vector expand(const Float16* values, std::uint32_t bits) {
    return _mm256_cvtph_ps(_mm_shuffle_epi8(bytes(values), bytes(&shuffles<Float16, lanes>[bits])));
  }

 private:
  static __m128i bytes(const void* from) {
    return _mm_loadu_si128(static_cast<const __m128i*>(from));
  }
};

template <>
struct Simd<double> {
  static constexpr int lanes = 4;
  using Vector = __m256d;

  static Vector load(const double* from) { return _mm256_loadu_pd(from); }
  static Vector gather(const auto& element) {
    return _mm256_setr_pd(element(0), element(1), element(2), element(3));
  }
  static Vector expand(const double* values, std::uint32_t bits) {
    return _mm256_castsi256_pd(expand_halves(values, bits));
  }
  static void store(double* to, Vector vector) { _mm256_storeu_pd(to, vector); }
  static Vector multiply_add(Vector a, Vector b, Vector sum) { return _mm256_fmadd_pd(a, b, sum); }
  static bool has_nan(Vector a) {
    return _mm256_movemask_pd(_mm256_cmp_pd(a, a, _CMP_UNORD_Q)) != 0;
  }
};

#endif

/// Asks for the memory that a stream through `address` will soon reach, even past an array's end.
inline void prefetch_ahead(const void* address, std::uintptr_t bytes = 2048) {
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
}

}  // namespace facet::detail
