#pragma once

#include <facet/exec/share.hpp>
#include <facet/histogram/detail/state.hpp>

#include "columns.hpp"

#include <functional>

// The checks before a fill, and the two ways to run it.

namespace facet::detail {

class HostWorker;

struct FillJob {
  FillColumns<> columns;
  FillProblem problem;
  FillPolicy policy;
};

/// Checks the columns' number, types and lengths, but not their memory.
FillJob plan_fill(const Instance& exec, const State& state, std::span<const RawColumn> columns);

/// Calls `feed(worker, share)` on each thread that takes part.
void fill_on_host(const Instance& exec, State& state, const FillJob& job,
                  const std::function<void(HostWorker&, Share)>& feed);

void fill_in_teams(const Instance& exec, const State& state, const FillJob& job);

/// Makes room for the strategy `partition`, if the device has it.
[[nodiscard]] bool reserve_partition(const Instance& exec, State& state, const FillProblem& problem,
                                     const FillPolicy& policy);

/// The room must be there.
void fill_by_partition(const Instance& exec, const State& state, const FillJob& job);

/// Throws `ShapeError` unless the columns have one length, and returns it.
std::int64_t common_length(std::span<const RawColumn> columns);

/// Throws `TypeError` if `exec` cannot read the column's type.
void check_readable(const Instance& exec, const RawColumn& column);

/// The same, and also if the samples are complex.
void check_ordered(const Instance& exec, const RawColumn& samples);

}  // namespace facet::detail
