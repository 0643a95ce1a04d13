#include <facet/core/message.hpp>
#include <facet/device/allocate.hpp>
#include <facet/device/error.hpp>

#include <algorithm>
#include <limits>
#include <optional>

#include "device/backend/probe.hpp"
#include "host.hpp"

namespace facet::detail {
namespace {

/// No object is larger, and Kokkos can add its header to this much without overflow.
constexpr std::uint64_t address_space = std::numeric_limits<std::ptrdiff_t>::max();

/// The bytes of an allocation, or nothing if they exceed the address space.
std::optional<std::uint64_t> bytes_of(const Allocation& allocation) {
  if (std::ranges::count(allocation.extents, 0U) > 0) return 0;
  std::uint64_t bytes = allocation.element_size;
  for (const std::uint64_t extent : allocation.extents) {
    if (extent > address_space / bytes) return std::nullopt;
    bytes *= extent;
  }
  return bytes;
}

/// The bytes behind a memory space; 0 if unknown.
std::uint64_t capacity(const Instance& instance, Backing backing) {
  if (backing == Backing::host) return host().memory;
  const auto& probe = gpu_probe();
  if (!probe) return 0;
  // Without an instance on a GPU, Kokkos allocates on its own.
  std::optional<int> ordinal = ordinal_of(instance);
  if (!ordinal) ordinal = ordinal_of(Kokkos::DefaultExecutionSpace());
  const std::uint64_t gpu = probe->gpus.at(static_cast<std::size_t>(ordinal.value_or(0))).memory;
  return backing == Backing::both ? gpu + host().memory : gpu;
}

[[noreturn]] void refuse(const Allocation& allocation, std::string_view reason) {
  std::string sizes;
  for (const std::uint64_t extent : allocation.extents) sizes += message(extent, " x ");
  throw OutOfMemoryError(message("cannot allocate '", allocation.label, "' of ", sizes,
                                 allocation.element_size, " bytes in ", allocation.space,
                                 " memory: ", reason));
}

}  // namespace

void check_fits(const Instance& instance, const Allocation& allocation) {
  if (!Kokkos::is_initialized()) {
    throw InitializationError(message("cannot allocate '", allocation.label,
                                      "' before Kokkos::initialize or after Kokkos::finalize"));
  }
  const std::optional<std::uint64_t> bytes = bytes_of(allocation);
  if (!bytes) refuse(allocation, "that is more than can be addressed");
  const std::uint64_t total = capacity(instance, allocation.backing);
  if (total > 0 && *bytes > total) {
    refuse(allocation, message("it needs ", *bytes, " bytes, and there are ", total, " in all"));
  }
}

void throw_allocation_failure(const Allocation& allocation, const std::exception& cause) {
  refuse(allocation, message("too little is free (", cause.what(), ")"));
}

}  // namespace facet::detail
