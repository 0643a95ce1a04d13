#pragma once

#include <facet/device/backend/spaces.hpp>

#include <cstddef>
#include <cstdint>

#include "code.hpp"

// Running a `Code`: in blocks that stay in cache on the host, and in tiles that stay in registers
// on a GPU.
namespace facet::detail {

struct Fold;
struct Subtotal;

/// Applies a routine to `count` elements. The result may be an operand of its own size.
using BlockRoutine = void (*)(void* result, const void* a, const void* b, const void* c, int count);
BlockRoutine block_routine(int routine);

/// Joins `count` elements into a partial result.
using BlockFold = void (*)(Bits128& partial, const void* elements, int count);
BlockFold block_fold(int fold_case);

/// Each stores the code's outputs, and ends in `fold` unless that is null.
void run_on_host(const Instance& instance, const Code& code, const Fold* fold);
void run_on_gpu(const Instance& instance, const Code& code, const Fold* fold, Subtotal* partials);

/// The partial results that a fold on a GPU needs room for.
std::int64_t partial_count(const Instance& instance, const Code& code);

}  // namespace facet::detail
