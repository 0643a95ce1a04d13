#pragma once

#include <cstdint>

/// The largest sizes that Facet takes. Past one, a call throws `LimitError`.
namespace facet::limits {

/// Axes of a histogram, and the rank of an array.
inline constexpr int rank = 8;

/// Weights of one sample.
inline constexpr int weights = 8;

/// Cells of a histogram, flow bins included, and the length of a `bincount`.
inline constexpr std::int64_t cells = (std::int64_t{1} << 31) - 1;

/// Bins that a rule may choose.
inline constexpr std::int64_t bins_by_rule = std::int64_t{1} << 24;

/// Of one program of the element-wise evaluator: its inputs and outputs together, its distinct
/// constants, its instructions, and the results that it holds at one time.
inline constexpr int program_arrays = 16;
inline constexpr int program_constants = 24;
inline constexpr int program_steps = 80;
inline constexpr int program_slots = 16;

}  // namespace facet::limits
