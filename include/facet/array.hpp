#pragma once

#include <facet/array/buffer.hpp>
#include <facet/array/location.hpp>
#include <facet/array/mapping.hpp>
