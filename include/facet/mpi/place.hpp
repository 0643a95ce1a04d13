#pragma once

#include <facet/device/select.hpp>
#include <facet/mpi/collective.hpp>

#include <mpi.h>

#include <optional>
#include <string>

namespace facet::mpi {

/// This rank's number among those of the communicator that share its node.
int place_on_node(MPI_Comm communicator);

/// The same before MPI starts, from the variables of Open MPI, MPICH, MVAPICH, PALS, Flux or Slurm.
/// Nothing if none is set. Throws `ValueError` if its value is no such number.
std::optional<int> place_from_launcher();

/// As `facet::select_device`, but the GPUs that qualify go to a node's ranks in turn, best first.
/// The GPU that Kokkos has started on, or that `KOKKOS_DEVICE_ID` names, wins whenever it
/// qualifies.
///
/// Free memory changes while ranks start, so `min_free_memory` moves no rank to another's GPU:
/// `NoDeviceError` is thrown if the GPU at `place` is too full and another is not.
Device select_device_at(int place, Aspects required = {}, Aspects excluded = {},
                        const SelectionOptions& options = {});

/// Selects at `place_on_node`. A node's ranks agree on which GPUs have `min_free_memory`.
Device select_device(MPI_Comm communicator, Aspects required = {}, Aspects excluded = {},
                     const SelectionOptions& options = {});

/// Selects at `place_from_launcher`, or the best device if there is no launcher. MPI need not run.
Device select_device_by_launcher(Aspects required = {}, Aspects excluded = {},
                                 const SelectionOptions& options = {});

/// The `Process` for device names and a `Context`, whose task is the rank.
Process process_of(MPI_Comm communicator, const std::string& job = "localhost", int replica = 0);

}  // namespace facet::mpi
