#pragma once

#include <facet/core/element_type.hpp>
#include <facet/core/error.hpp>
#include <facet/core/float16.hpp>
#include <facet/core/limits.hpp>
#include <facet/core/order.hpp>
