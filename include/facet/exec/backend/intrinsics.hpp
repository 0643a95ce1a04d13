#pragma once

#include <facet/exec/backend/config.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>

// What portable Kokkos cannot say, for the kernels whose speed depends on it.

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
/// Unrolls the next loop in GPU code, so that the arrays it indexes can stay in registers.
#define FACET_UNROLL _Pragma("unroll")
#define FACET_UNROLL_BY(times) FACET_PRAGMA(unroll times)
#else
#define FACET_UNROLL
#define FACET_UNROLL_BY(times)
#endif

#ifdef __NVCC__
/// Lets the next function template call into its arguments, also those that are for the host alone.
#define FACET_CALLS_BACK _Pragma("nv_exec_check_disable")
#else
#define FACET_CALLS_BACK
#endif

#if defined(__clang__) && !defined(__NVCC__)
/// Starts a block whose sums the compiler must not reorder, as Intel's does by default.
#define FACET_KEEP_ORDER _Pragma("clang fp reassociate(off)")
#else
#define FACET_KEEP_ORDER
#endif

/// Marks a rare condition, where nvcc would drop `[[unlikely]]` from host code.
#define FACET_RARELY(...) (__builtin_expect(static_cast<long>(__VA_ARGS__), 0) != 0)

/// Says that the iterations of the next host loop are independent.
#define FACET_SIMD(...) FACET_PRAGMA(omp simd __VA_ARGS__)
#define FACET_PRAGMA(...) _Pragma(#__VA_ARGS__)

namespace facet::detail {

/// `a * b`, rounded before any later addition: the compiler cannot fuse the two.
KOKKOS_FORCEINLINE_FUNCTION double rounded_product(double a, double b) {
#ifdef FACET_CUDA_PTX
  return __dmul_rn(a, b);
#elif (defined(__FMA__) || defined(__FP_FAST_FMA)) && !defined(__CUDA_ARCH__) && \
    !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
  // Unlike the volatile below, this lets a loop vectorise. It needs a compiler that minds the sign
  // of zero, so it serves only the host, where this code runs inside Facet's libraries.
  return __builtin_fma(a, b, 0.0);
#elif defined(__HIP_DEVICE_COMPILE__)
  double product = a * b;
  asm("" : "+v"(product));
  return product;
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
#if defined(FACET_CUDA_PTX) && __CUDA_ARCH__ >= 800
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
#if defined(FACET_CUDA_PTX) && __CUDA_ARCH__ >= 800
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
#ifdef FACET_CUDA_PTX
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

}  // namespace facet::detail
