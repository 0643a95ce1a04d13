#pragma once

#include <facet/device/facts.hpp>

#include <cstdint>
#include <vector>

namespace facet {

/// Each enabled host space and each visible GPU, best first, named as those of `process`. It works
/// before `Kokkos::initialize` and with no GPU or driver, and creates no GPU context.
std::vector<Device> devices(const Process& process = {});

/// The bytes that are free now on one of `devices()`; 0 if the back end does not tell. On a GPU
/// that this process does not use, a context exists for the length of the call.
std::uint64_t free_memory(const Device& device);

}  // namespace facet
