#pragma once

#include <facet/device/backend/spaces.hpp>

namespace facet::mpi::detail {

/// Whether the MPI library says that it takes the memory of this instance's GPU.
bool takes_memory_of(const Instance& instance);

}  // namespace facet::mpi::detail
