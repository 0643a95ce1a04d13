#pragma once

#include <facet/array/array.hpp>
#include <facet/histogram/axis.hpp>

#include <vector>

namespace facet {

/// As `Axis::from_edges`, for a vector on any device. It blocks, and also throws `ShapeError`.
Axis axis_from_edges(const Array& edges, AxisOptions options = {});

namespace detail {
std::vector<Exact> exact_edges_of(const Array& edges);
}

}  // namespace facet
