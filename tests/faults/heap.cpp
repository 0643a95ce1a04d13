#include "heap.hpp"

#include <malloc.h>

#include <Kokkos_Macros.hpp>
#include <algorithm>
#include <cstdlib>
#include <new>

facet::test::Heap facet::test::heap;

#ifdef KOKKOS_ENABLE_SYCL
extern "C" char __executable_start, etext;  // The linker puts these around the program's own code.
#endif

namespace {

/// SYCL's run-time libraries call this program's `operator new` too, and do not survive a failure.
bool may_fail([[maybe_unused]] const void* caller) {
#ifdef KOKKOS_ENABLE_SYCL
  return caller >= &__executable_start && caller < &etext;
#else
  return true;
#endif
}

[[gnu::noinline]] void* take(std::size_t size, std::align_val_t alignment,
                             const void* caller) noexcept {
  facet::test::Heap& heap = facet::test::heap;
  void* memory = nullptr;
  if (size > heap.cap ||
      (size >= heap.least && may_fail(caller) && heap.countdown >= 0 && heap.countdown-- == 0) ||
      posix_memalign(&memory, std::max(static_cast<std::size_t>(alignment), sizeof(void*)), size) !=
          0) {
    return nullptr;
  }
  ++heap.live;
  heap.bytes += malloc_usable_size(memory);
  return memory;
}

[[gnu::noinline]] void give_back(void* memory) noexcept {
  if (memory == nullptr) return;
  --facet::test::heap.live;
  facet::test::heap.bytes -= malloc_usable_size(memory);
  std::free(memory);
}

void* take_or_throw(std::size_t size, std::align_val_t alignment, const void* caller) {
  if (void* memory = take(size, alignment, caller)) return memory;
  throw std::bad_alloc();
}

constexpr std::align_val_t usual{alignof(std::max_align_t)};

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  return take_or_throw(size, usual, __builtin_return_address(0));
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  return take_or_throw(size, alignment, __builtin_return_address(0));
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return take(size, usual, __builtin_return_address(0));
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment,
                                     const std::nothrow_t& /*tag*/) noexcept {
  return take(size, alignment, __builtin_return_address(0));
}
void operator delete(void* memory) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { give_back(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { give_back(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  give_back(memory);
}
void operator delete(void* memory, std::align_val_t /*alignment*/,
                     const std::nothrow_t& /*tag*/) noexcept {
  give_back(memory);
}
