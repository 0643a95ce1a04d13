#pragma once

#include <facet/exec/backend/config.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

// `ScratchArray<T>` is an array of `double` or `std::uint32_t` in a team's level-0 scratch memory,
// with relaxed atomic operations that each return the old value.
//
// Kokkos's atomics do not know that they are in scratch memory. On an NVIDIA GPU they are three
// times slower on peaked data than the instructions for that memory, and their load is a
// compare-and-swap, for which all the threads of a team queue. So they serve only other back ends.

namespace facet::detail {

#if defined(FACET_CUDA_PTX)

// Naming the address space makes the choice of instruction certain.
template <class T>
class ScratchArray {
 public:
  ScratchArray() = default;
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
};

#elif defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__)

// With these functions, the compiler follows the pointer back to scratch memory by itself.
template <class T>
class ScratchArray {
 public:
  ScratchArray() = default;
  __device__ explicit ScratchArray(void* data) : place_(static_cast<T*>(data)) {}

  __device__ void increment(std::uint32_t i) const { atomicAdd(place_ + i, T{1}); }
  __device__ T fetch_add(std::uint32_t i, T value) const { return atomicAdd(place_ + i, value); }

  __device__ T load(std::uint32_t i) const {
#ifdef __HIP_DEVICE_COMPILE__
    return __hip_atomic_load(place_ + i, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
#else
    return static_cast<const volatile T*>(place_)[i];
#endif
  }

  __device__ T exchange_if_zero(std::uint32_t i, T value) const {
    return atomicCAS(place_ + i, T{0}, value);
  }

 private:
  T* place_ = nullptr;
};

#elif defined(__SYCL_DEVICE_ONLY__)

template <class T>
class ScratchArray {
  using Element = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                                   sycl::access::address_space::local_space>;

 public:
  ScratchArray() = default;
  explicit ScratchArray(void* data) : place_(static_cast<T*>(data)) {}

  void increment(std::uint32_t i) const { fetch_add(i, 1); }
  T fetch_add(std::uint32_t i, T value) const { return Element(place_[i]).fetch_add(value); }
  T load(std::uint32_t i) const { return Element(place_[i]).load(); }

  T exchange_if_zero(std::uint32_t i, T value) const {
    T old = 0;
    Element(place_[i]).compare_exchange_strong(old, value);
    return old;
  }

 private:
  T* place_ = nullptr;
};

#else

template <class T>
class ScratchArray {
 public:
  ScratchArray() = default;
  KOKKOS_FUNCTION explicit ScratchArray(void* data) : place_(static_cast<T*>(data)) {}

  KOKKOS_FUNCTION void increment(std::uint32_t i) const { Kokkos::atomic_add(place_ + i, T{1}); }

  KOKKOS_FUNCTION T fetch_add(std::uint32_t i, T value) const {
    return Kokkos::atomic_fetch_add(place_ + i, value);
  }

  KOKKOS_FUNCTION T load(std::uint32_t i) const { return Kokkos::atomic_load(place_ + i); }

  KOKKOS_FUNCTION T exchange_if_zero(std::uint32_t i, T value) const {
    return Kokkos::atomic_compare_exchange(place_ + i, T{0}, value);
  }

 private:
  T* place_ = nullptr;
};

#endif

}  // namespace facet::detail
