#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/ops/histogram.hpp>

#include <vector>

#include "job.hpp"
#include "quantities.hpp"

namespace facet::cli {

/// Takes the files through the runtime's device, in pieces where it can. The result is on the host.
AnyHistogram histogram_of(Runtime& runtime, Quantities& quantities, const std::vector<Bins>& bins);

}  // namespace facet::cli
