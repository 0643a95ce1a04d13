#include "tiling.hpp"

#include <facet/core/arithmetic.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include "expression/routines.hpp"

namespace facet::detail {
namespace {

std::optional<std::uint32_t> place_of(const Bytecode& code, const Tiling& tiling, int step,
                                      Operand operand) {
  if (operand.kind == OperandKind::constant) return FastStep::constants + operand.index;
  if (operand.kind == OperandKind::step) {
    if (operand.index + 1 == step) return FastStep::latest;
    return FastStep::slots + code.steps[operand.index].slot;
  }
  const bool direct = (tiling.packed_arrays >> operand.index & 1U) != 0 &&
                      code.arrays[operand.index].bytes == code.width;
  if (!direct) return std::nullopt;
  return FastStep::inputs + operand.index;
}

FastStep::Kind fast_kind(int routine, int width) {
  const auto is = [&](Opcode opcode) { return routine == routines.find_real(opcode, width); };
  if (width != sizeof(float) && width != sizeof(double)) return FastStep::none;
  if (is(Opcode::multiply)) return FastStep::multiply;
  if (is(Opcode::add)) return FastStep::add;
  if (is(Opcode::subtract)) return FastStep::subtract;
  return is(Opcode::positive) ? FastStep::copy : FastStep::none;
}

}  // namespace

Tiling::Tiling(const Bytecode& code) {
  const int pack_size = 16 / std::max(code.width, 4);
  const std::int64_t row_length = code.extents[0];
  packs_per_row = divide_up(row_length, pack_size);
  all_packs = code.size == 0 ? 0 : code.size / row_length * packs_per_row;
  tiles = divide_up(all_packs, std::int64_t{packs} * stripe_width) * stripe_width;
  full_packs = code.rank == 1 || row_length % pack_size == 0 ? code.size / pack_size : 0;
  for (int a = 0; a < code.array_count; ++a) {
    const BoundArray& array = code.arrays[a];
    bool packed = reinterpret_cast<std::uintptr_t>(array.data) % (pack_size * array.bytes) == 0;
    for (std::int64_t d = 0, stride = 1; d < code.rank; stride *= code.extents[d++]) {
      packed = packed && array.strides[d] == stride;
    }
    packed_arrays |= packed ? 1U << a : 0;
  }
}

FastStep fast_step(const Bytecode& code, const Tiling& tiling, int step) {
  const auto& [instruction, output, slot, spills] = code.steps[step];
  FastStep::Kind kind = fast_kind(instruction.routine, code.width);
  if (kind == FastStep::none || output >= 0) return {};
  auto first = place_of(code, tiling, step, instruction.operands[0]);
  auto second = place_of(code, tiling, step, instruction.operands[instruction.arity - 1]);
  if (!first || !second) return {};
  if (*first >= FastStep::constants || (*second == FastStep::latest && first != second)) {
    std::swap(first, second);
    if (kind == FastStep::subtract) kind = FastStep::subtract_from;
  }
  if (*first >= FastStep::constants) return {};
  return {kind, *first, first == second ? std::uint32_t{FastStep::latest} : *second,
          spills ? slot : std::uint8_t{FastStep::latest}};
}

}  // namespace facet::detail
