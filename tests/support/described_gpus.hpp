#pragma once

#include <facet/exec/limits.hpp>

#include <array>

// The limits of GPUs that a test's machine may lack, from their makers' data sheets, as `limits_of`
// reports them. An MI250X and a PVC each appear as two devices, and these are the limits of one.

namespace facet::test {

inline constexpr detail::DeviceLimits h100{false, 132 * 2048, 132,     32,
                                           1024,  115'712,    232'448, 50 << 20};
inline constexpr detail::DeviceLimits a100{false, 108 * 2048, 108,     32,
                                           1024,  82'944,     166'912, 40 << 20};
inline constexpr detail::DeviceLimits v100{false, 80 * 2048, 80, 32, 1024, 49'152, 98'304, 6 << 20};
inline constexpr detail::DeviceLimits mi250x{false, 110 * 2048, 110,    64,
                                             1024,  32'768,     65'536, 8 << 20};
inline constexpr detail::DeviceLimits mi300a{false, 228 * 2048, 228,    64,
                                             1024,  32'768,     65'536, 4 << 20};
inline constexpr detail::DeviceLimits pvc{false, 56 * 2048, 56,      32,
                                          1024,  61'416,    122'856, 192 << 20};

/// An integrated GPU with small teams, which does not tell the size of its cache.
inline constexpr detail::DeviceLimits small_gpu{false, 3 * 512, 3, 16, 256, 15'336, 30'696, 0};

struct DescribedGpu {
  const char* name;
  detail::DeviceLimits limits;
};

inline constexpr std::array<DescribedGpu, 7> described_gpus{{{"H100", h100},
                                                             {"A100", a100},
                                                             {"V100", v100},
                                                             {"MI250X", mi250x},
                                                             {"MI300A", mi300a},
                                                             {"PVC", pvc},
                                                             {"small", small_gpu}}};

}  // namespace facet::test
