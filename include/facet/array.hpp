#pragma once

#include <facet/array/array.hpp>
#include <facet/array/buffer.hpp>
#include <facet/array/edges.hpp>
#include <facet/array/event.hpp>
#include <facet/array/location.hpp>
#include <facet/array/mapping.hpp>
#include <facet/array/shape.hpp>
