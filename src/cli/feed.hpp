#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/io/npy.hpp>
#include <facet/ops/histogram.hpp>

#include <functional>
#include <span>
#include <vector>

#include "commands.hpp"

namespace facet::cli {

/// Starts Kokkos on the device that placement gives, makes the histogram there, and gives
/// it to `use` while Kokkos runs. `files` are of one size: one for each of `bins`, then any
/// weights.
void with_histogram(const DeviceChoice& choice, std::span<io::NpyFile> files,
                    const std::vector<Bins>& bins,
                    const std::function<void(const AnyHistogram&)>& use);

}  // namespace facet::cli
