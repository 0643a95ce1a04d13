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

/// At `place_on_node`. The ranks of a node agree on which GPUs have `min_free_memory`.
Device select_device(MPI_Comm communicator, Aspects required = {}, Aspects excluded = {},
                     const SelectionOptions& options = {});

/// At `place_from_launcher`, or the best device if there is no launcher. It needs no running MPI.
Device select_device_by_launcher(Aspects required = {}, Aspects excluded = {},
                                 const SelectionOptions& options = {});

/// For device names and a `Context`: the rank is the task.
Process process_of(MPI_Comm communicator, const std::string& job = "localhost", int replica = 0);

}  // namespace facet::mpi
