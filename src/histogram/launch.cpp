#include "launch.hpp"

#include <facet/device/backend/teams.hpp>
#include <facet/histogram/detail/state.hpp>

#include <sys/mman.h>

#include <cstring>
#include <memory>

namespace facet::detail {
namespace {

template <class Byte, class Memory>
using Bytes = Kokkos::View<Byte*, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class To, class From, class Exec>
void copy_bytes(const Exec& exec, void* to, const void* from, std::size_t size) {
  if (size == 0) return;
  if constexpr (runs_on_host<Exec>) {
    // Kokkos's copy between host Views would fence, and run a kernel under a label of its own.
    if (!is_synchronous<Exec>) exec.fence("facet::copy");
    std::memcpy(to, from, size);
  } else {
    Kokkos::deep_copy(exec, Bytes<char, To>(static_cast<char*>(to), size),
                      Bytes<const char, From>(static_cast<const char*>(from), size));
  }
}

}  // namespace

void fence(const Instance& exec) { fence(exec, "facet::wait"); }

FillDevice fill_device(const Instance& exec) {
  return std::visit(
      []<class Exec>(const Exec& space) {
        return FillDevice{runs_on_host<Exec>, space.concurrency(), team_memory(space)};
      },
      exec);
}

void prefer_huge_pages([[maybe_unused]] const Instance& exec, [[maybe_unused]] void* data,
                       [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (is_host(exec) && std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // A refusal changes nothing.
  }
#endif
}

void upload(const Instance& exec, void* to, std::span<const std::byte> from) {
  std::visit(
      [&]<class Exec>(const Exec& space) {
        copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(space, to, from.data(),
                                                                   from.size());
      },
      exec);
}

void download(const Instance& exec, std::span<std::byte> to, const void* from) {
  std::visit(
      [&]<class Exec>(const Exec& space) {
        copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(space, to.data(), from,
                                                                   to.size());
      },
      exec);
  fence(exec);
}

}  // namespace facet::detail
