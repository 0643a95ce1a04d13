#include "block_machine.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "exec/loops.hpp"
#include "expression/fold.hpp"
#include "expression/machines.hpp"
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

BlockMachine::BlockMachine(const Code& code, Share share) : code_(code), left_(share) {
  // A short block keeps the prefetches close to their use, and a long one shares a step's cost.
  const int blocks = code.input_count + code.constant_count + code.slot_count;
  const bool is_brief = code.step_count <= 2 && code.array_count > code.input_count;
  length_ = (is_brief || blocks * 2048 > room ? 1024 : 2048) / code.width;
  prefetches_ = (share.end - share.begin) * code.width > (128 << 10);
  const std::int64_t used = std::min<std::int64_t>(length_, share.end - share.begin);

  for (int i = 0; i < code.input_count; ++i) {
    const Bound& input = code.arrays[i];
    is_uniform_[i] = std::count(input.strides, input.strides + code.rank, 0) == code.rank;
    if (is_uniform_[i]) copier(input.bytes)(block(i), 1, input.data, 0, used);
    inputs_[i] = block(i);
  }
  for (int i = 0; i < code.constant_count; ++i) {
    const auto* bits = reinterpret_cast<const char*>(&code.constants[i]);
    copier(code.constant_bytes[i])(block(code.input_count + i), 1, bits, 0, used);
  }
}

const void* BlockMachine::operand(Operand operand) {
  if (operand.source == Source::constant) return block(code_.input_count + operand.index);
  return (operand.source == Source::input ? inputs_ : results_)[operand.index];
}

/// Where the block lies in the array, or null if it is not contiguous there.
char* BlockMachine::in_place(const Bound& array) const {
  if (array.strides[0] != 1 || column_ + count_ > code_.extents[0]) return nullptr;
  return array.data + (code_.row_start(array, row_) + column_) * array.bytes;
}

void BlockMachine::exchange(const Bound& array, char* block, bool stores) const {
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

/// While one step works in cache, memory would stand still. So each asks for a part of what follows
/// the block in every array. It is inlined since GCC would drop a call that only prefetches.
[[gnu::always_inline]] inline void BlockMachine::prefetch(int step) const {
  constexpr std::int64_t line = 64;
  for (const Bound& array : std::span(code_.arrays, code_.arrays + code_.array_count)) {
    const std::int64_t pace = array.strides[0] * array.bytes;
    if (pace <= 0 || pace > line) continue;
    const std::int64_t offset = code_.row_start(array, row_) * array.bytes + column_ * pace;
    const std::int64_t bytes = count_ * pace;
    const auto next = reinterpret_cast<std::uintptr_t>(array.data + offset) + bytes;
    for (std::int64_t k = step * line; k < bytes; k += code_.step_count * line) {
      __builtin_prefetch(reinterpret_cast<const void*>(next + k));
    }
  }
}

int BlockMachine::advance() {
  std::int64_t count = std::min<std::int64_t>(length_, left_.end - left_.begin);
  if (count == 0) return 0;
  const std::int64_t row_length = code_.extents[0];
  row_ = code_.rank == 1 ? 0 : left_.begin / row_length;
  column_ = left_.begin - row_ * row_length;
  // Long rows are better used in place, one at a time, than copied.
  if (row_length >= 64) count = std::min(count, row_length - column_);
  count_ = static_cast<int>(count);
  left_.begin += count;

  for (int i = 0; i < code_.input_count; ++i) {
    if (is_uniform_[i]) continue;
    const char* place = in_place(code_.arrays[i]);
    if (place == nullptr) exchange(code_.arrays[i], block(i), false);
    inputs_[i] = place != nullptr ? place : block(i);
  }
  for (int i = 0; i < code_.step_count; ++i) {
    const auto& [instruction, output, slot, kept] = code_.steps[i];
    const void* operands[3]{};
    for (int k = 0; k < instruction.arity; ++k) operands[k] = operand(instruction.operands[k]);
    const bool only_copies = routines.list[instruction.routine].opcode == Opcode::positive;
    if (prefetches_) prefetch(i);
    if (only_copies && output < 0) {
      results_[i] = operands[0];
      continue;
    }
    char* place = output >= 0 ? in_place(code_.arrays[output]) : nullptr;
    char* result =
        place != nullptr ? place : block(code_.input_count + code_.constant_count + slot);
    block_routine(instruction.routine)(result, operands[0], operands[1], operands[2], count_);
    if (output >= 0 && place == nullptr) exchange(code_.arrays[output], result, true);
    results_[i] = result;
  }
  return count_;
}

void run_on_host(const Instance& instance, const Code& code, const Fold* fold) {
  constexpr const char* label = "facet::evaluate";
  const int workers = workers_for(instance, code.size);
  std::vector<Subtotal> partials(fold != nullptr ? static_cast<std::size_t>(workers) : 0);
  for_each_worker(instance, label, workers, [&](int worker) {
    BlockMachine machine(code, share_of(code.size, 64, worker, workers));
    Subtotal partial = fold != nullptr ? fold->start : Subtotal{};
    while (const int count = machine.advance()) {
      if (fold == nullptr) continue;
      block_fold(fold->elements)(partial.value, machine.result(0), count);
      const std::uint8_t* keep = machine.condition();
      if (keep != nullptr) partial.kept += count - std::count(keep, keep + count, 0);
    }
    if (fold != nullptr) partials[static_cast<std::size_t>(worker)] = partial;
  });
  if (fold == nullptr) return;
  Subtotal total = fold->start;
  for (const Subtotal& partial : partials) fold->join(total, partial);
  fold->finish(total);
}

}  // namespace facet::detail
