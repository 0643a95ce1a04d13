#pragma once

#include <facet/device/backend/spaces.hpp>

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <string_view>
#include <variant>

namespace facet::mpi::detail {

/// Whether the MPI library takes the memory of this instance's GPU, in a call that blocks or in one
/// that does not. Each library has its own query, and with no query the answer is no.
inline bool takes_memory_of(const Instance& instance, [[maybe_unused]] bool blocks) {
  [[maybe_unused]] const std::string_view space =
      std::visit([](const auto& exec) { return exec.name(); }, instance);
#ifdef MPIX_GPU_SUPPORT_HIP  // MPICH 4, and what derives from it
  int supported = 0;
  const int kind = space == "Cuda"  ? MPIX_GPU_SUPPORT_CUDA
                   : space == "HIP" ? MPIX_GPU_SUPPORT_HIP
                                    : MPIX_GPU_SUPPORT_ZE;
  return MPIX_GPU_query_support(kind, &supported) == MPI_SUCCESS && supported != 0;
#else
  // Open MPI's answer does not hold for its non-blocking reductions.
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  if (space == "Cuda") return blocks && MPIX_Query_cuda_support() != 0;
#endif
  // Open MPI 5 says yes for ROCm, whose memory it can send, but its reductions take only CUDA's.
#if defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT && OMPI_MAJOR_VERSION >= 6
  if (space == "HIP") return blocks && MPIX_Query_rocm_support() != 0;
#endif
  return false;
#endif
}

}  // namespace facet::mpi::detail
