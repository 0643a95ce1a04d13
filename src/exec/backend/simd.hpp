#pragma once

// `Simd`, with the instruction set that this build is compiled for.

#include "simd_avx2.hpp"
#include "simd_generic.hpp"
#include "simd_neon.hpp"
