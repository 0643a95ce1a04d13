#pragma once

// Not the sparse operations' values, which exist only with Facet::sparse: see
// <facet/ops/sparse.hpp>.

#include <facet/array.hpp>
#include <facet/ops/call.hpp>
#include <facet/ops/context.hpp>
#include <facet/ops/error.hpp>
#include <facet/ops/histogram.hpp>
#include <facet/ops/opcode.hpp>
#include <facet/ops/placement.hpp>
#include <facet/ops/program.hpp>
#include <facet/ops/table.hpp>
#include <facet/ops/types.hpp>
#include <facet/ops/value.hpp>
