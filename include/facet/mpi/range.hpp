#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/mpi/collective.hpp>

#include <mpi.h>

namespace facet::mpi {

namespace detail {
Axis choose_axis(const Instance& exec, MPI_Comm communicator,
                 const facet::detail::RawColumn& samples, const Bins& bins);
}

/// The axis that `facet::choose_axis` would give for the samples of all ranks together. It blocks.
/// Throws as that does, `MismatchError`, and `AxisError` for a rule, which needs all in one place.
template <ExecutionSpace Exec, ColumnOn<Exec> Samples>
[[nodiscard]] Axis choose_axis(const Exec& exec, MPI_Comm communicator, const Samples& samples,
                               const Bins& bins) {
  return detail::choose_axis(exec, communicator, facet::detail::raw_column(samples), bins);
}

}  // namespace facet::mpi
