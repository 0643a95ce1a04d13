#pragma once

#include <facet/histogram/bins.hpp>

#include <vector>

#include "commands.hpp"

namespace facet::cli {

/// What the options ask of each axis, which is labelled after its input. It opens no file.
std::vector<Bins> requested_bins(const std::vector<AxisOption>& given,
                                 const std::vector<std::string>& labels);

}  // namespace facet::cli
