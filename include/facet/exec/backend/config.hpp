#pragma once

#include <Kokkos_Macros.hpp>

// Which kernels a build has beyond the portable ones. FACET_GENERIC_GPU, an option of Facet's
// build, leaves them out, so that an NVIDIA GPU can test the code that AMD's and Intel's run.

#ifndef FACET_GENERIC_GPU

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
/// Teams are launched on the instance's stream, and not through Kokkos.
#define FACET_LAUNCHES_ON_STREAMS
#endif

#ifdef KOKKOS_ENABLE_CUDA
/// Defined while compiling for the host and for the device.
#define FACET_CUDA_KERNELS
#ifdef __CUDA_ARCH__
/// Defined only while compiling for the device.
#define FACET_CUDA_PTX
#endif
#endif

#endif
