#pragma once

#include <facet/histogram/detail/state.hpp>

#include "columns.hpp"

// The two ways to run a fill from checked columns.

namespace facet::detail {

void fill_on_host(const Instance& exec, State& state, const FillProblem& problem,
                  const FillPolicy& policy, const FillColumns<>& columns);

void fill_in_teams(const Instance& exec, const State& state, const FillProblem& problem,
                   const FillPolicy& policy, const FillColumns<>& columns);

/// Throws `ShapeError` unless the columns have one length, and returns it.
std::int64_t common_length(std::span<const RawColumn> columns);

/// Throws `TypeError` if `exec` cannot read the column's type.
void check_readable(const Instance& exec, const RawColumn& column);

}  // namespace facet::detail
