#pragma once

#include <facet/device/backend/spaces.hpp>

#include <cstdint>

#include "bytecode.hpp"

// The two evaluators. The host's works on blocks that stay in cache, and a GPU's on tiles that stay
// in registers.
namespace facet::detail {

struct PartialResult;
struct Reducer;

/// Each stores the outputs of the bytecode, and applies `reducer` unless that is null. A reduction
/// on a GPU needs room for `partial_count` partial results.
void evaluate_on_host(const Instance& instance, const Bytecode& code, const Reducer* reducer);
void evaluate_on_gpu(const Instance& instance, const Bytecode& code, const Reducer* reducer,
                     PartialResult* partials);
std::int64_t partial_count(const Instance& instance, const Bytecode& code);

/// The bits of the only output of a program that has no inputs. It runs on the calling thread.
Bits128 evaluate_constant(const Program& program);

}  // namespace facet::detail
