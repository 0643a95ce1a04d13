#pragma once

#include <facet/histogram/bins.hpp>

#include <vector>

#include "commands.hpp"

namespace facet::cli {

/// What the options ask of each axis, which is labelled after its input. It opens no file.
std::vector<Bins> requested_bins(const HistArguments& arguments);

}  // namespace facet::cli
