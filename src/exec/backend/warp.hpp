#pragma once

#include <facet/core/float16.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda_fp16.h>
#endif

/// What the sparse kernels need from a GPU beyond Kokkos.
namespace facet::detail {

/// Reads data that the kernel will not read again, so that caches keep what it will.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(const T* address) {
#ifdef __CUDA_ARCH__
  using Bits =
      std::conditional_t<sizeof(T) == 2, unsigned short,
                         std::conditional_t<sizeof(T) == 4, unsigned,
                                            std::conditional_t<sizeof(T) == 8, uint2, uint4>>>;
  const Bits bits = __ldcs(reinterpret_cast<const Bits*>(address));
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
#else
  return *address;
#endif
}

/// Counts one of `expected` threads, and returns whether it is the last. That one sets the counter
/// back to 0 and, after a `Kokkos::memory_fence`, sees what the others wrote before they came.
KOKKOS_FORCEINLINE_FUNCTION bool arrives_last(std::int32_t* counter, std::int32_t expected) {
  std::int32_t earlier = 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  // A full fence would also empty the multiprocessor's cache.
  asm volatile("atom.release.gpu.add.s32 %0, [%1], 1;" : "=r"(earlier) : "l"(counter) : "memory");
#else
  Kokkos::memory_fence();
  earlier = Kokkos::atomic_fetch_add(counter, 1);
#endif
  if (earlier + 1 < expected) return false;
  Kokkos::atomic_store(counter, 0);
  return true;
}

/// A stored value in the type that products compute in.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T widen(T value) {
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION float widen(Float16 value) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(value.bits));
#elif defined(__F16C__) && defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
  using Halves = short __attribute__((vector_size(16)));
  return __builtin_ia32_vcvtph2ps(Halves{static_cast<short>(value.bits)})[0];
#else
  return value;
#endif
}

/// The 32 vector lanes of one thread in a `TeamPolicy<Exec>`, where they can work in step. All of
/// them must make each call.
template <class Exec>
struct Warp {
  static constexpr bool exists = false;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct Warp<Kokkos::Cuda> {
  static constexpr bool exists = true;
  static constexpr unsigned all = 0xffffffffU;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }

  /// Makes the lanes' writes to scratch visible to each other.
  __device__ static void barrier() { __syncwarp(); }

  __device__ static int value_of_lane(int value, int lane) { return __shfl_sync(all, value, lane); }

  __device__ static int count(bool condition) { return __popc(__ballot_sync(all, condition)); }

  /// The sum over this lane and those before it.
  __device__ static int running_sum(int value) {
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
      const int earlier = __shfl_up_sync(all, value, distance);
      if (lane() >= distance) value += earlier;
    }
    return value;
  }

  __device__ static int highest_bit(std::uint32_t bits) { return 31 - __clz(bits); }

  /// This warp's share of the team's scratch. Unlike with Kokkos's, the compiler knows that it is
  /// shared memory, and uses the faster instructions.
  template <int Warps, int Bytes>
  __device__ static std::byte* scratch() {
    static_assert(Bytes % 16 == 0);
    __shared__ __align__(16) std::byte bytes[Warps][Bytes];
    return bytes[threadIdx.y];
  }

  /// Starts to copy 16 aligned bytes into scratch.
  __device__ static void start_copy(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                     static_cast<unsigned>(__cvta_generic_to_shared(to))),
                 "l"(from)
                 : "memory");
#else
    *static_cast<uint4*>(to) = *static_cast<const uint4*>(from);
#endif
  }

  /// Waits for this lane's copies.
  __device__ static void finish_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  }
};
#endif

}  // namespace facet::detail
