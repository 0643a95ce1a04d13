#pragma once

#include <facet/histogram/detail/state.hpp>

#include <span>
#include <vector>

#include "agreement.hpp"

// The histories of the histograms in a reduction show whether two ranks bring the same samples.
namespace facet::mpi::detail {

/// The ranks of `MPI_COMM_WORLD` that a communicator has.
const facet::detail::RankSet& members_of(const Communicator& ranks);

/// Whether a histogram holds a total or a stored histogram, which another rank may hold too.
bool may_be_shared(const History& history);

/// For each histogram, the totals and files that are in it on any rank. It is collective, and
/// throws `AlreadyReducedError` on all ranks if two of them may hold the same samples.
std::vector<History> join_histories(const Communicator& ranks, std::span<State* const> locals);

/// Notes in a local histogram's history that it has passed those checks, and is in a total now.
void note_sent(const Communicator& ranks, History& history);

}  // namespace facet::mpi::detail
