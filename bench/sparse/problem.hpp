#pragma once

#include <facet/sparse.hpp>

#include "support/bench.hpp"

#include <cstdint>
#include <vector>

// The matrices of the sparse benchmarks, and the peers that multiply by them.

namespace facet::bench {

/// The Laplacian's pattern on a cube with `side` points along each edge, with 7 or 27 entries a
/// row.
sparse::Matrix stencil(const Instance& exec, std::int64_t side, int points);

/// Graph500's R-MAT graph on 2^scale shuffled vertices, with 16 edges drawn for each.
sparse::Matrix power_law_graph(const Instance& exec, int scale);

/// Entries at random near the diagonal, in rows that grow longer from the first to the last.
sparse::Matrix ragged_band(const Instance& exec, std::int64_t size, std::int64_t entries);

/// A narrow band with one full row and one full column, as a constraint on all unknowns gives.
sparse::Matrix arrow(const Instance& exec, std::int64_t size);

/// Each element is an entry by that chance.
sparse::Matrix pruned(const Instance& exec, std::int64_t rows, std::int64_t columns,
                      double density);

/// COO with f64 values, in no order. peers.py draws from the same distribution.
sparse::Matrix scattered(const Instance& exec, std::int64_t size, std::int64_t entries);

/// Numbers on [0, 1), laid out as a View of rank 2 in that space is.
sparse::Matrix vectors(const Instance& exec, std::int64_t rows, std::int64_t count,
                       ElementType type);

/// y = A x, where A is CSR with i32 indices and pointers and all values are f32 or all f64.
struct SparseProblem {
  Instance exec;
  sparse::Matrix matrix;
  sparse::Matrix x;
  sparse::Matrix y;
};

/// A peer's ways to start a product with one vector, each set up for many. The fastest one counts.
using Settings = std::vector<Job>;

Settings kokkos_kernels(const SparseProblem& problem);
Settings mkl(const SparseProblem& problem);
Settings cusparse(const SparseProblem& problem);

/// The cases of conversions, files and planning.
void add_set_up(const Setting& setting, std::vector<Case>& cases);

}  // namespace facet::bench
