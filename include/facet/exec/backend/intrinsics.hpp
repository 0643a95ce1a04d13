#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

// What portable Kokkos cannot say, for the kernels whose speed depends on it.

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
/// Unrolls the next loop in GPU code, so that the arrays it indexes can stay in registers.
#define FACET_UNROLL _Pragma("unroll")
#else
#define FACET_UNROLL
#endif

#ifdef __NVCC__
/// Lets the next function template call into its arguments, also those that are for the host alone.
#define FACET_CALLS_BACK _Pragma("nv_exec_check_disable")
#else
#define FACET_CALLS_BACK
#endif

/// Marks a rare condition, where nvcc would drop `[[unlikely]]` from host code.
#define FACET_RARELY(...) (__builtin_expect(static_cast<long>(__VA_ARGS__), 0) != 0)

/// Says that the iterations of the next host loop are independent.
#define FACET_SIMD(...) FACET_PRAGMA(omp simd __VA_ARGS__)
#define FACET_PRAGMA(...) _Pragma(#__VA_ARGS__)

namespace facet::detail {

/// `a * b`, rounded before any later addition: the compiler cannot fuse the two.
KOKKOS_FORCEINLINE_FUNCTION double rounded_product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#elif defined(__FMA__) || defined(__FP_FAST_FMA)
  return __builtin_fma(a, b, 0.0);  // Unlike the volatile below, this lets a loop vectorise.
#else
  const volatile double product = a * b;
  return product;
#endif
}

// Bounds on a number. A GPU has one instruction for each in single precision, but nvcc makes two of
// a comparison and a choice, since those treat the sign of zero differently.

/// The greater of the two; NaN stays.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real at_least(Real x, Real bound) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Real, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(bound));
  } else
#endif
    x = x < bound ? bound : x;
  return x;
}

/// The lesser of `x` and `bound`; but for NaN `beyond`, which is above the bound.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real at_most(Real x, Real bound, Real beyond) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<Real, float>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(bound));
    x = fminf(x, beyond);
  } else
#endif
  {
    x = x > bound ? bound : x;
    x = x < beyond ? x : beyond;
  }
  return x;
}

/// Starts to bring a GPU's memory into its shared cache. The address need not be valid.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_gpu([[maybe_unused]] std::uintptr_t address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// Reads from a device's memory what is needed once, so that the cache may keep other things.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_once(const T* place) {
#ifdef __CUDA_ARCH__
  if constexpr (alignof(T) == 16) {
    struct {
      uint4 each[sizeof(T) / 16];
    } words;
#pragma unroll
    for (unsigned i = 0; i < sizeof(T) / 16; ++i)
      words.each[i] = __ldcs(reinterpret_cast<const uint4*>(place) + i);
    return Kokkos::bit_cast<T>(words);
  } else
#endif
    return *place;
}

/// An array in a team's level-0 scratch memory, with relaxed atomic operations.
///
/// Kokkos hands out scratch as a generic pointer, so its atomics compile to CUDA's generic `ATOM`,
/// which is three times slower on peaked data than `ATOMS`. Naming the address space in PTX makes
/// the choice certain.
template <class T>
class ScratchArray {
 public:
  ScratchArray() = default;

#ifdef __CUDA_ARCH__
  __device__ explicit ScratchArray(void* data)
      : place_(static_cast<std::uint32_t>(__cvta_generic_to_shared(data))) {}

  __device__ void increment(std::uint32_t i) const {
    asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(address(i)));
  }

  __device__ T fetch_add(std::uint32_t i, T value) const {
    T old;
    if constexpr (std::is_same_v<T, double>) {
      asm volatile("atom.shared.add.f64 %0, [%1], %2;" : "=d"(old) : "r"(address(i)), "d"(value));
    } else {
      asm volatile("atom.shared.add.u32 %0, [%1], %2;" : "=r"(old) : "r"(address(i)), "r"(value));
    }
    return old;
  }

  __device__ T load(std::uint32_t i) const {
    T value;
    asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(value) : "r"(address(i)));
    return value;
  }

  __device__ T exchange_if_zero(std::uint32_t i, T value) const {
    T old;
    asm volatile("atom.shared.cas.b32 %0, [%1], 0, %2;" : "=r"(old) : "r"(address(i)), "r"(value));
    return old;
  }

 private:
  __device__ std::uint32_t address(std::uint32_t i) const {
    return static_cast<std::uint32_t>(place_) + i * static_cast<std::uint32_t>(sizeof(T));
  }

  std::uintptr_t place_ = 0;
#else
  KOKKOS_FUNCTION explicit ScratchArray(void* data) : place_(static_cast<T*>(data)) {}

  KOKKOS_FUNCTION void increment(std::uint32_t i) const { Kokkos::atomic_add(place_ + i, T{1}); }

  KOKKOS_FUNCTION T fetch_add(std::uint32_t i, T value) const {
    return Kokkos::atomic_fetch_add(place_ + i, value);
  }

  KOKKOS_FUNCTION T load(std::uint32_t i) const { return Kokkos::atomic_load(place_ + i); }

  /// Returns the old value.
  KOKKOS_FUNCTION T exchange_if_zero(std::uint32_t i, T value) const {
    return Kokkos::atomic_compare_exchange(place_ + i, T{0}, value);
  }

 private:
  T* place_ = nullptr;
#endif
};

}  // namespace facet::detail
