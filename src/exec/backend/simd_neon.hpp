#pragma once

// CUDA's compilers do not know all the types in the host compiler's <arm_neon.h>.
#if defined(__aarch64__) && defined(__ARM_NEON) && !defined(__CUDACC__)

#include <arm_neon.h>

#include <cstdint>

#include "simd_generic.hpp"

namespace facet::detail {

template <class Value>
uint8x16_t expand_bytes(const Value* values, std::uint32_t bits) {
  const auto& shuffle = shuffles<Value, 16 / sizeof(Value)>[bits];
  return vqtbl1q_u8(vld1q_u8(reinterpret_cast<const std::uint8_t*>(values)),
                    vreinterpretq_u8_s8(vld1q_s8(shuffle.data())));
}

template <>
struct Simd<float> {
  static constexpr int lanes = 4;
  using Vector = float32x4_t;

  static Vector load(const float* from) { return vld1q_f32(from); }
  static Vector gather(const auto& element) {
    return Vector{element(0), element(1), element(2), element(3)};
  }
  static Vector expand(const float* values, std::uint32_t bits) {
    return vreinterpretq_f32_u8(expand_bytes(values, bits));
  }
  static void store(float* to, Vector vector) { vst1q_f32(to, vector); }
  static Vector multiply_add(Vector a, Vector b, Vector sum) { return vfmaq_f32(sum, a, b); }
  static bool has_nan(Vector a) { return vminvq_u32(vceqq_f32(a, a)) == 0; }
};

template <>
struct Simd<Float16> : Simd<float> {
  using Simd<float>::load;

  static Vector load(const Float16* from) { return widened(bytes(from)); }
  static Vector expand(const Float16* values, std::uint32_t bits) {
    return widened(vtbl1_u8(bytes(values), bytes(&shuffles<Float16, lanes>[bits])));
  }

 private:
  static uint8x8_t bytes(const void* from) {
    return vld1_u8(static_cast<const std::uint8_t*>(from));
  }
  static Vector widened(uint8x8_t halves) { return vcvt_f32_f16(vreinterpret_f16_u8(halves)); }
};

template <>
struct Simd<double> {
  static constexpr int lanes = 2;
  using Vector = float64x2_t;

  static Vector load(const double* from) { return vld1q_f64(from); }
  static Vector gather(const auto& element) { return Vector{element(0), element(1)}; }
  static Vector expand(const double* values, std::uint32_t bits) {
    return vreinterpretq_f64_u8(expand_bytes(values, bits));
  }
  static void store(double* to, Vector vector) { vst1q_f64(to, vector); }
  static Vector multiply_add(Vector a, Vector b, Vector sum) { return vfmaq_f64(sum, a, b); }
  static bool has_nan(Vector a) { return vminvq_u32(vreinterpretq_u32_u64(vceqq_f64(a, a))) == 0; }
};

}  // namespace facet::detail

#endif
