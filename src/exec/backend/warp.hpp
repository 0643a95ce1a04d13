#pragma once

#include <facet/exec/backend/config.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>

#include "loads.hpp"

// Warp-level primitives, for back ends whose number of lanes is a constant, as CUDA's is.

namespace facet::detail {

/// Returns the warp size as a constant in CUDA's device code, and elsewhere `lanes`, which is the
/// device's number of lanes or a bound on it.
KOKKOS_FORCEINLINE_FUNCTION constexpr int known_lanes([[maybe_unused]] int lanes) {
#ifdef FACET_CUDA_PTX
  return 32;
#else
  return lanes;
#endif
}

/// Prefetches each lane's element of an array into a register. On CUDA, where each lane has its own
/// thread, `start` loads it in an early vector loop, so that a later loop need not wait. Other back
/// ends load the element when it is used.
template <class T>
class EarlyLoad {
 public:
  KOKKOS_FUNCTION explicit EarlyLoad(const T* elements) : elements_(elements) {}

#ifdef FACET_CUDA_PTX
  KOKKOS_FORCEINLINE_FUNCTION void start(int lane) { own_ = load_once(elements_ + lane); }
  KOKKOS_FORCEINLINE_FUNCTION T operator[](int /*lane*/) const { return own_; }
#else
  KOKKOS_FORCEINLINE_FUNCTION void start(int /*lane*/) {}
  KOKKOS_FORCEINLINE_FUNCTION T operator[](int lane) const { return elements_[lane]; }
#endif

 private:
  const T* elements_;
#ifdef FACET_CUDA_PTX
  T own_{};
#endif
};

/// Collective operations on the vector lanes of one thread in a `TeamPolicy<Exec>`. All lanes must
/// make each call.
template <class Exec>
struct Warp {
  static constexpr bool exists = false;
};

#ifdef FACET_CUDA_KERNELS
template <>
struct Warp<Kokkos::Cuda> {
  static constexpr bool exists = true;
  static constexpr int lanes = 32;
  static constexpr unsigned all = 0xffffffffU;

  __device__ static int lane() { return static_cast<int>(threadIdx.x); }

  /// Makes the lanes' writes to scratch visible to each other.
  __device__ static void barrier() { __syncwarp(); }

  __device__ static int shuffle(int value, int lane) { return __shfl_sync(all, value, lane); }

  __device__ static int count(bool condition) { return __popc(__ballot_sync(all, condition)); }

  /// The sum over this lane and those before it.
  __device__ static int inclusive_scan(int value) {
#pragma unroll
    for (int distance = 1; distance < lanes; distance *= 2) {
      const int earlier = __shfl_up_sync(all, value, distance);
      if (lane() >= distance) value += earlier;
    }
    return value;
  }

  __device__ static int highest_bit(std::uint32_t bits) { return 31 - __clz(bits); }

  /// Returns this warp's scratch memory. The compiler knows that it is shared memory, which it does
  /// not know of Kokkos's scratch, and so uses the faster instructions.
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
