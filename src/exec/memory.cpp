#include <facet/exec/memory.hpp>

#include <facet/device/allocate.hpp>

#include <sys/mman.h>

#include <cstring>
#include <memory>

#include "device/backend/probe.hpp"
#include "loops.hpp"

namespace facet::detail {

// Kokkos's copy between host Views would fence, run under a label of its own, and abort inside an
// OpenMP region.
void copy_on_host(const Instance& host, void* to, const void* from, std::size_t bytes) {
  constexpr std::int64_t bytes_per_thread = 1 << 20;
  if constexpr (!is_synchronous<Kokkos::DefaultHostExecutionSpace>) fence(host);
  const auto size = static_cast<std::int64_t>(bytes);
  const int workers = workers_for(host, size, bytes_per_thread);
  if (workers == 1) {
    std::memcpy(to, from, bytes);
    return;
  }
  for_each_worker(host, "facet::copy", workers, [&](int worker) {
    const Share share = share_of(size, 4096, worker, workers);
    std::memcpy(static_cast<char*>(to) + share.begin, static_cast<const char*>(from) + share.begin,
                static_cast<std::size_t>(share.end - share.begin));
  });
}

void upload(const Instance& exec, void* to, std::span<const std::byte> from) {
  std::visit(
      [&]<class Exec>(const Exec& space) {
        copy_memory<typename Exec::memory_space, Kokkos::HostSpace>(space, to, from.data(),
                                                                    from.size());
        if (!from.empty() && !stages_host_copies<Exec>) fence(exec);
      },
      exec);
}

void download(const Instance& exec, std::span<std::byte> to, const void* from) {
  std::visit(
      [&]<class Exec>(const Exec& space) {
        copy_memory<Kokkos::HostSpace, typename Exec::memory_space>(space, to.data(), from,
                                                                    to.size());
      },
      exec);
  fence(exec);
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

void Workspace::grow(const Instance& exec, std::size_t least_bytes) {
  const std::optional<int> ordinal = ordinal_of(exec);
  if (least_bytes == 0 || (least_bytes <= bytes && ordinal == gpu)) return;
  if (!ordinal) *this = {};
  std::visit(
      [&]<class Exec>(const Exec& space) {
        using Bytes = Kokkos::View<std::byte*, typename Exec::memory_space>;
        // Kokkos loses the memory if it cannot copy the label, and this one needs no allocation.
        const auto view = std::make_shared<Bytes>(allocate<Bytes>(space, "work", least_bytes));
        *this = {{view, view->data()}, least_bytes, ordinal, memory};
      },
      exec);
  prefer_huge_pages(exec, memory.get(), bytes);
}

}  // namespace facet::detail
