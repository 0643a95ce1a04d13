#pragma once

#include <facet/core.hpp>
#include <facet/histogram/axis.hpp>
#include <facet/histogram/bins.hpp>
#include <facet/histogram/functions.hpp>
#include <facet/histogram/histogram.hpp>
#include <facet/histogram/indices.hpp>
#include <facet/histogram/statistics.hpp>
