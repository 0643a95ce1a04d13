#pragma once

#if defined(__AVX2__) && defined(__FMA__) && defined(__F16C__)

#include <immintrin.h>

#include <bit>
#include <cstdint>

#include "simd_generic.hpp"

namespace facet::detail {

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
  /// This loads each element separately, since most processors' gather instruction is no faster.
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

}  // namespace facet::detail

#endif
