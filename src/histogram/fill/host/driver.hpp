#pragma once

#include <functional>
#include <span>

#include "block_adder.hpp"
#include "histogram/fill/fill.hpp"

namespace facet::detail {

/// The histograms that one source can feed on the host.
inline constexpr std::size_t most_host_targets = 64;

/// A source on the host. It makes the samples of a share of the items, and gives them to the adder
/// of each histogram.
using HostSource = std::function<void(std::span<BlockAdder* const> adders, Share share)>;

/// The driver of every fill on the host. It calls `source` on each thread that takes part, and then
/// merges the threads' copies. All jobs have the same items.
void fill_on_host(const Instance& exec, std::span<FillJob> jobs, const HostSource& source);

/// Makes room for any fill of this kind, so that no later one allocates. Pages that a fill does not
/// use are never touched, and cost nothing.
void reserve_on_host(const Instance& exec, State& state, const FillProblem& problem);

}  // namespace facet::detail
