#pragma once

#include <facet/core/float16.hpp>
#include <facet/exec/backend/config.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef FACET_CUDA_KERNELS
#include <cuda_fp16.h>
#endif

// Loads for kernels that stream through memory.

namespace facet::detail {

#if defined(FACET_CUDA_PTX) || defined(__HIP_DEVICE_COMPILE__)

#ifdef FACET_CUDA_PTX
using WidestWord = uint4;
#else
using WidestWord = unsigned __attribute__((ext_vector_type(4)));
#endif

/// The widest word that one instruction can load from an address with this alignment.
template <std::size_t Alignment>
using AlignedWord = std::conditional_t<
    Alignment == 1, unsigned char,
    std::conditional_t<
        Alignment == 2, unsigned short,
        std::conditional_t<Alignment == 4, unsigned,
                           std::conditional_t<Alignment == 8, unsigned long long, WidestWord>>>>;

#endif

/// A streaming load, for data that a kernel reads once. It leaves the caches to data that is
/// reused.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* address) {
#if defined(FACET_CUDA_PTX) || defined(__HIP_DEVICE_COMPILE__)
  using Word = AlignedWord<alignof(T)>;
  constexpr int count = sizeof(T) / sizeof(Word);
  Word words[count];
#pragma unroll
  for (int i = 0; i < count; ++i) {
#ifdef FACET_CUDA_PTX
    words[i] = __ldcs(reinterpret_cast<const Word*>(address) + i);
#else
    words[i] = __builtin_nontemporal_load(reinterpret_cast<const Word*>(address) + i);
#endif
  }
  T value;
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
#else
  return *address;
#endif
}

/// Converts a stored value to the type that products compute in: f16 becomes f32.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T widen(T value) {
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION float widen(Float16 value) {
#ifdef FACET_CUDA_PTX
  return __half2float(__ushort_as_half(value.bits));
#elif defined(__HIP_DEVICE_COMPILE__)
  return __builtin_bit_cast(_Float16, value.bits);
#elif defined(__aarch64__) && !defined(__CUDACC__)
  return __builtin_bit_cast(__fp16, value.bits);
#elif defined(__F16C__) && defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
  using Halves = short __attribute__((vector_size(16)));
  return __builtin_ia32_vcvtph2ps(Halves{static_cast<short>(value.bits)})[0];
#else
  return value;
#endif
}

/// On the host, prefetches the memory `bytes` after `address`, which may lie past an array's end.
inline void prefetch_ahead(const void* address, std::uintptr_t bytes = 2048) {
  __builtin_prefetch(
      reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes));
}

}  // namespace facet::detail
