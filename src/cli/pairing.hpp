#pragma once

#include <facet/array/shape.hpp>

#include <vector>

#include "quantities.hpp"

namespace facet::cli {

/// The shape in which each file is read whole. Files whose elements meet, in an operation or as the
/// columns of a sample, get one shape, so that they pair up in C order and never broadcast. A file
/// of rank 0 is a number, and goes with any. Throws `ShapeError` for files that cannot pair up.
std::vector<Shape> paired_shapes(const Quantities& quantities);

}  // namespace facet::cli
