#pragma once

#include <facet/core/limits.hpp>

#include <cstddef>

namespace facet::limits {

/// The text of an expression, and how deep its brackets and unary operators go.
inline constexpr std::size_t expression_bytes = 65536;
inline constexpr int expression_depth = 256;

/// Runs of a graph that wait for inputs, unless its executor's options say otherwise.
inline constexpr std::size_t waiting_runs = 65536;

}  // namespace facet::limits
