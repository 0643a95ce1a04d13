#pragma once

#include <facet/device/backend/spaces.hpp>

namespace facet::mpi::detail {

/// Whether the MPI library says that it takes the memory of this instance's GPU, in a call that
/// blocks or in one that does not.
bool takes_memory_of(const Instance& instance, bool blocks);

}  // namespace facet::mpi::detail
