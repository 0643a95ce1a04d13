#include "block_evaluator.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "exec/loops.hpp"
#include "expression/evaluate.hpp"
#include "expression/reducer.hpp"
#include "expression/routines.hpp"

namespace facet::detail {
namespace {

template <int Bytes>
void copy_run(char* to, std::int64_t to_stride, const char* from, std::int64_t from_stride,
              std::int64_t count) {
  if (from_stride == 0 && to_stride == 1) {
    BitsOf<Bytes> value;
    std::memcpy(&value, from, Bytes);
    for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * Bytes, &value, Bytes);
    return;
  }
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride * Bytes, from + i * from_stride * Bytes, Bytes);
  }
}

auto copier(int bytes) {
  return bytes == 1   ? &copy_run<1>
         : bytes == 2 ? &copy_run<2>
         : bytes == 4 ? &copy_run<4>
         : bytes == 8 ? &copy_run<8>
                      : &copy_run<16>;
}

}  // namespace

BlockEvaluator::BlockEvaluator(const Bytecode& code, Share share) : code_(code), remaining_(share) {
  // A short block keeps prefetches close to their use. A long one spreads the cost of dispatch.
  const int buffers = code.input_count + code.constant_count + code.slot_count;
  const bool is_memory_bound = code.step_count <= 2 && code.array_count > code.input_count;
  length_ = (is_memory_bound || buffers * 2048 > buffer_bytes ? 1024 : 2048) / code.width;
  prefetches_ = (share.end - share.begin) * code.width > (128 << 10);
  const std::int64_t used = std::min<std::int64_t>(length_, share.end - share.begin);

  for (int i = 0; i < code.input_count; ++i) {
    const BoundArray& input = code.arrays[i];
    is_uniform_[i] = std::count(input.strides, input.strides + code.rank, 0) == code.rank;
    if (is_uniform_[i]) copier(input.bytes)(buffer(i), 1, input.data, 0, used);
    inputs_[i] = buffer(i);
  }
  for (int i = 0; i < code.constant_count; ++i) {
    const auto* bits = reinterpret_cast<const char*>(&code.constants[i]);
    copier(code.constant_bytes[i])(buffer(code.input_count + i), 1, bits, 0, used);
  }
}

const void* BlockEvaluator::operand(Operand operand) {
  if (operand.kind == OperandKind::constant) return buffer(code_.input_count + operand.index);
  return (operand.kind == OperandKind::input ? inputs_ : results_)[operand.index];
}

/// The address of the current block in the array, or null if it is not contiguous there.
char* BlockEvaluator::in_place(const BoundArray& array) const {
  if (array.strides[0] != 1 || column_ + count_ > code_.extents[0]) return nullptr;
  return array.data + (code_.row_start(array, row_) + column_) * array.bytes;
}

/// Gathers the current block from the array, or scatters it there.
void BlockEvaluator::transfer(const BoundArray& array, char* block, bool stores) const {
  const auto copy = copier(array.bytes);
  const std::int64_t stride = array.strides[0];
  std::int64_t column = column_;
  for (std::int64_t row = row_, done = 0; done < count_; ++row, column = 0) {
    const std::int64_t count = std::min(count_ - done, code_.extents[0] - column);
    char* outer = array.data + (code_.row_start(array, row) + column * stride) * array.bytes;
    char* inner = block + done * array.bytes;
    stores ? copy(outer, stride, inner, 1, count) : copy(inner, 1, outer, stride, count);
    done += count;
  }
}

/// Memory would be idle while the steps work in cache, so each step prefetches some of the next
/// block of every array. This is inlined because GCC drops a call that only prefetches.
[[gnu::always_inline]] inline void BlockEvaluator::prefetch(int step) const {
  constexpr std::int64_t line = 64;
  for (const BoundArray& array : std::span(code_.arrays, code_.arrays + code_.array_count)) {
    const std::int64_t stride_bytes = array.strides[0] * array.bytes;
    if (stride_bytes <= 0 || stride_bytes > line) continue;
    const std::int64_t offset = code_.row_start(array, row_) * array.bytes + column_ * stride_bytes;
    const std::int64_t bytes = count_ * stride_bytes;
    const auto next = reinterpret_cast<std::uintptr_t>(array.data + offset) + bytes;
    for (std::int64_t k = step * line; k < bytes; k += code_.step_count * line) {
      __builtin_prefetch(reinterpret_cast<const void*>(next + k));
    }
  }
}

int BlockEvaluator::advance() {
  std::int64_t count = std::min<std::int64_t>(length_, remaining_.end - remaining_.begin);
  if (count == 0) return 0;
  const std::int64_t row_length = code_.extents[0];
  row_ = code_.rank == 1 ? 0 : remaining_.begin / row_length;
  column_ = remaining_.begin - row_ * row_length;
  // A block stops at the end of a long row, so that it can be used in place.
  if (row_length >= 64) count = std::min(count, row_length - column_);
  count_ = static_cast<int>(count);
  remaining_.begin += count;

  for (int i = 0; i < code_.input_count; ++i) {
    if (is_uniform_[i]) continue;
    const char* place = in_place(code_.arrays[i]);
    if (place == nullptr) transfer(code_.arrays[i], buffer(i), false);
    inputs_[i] = place != nullptr ? place : buffer(i);
  }
  for (int i = 0; i < code_.step_count; ++i) {
    const auto& [instruction, output, slot, spills] = code_.steps[i];
    const void* operands[3]{};
    for (int k = 0; k < instruction.arity; ++k) operands[k] = operand(instruction.operands[k]);
    if (prefetches_) prefetch(i);
    if (output < 0 && routines.list[instruction.routine].is_copy()) {
      results_[i] = operands[0];
      continue;
    }
    char* place = output >= 0 ? in_place(code_.arrays[output]) : nullptr;
    char* result =
        place != nullptr ? place : buffer(code_.input_count + code_.constant_count + slot);
    block_routine(instruction.routine)(result, operands[0], operands[1], operands[2], count_);
    if (output >= 0 && place == nullptr) transfer(code_.arrays[output], result, true);
    results_[i] = result;
  }
  return count_;
}

void evaluate_on_host(const Instance& instance, const Bytecode& code, const Reducer* reducer) {
  constexpr const char* label = "facet::evaluate";
  const int workers = workers_for(instance, code.size);
  std::vector<PartialResult> partials(reducer != nullptr ? static_cast<std::size_t>(workers) : 0);
  for_each_worker(instance, label, workers, [&](int worker) {
    BlockEvaluator evaluator(code, share_of(code.size, 64, worker, workers));
    PartialResult partial = reducer != nullptr ? reducer->start : PartialResult{};
    while (const int count = evaluator.advance()) {
      if (reducer == nullptr) continue;
      block_reduction(reducer->element_case)(partial.value, evaluator.result(0), count);
      const std::uint8_t* keep = evaluator.condition();
      if (keep != nullptr) partial.passed += count - std::count(keep, keep + count, 0);
    }
    if (reducer != nullptr) partials[static_cast<std::size_t>(worker)] = partial;
  });
  if (reducer == nullptr) return;
  PartialResult total = reducer->start;
  for (const PartialResult& partial : partials) reducer->join(total, partial);
  reducer->finish(total);
}

Bits128 evaluate_constant(const Program& program) {
  const Bytecode code = bind(program, Shape(), {}, {});
  BlockEvaluator evaluator(code, {0, 1});
  evaluator.advance();
  Bits128 bits{};
  std::memcpy(&bits, evaluator.result(0), size_of(program.output_types()[0]));
  return bits;
}

}  // namespace facet::detail
