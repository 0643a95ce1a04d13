#pragma once

#include <facet/io/error.hpp>
#include <facet/io/file.hpp>
#include <facet/io/npy.hpp>
#include <facet/io/plot.hpp>
#include <facet/io/uhi.hpp>

// Linking Facet::sparse defines this.
#ifdef FACET_HAS_SPARSE
#include <facet/io/matrix_market.hpp>
#endif
