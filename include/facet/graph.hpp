#pragma once

#include <facet/graph/error.hpp>
#include <facet/graph/executor.hpp>
#include <facet/graph/graph.hpp>
#include <facet/ops.hpp>
