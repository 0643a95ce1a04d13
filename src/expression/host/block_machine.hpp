#pragma once

#include <facet/exec/share.hpp>

#include <cstddef>
#include <cstdint>

#include "expression/code.hpp"

namespace facet::detail {

/// One host thread's evaluator. Contiguous arrays are used in place; all else passes through a few
/// blocks on the stack.
class BlockMachine {
 public:
  /// For a share of the code's elements.
  BlockMachine(const Code& code, Share share);

  /// Runs all steps on the next block, and returns its length: 0 after the last.
  int advance();

  /// That block of one of the program's results.
  [[nodiscard]] const void* result(int k) const { return results_[code_.results[k]]; }

  /// That block of the filter, or null.
  [[nodiscard]] const std::uint8_t* condition() const {
    return code_.condition < 0 ? nullptr
                               : static_cast<const std::uint8_t*>(results_[code_.condition]);
  }

 private:
  static constexpr int room =
      1024 * (limits::program_arrays + limits::program_constants + limits::program_slots);

  [[nodiscard]] char* block(int index) { return room_ + index * length_ * code_.width; }
  [[nodiscard]] const void* operand(Operand operand);
  [[nodiscard]] char* in_place(const Bound& array) const;
  void exchange(const Bound& array, char* block, bool stores) const;

  void prefetch(int step) const;

  const Code& code_;
  Share left_;
  int length_;  ///< of a full block
  bool prefetches_;

  // The present block.
  std::int64_t row_ = 0, column_ = 0;
  int count_ = 0;

  bool is_uniform_[limits::program_arrays];
  const void* inputs_[limits::program_arrays];
  const void* results_[limits::program_steps + limits::program_arrays];
  alignas(64) char room_[room];
};

}  // namespace facet::detail
