#pragma once

#include <facet/exec/share.hpp>

#include <cstdint>

#include "expression/bytecode.hpp"

namespace facet::detail {

/// Applies a routine to `count` elements. The result may overwrite an operand of the same size.
using BlockRoutine = void (*)(void* result, const void* a, const void* b, const void* c, int count);
BlockRoutine block_routine(int routine);

/// Joins `count` elements into a partial result.
using BlockReduction = void (*)(Bits128& partial, const void* elements, int count);
BlockReduction block_reduction(int reduction_case);

/// One host thread's evaluator. It uses contiguous arrays in place, and copies all others through
/// buffers on the stack.
class BlockEvaluator {
 public:
  BlockEvaluator(const Bytecode& code, Share share);

  /// Runs all steps on the next block, and returns its length, or 0 if none is left.
  int advance();

  /// The current block of the program's result `k`.
  [[nodiscard]] const void* result(int k) const { return results_[code_.results[k]]; }

  /// The current block of the filter's condition, or null if there is no filter.
  [[nodiscard]] const std::uint8_t* condition() const {
    return code_.condition < 0 ? nullptr
                               : static_cast<const std::uint8_t*>(results_[code_.condition]);
  }

 private:
  static constexpr int buffer_bytes =
      1024 * (limits::program_arrays + limits::program_constants + limits::program_slots);

  [[nodiscard]] char* buffer(int index) { return buffers_ + index * length_ * code_.width; }
  [[nodiscard]] const void* operand(Operand operand);
  [[nodiscard]] char* in_place(const BoundArray& array) const;
  void transfer(const BoundArray& array, char* block, bool stores) const;
  void prefetch(int step) const;

  const Bytecode& code_;
  Share remaining_;
  int length_;  ///< The number of elements in a full block.
  bool prefetches_;

  // The current block.
  std::int64_t row_ = 0, column_ = 0;
  int count_ = 0;

  bool is_uniform_[limits::program_arrays];
  const void* inputs_[limits::program_arrays];
  const void* results_[limits::program_steps + limits::program_arrays];
  alignas(64) char buffers_[buffer_bytes];
};

}  // namespace facet::detail
