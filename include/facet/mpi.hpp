#pragma once

#include <facet/mpi/collective.hpp>
#include <facet/mpi/place.hpp>
#include <facet/mpi/range.hpp>
#include <facet/mpi/reduce.hpp>
