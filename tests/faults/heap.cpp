#include "heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

facet::test::Heap facet::test::heap;

namespace {

[[gnu::noinline]] void* take(std::size_t size, std::align_val_t alignment) noexcept {
  facet::test::Heap& heap = facet::test::heap;
  void* memory = nullptr;
  if (size > heap.cap || (size >= heap.least && heap.countdown >= 0 && heap.countdown-- == 0) ||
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

void* take_or_throw(std::size_t size, std::align_val_t alignment) {
  if (void* memory = take(size, alignment)) return memory;
  throw std::bad_alloc();
}

constexpr std::align_val_t usual{alignof(std::max_align_t)};

}  // namespace

void* operator new(std::size_t size) { return take_or_throw(size, usual); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return take_or_throw(size, alignment);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return take(size, usual);
}
void* operator new(std::size_t size, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  return take(size, alignment);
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
