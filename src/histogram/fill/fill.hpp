#pragma once

#include <facet/histogram/detail/fill/policy.hpp>
#include <facet/histogram/detail/state.hpp>

#include <optional>
#include <span>

#include "columns.hpp"

// What comes before a fill from columns or from a program: its checks, and its plan.

namespace facet::detail {

/// A histogram to fill, and how.
struct FillJob {
  State* state;
  FillProblem problem;
  FillPolicy policy;
};

/// The types of a fill's inputs: one for each axis, and then one for each weight or none. A weight
/// that is always 1 has no type.
using InputTypes = std::span<const std::optional<SampleType>>;

/// Throws `ShapeError` or `TypeError` unless the histogram takes such inputs.
void check_inputs(const State& state, InputTypes types);

/// Chooses how to add so many samples from inputs that have been checked.
FillJob plan_fill(const DeviceLimits& device, State& state, InputTypes types, std::int64_t items);

/// Checks a fill from columns, and plans it.
FillJob plan_fill(const DeviceLimits& device, State& state, std::span<const RawColumn> columns);

/// Sorts checked inputs into keys and channels.
Samples arrange(const State& state, std::span<const RawColumn> inputs, const std::uint8_t* mask);

/// Queues a fill on a GPU.
void fill_on_gpu(const Instance& gpu, const FillJob& job, const Samples& samples);

/// The same under the strategy `partition`, whose workspace must be there.
void partition_on_gpu(const Instance& gpu, const FillJob& job, const Samples& samples);

/// Throws `ShapeError` unless the columns have one length, and returns it.
std::int64_t common_length(std::span<const RawColumn> columns);

/// Throws `TypeError` if `exec` cannot read the column's type.
void check_readable(const Instance& exec, const RawColumn& column);

/// The same, and also if the samples are complex.
void check_ordered(const Instance& exec, const RawColumn& samples);

}  // namespace facet::detail
