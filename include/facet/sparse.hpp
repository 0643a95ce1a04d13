#pragma once

#include <facet/sparse/convert.hpp>
#include <facet/sparse/descriptor.hpp>
#include <facet/sparse/error.hpp>
#include <facet/sparse/matrix.hpp>
#include <facet/sparse/multiply.hpp>
#include <facet/sparse/plan.hpp>
#include <facet/sparse/views.hpp>
