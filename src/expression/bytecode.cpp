#include "bytecode.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <vector>

#include "routines.hpp"

namespace facet::detail {
namespace {

/// The array's stride along dimension `d` of the shape to which it is broadcast.
std::int64_t stride_along(const Array& array, const Shape& shape, int d) {
  const int own = d - (shape.rank() - array.rank());
  return own < 0 || array.shape()[own] == 1 ? 0 : array.strides()[own];
}

void bind_arrays(Bytecode& code, const Shape& shape, Arrays inputs, Arrays outputs) {
  const Array* arrays[limits::program_arrays];
  code.array_count = 0;
  for (const Arrays some : {inputs, outputs}) {
    for (const Array* array : some) {
      BoundArray& bound = code.arrays[code.array_count];
      bound.data = static_cast<char*>(array->data());
      bound.bytes = bytes_of(array->type());
      bound.strides[0] = 0;
      arrays[code.array_count++] = array;
    }
  }

  // The loops follow the memory order of the largest array, which is an output if there is one.
  const Array* largest = outputs.empty() ? nullptr : outputs.front();
  for (const Array* input : inputs) {
    if (largest == nullptr || input->size() > largest->size()) largest = input;
  }
  const auto stride = [&](int d) { return std::abs(stride_along(*largest, shape, d)); };
  int order[limits::rank];
  int count = 0;
  for (int d = shape.rank() - 1; d >= 0; --d) {
    if (shape[d] == 1) continue;
    int place = count++;
    for (; place > 0 && stride(d) != 0 && stride(d) < stride(order[place - 1]); --place) {
      order[place] = order[place - 1];
    }
    order[place] = d;
  }

  code.rank = 0;
  code.extents[0] = code.size = 1;
  for (const int d : std::span(order, order + count)) {
    const int last = code.rank - 1;
    bool continues = last >= 0;
    for (int a = 0; a < code.array_count; ++a) {
      std::int64_t* strides = code.arrays[a].strides;
      strides[code.rank] = stride_along(*arrays[a], shape, d);
      continues = continues && strides[code.rank] == strides[last] * code.extents[last];
    }
    if (continues) {
      code.extents[last] *= shape[d];
    } else {
      code.extents[code.rank++] = shape[d];
    }
    code.size *= shape[d];
  }
  code.rank = std::max(code.rank, 1);
}

std::span<Operand> operands_of(Step& step) {
  return {step.instruction.operands, step.instruction.arity};
}

/// Drops dead instructions, and gives each result a step of its own, with a copy if need be.
void bind_steps(Bytecode& code, const Program& program, bool stores) {
  const std::span<const Instruction> instructions = program.impl_steps();
  const auto count = static_cast<int>(instructions.size());
  bool needed[limits::program_steps]{};
  const auto need = [&](Operand operand) {
    if (operand.kind == OperandKind::step) needed[operand.index] = true;
  };
  for (const Term& result : program.impl_results()) need(result.place);
  if (program.impl_condition()) need(program.impl_condition()->place);
  for (int i = count - 1; i >= 0; --i) {
    for (int k = 0; needed[i] && k < instructions[i].arity; ++k) need(instructions[i].operands[k]);
  }

  std::uint8_t moved_to[limits::program_steps];
  code.step_count = 0;
  const auto add = [&](const Instruction& instruction) -> Step& {
    Step& step = code.steps[code.step_count++] = {instruction, -1, 0, false};
    for (Operand& operand : operands_of(step)) {
      if (operand.kind == OperandKind::step) operand.index = moved_to[operand.index];
    }
    return step;
  };
  for (int i = 0; i < count; ++i) {
    moved_to[i] = static_cast<std::uint8_t>(code.step_count);
    if (needed[i]) add(instructions[i]);
  }

  const auto step_of = [&](const Term& term, bool last) {
    const auto& [place, type] = term;
    const int own = place.kind == OperandKind::step ? moved_to[place.index] : -1;
    if (own >= 0 && code.steps[own].output < 0 && (!last || own + 1 == code.step_count)) return own;
    add({static_cast<std::uint16_t>(routines.find(Opcode::positive, type)), 1, {place}});
    return code.step_count - 1;
  };
  code.condition = program.impl_condition() ? step_of(*program.impl_condition(), false) : -1;
  int k = 0;
  for (const Term& result : program.impl_results()) {
    const int step = step_of(result, program.reduction().has_value());
    if (stores) code.steps[step].output = static_cast<std::int8_t>(code.input_count + k);
    code.results[k++] = static_cast<std::uint8_t>(step);
  }
}

/// Allocates slots by linear scan. A step never shares one with its operands, whose elements may be
/// narrower than its own. The filter and the first `live_out` results keep their slots to the end.
void assign_slots(Bytecode& code, std::size_t live_out) {
  int last_use[limits::program_steps + limits::program_arrays];
  for (int i = 0; i < code.step_count; ++i) {
    last_use[i] = i;
    for (const Operand operand : operands_of(code.steps[i])) {
      if (operand.kind == OperandKind::step) last_use[operand.index] = i;
    }
  }
  if (code.condition >= 0) last_use[code.condition] = code.step_count + 1;
  for (const std::uint8_t step : std::span(code.results, live_out))
    last_use[step] = code.step_count + 1;
  std::uint32_t taken = 0;
  code.slot_count = 0;
  for (int i = 0; i < code.step_count; ++i) {
    Step& step = code.steps[i];
    step.slot = static_cast<std::uint8_t>(std::countr_one(taken));
    if (step.slot == limits::program_slots) {
      throw LimitError(message("a program holds at most ", limits::program_slots,
                               " results at one time; use them sooner, or split it in two"));
    }
    step.spills = last_use[i] > i + 1;
    code.slot_count = std::max(code.slot_count, step.slot + 1);
    if (last_use[i] > i) taken |= 1U << step.slot;
    for (const Operand operand : operands_of(step)) {
      if (operand.kind != OperandKind::step || last_use[operand.index] != i) continue;
      taken &= ~(1U << code.steps[operand.index].slot);
    }
  }
}

void schedule(Bytecode& code, const Program& program, bool stores) {
  code.input_count = static_cast<int>(program.input_types().size());
  bind_steps(code, program, stores);
  assign_slots(code, stores || program.reduction() ? 0 : program.impl_results().size());
}

}  // namespace

Shape broadcast_shape(Arrays arrays) {
  Shape shape = arrays.empty() ? Shape() : arrays.front()->shape();
  for (const Array* array : arrays) {
    if (array->shape() != shape) shape = broadcast(shape, array->shape());
  }
  return shape;
}

void check_paired(const Program& program, Arrays inputs, bool stretch) {
  const Shape whole = broadcast_shape(inputs);
  if (std::ranges::all_of(inputs, [&](const Array* one) { return one->shape() == whole; })) return;
  std::vector<Shape> shapes;
  const auto shape_of = [&](Operand operand) {
    if (operand.kind == OperandKind::constant) return Shape();
    return operand.kind == OperandKind::input ? inputs[operand.index]->shape()
                                              : shapes[operand.index];
  };
  for (const Instruction& step : program.impl_steps()) {
    Shape shape;
    for (int k = 0; k < step.arity; ++k) shape = broadcast(shape, shape_of(step.operands[k]));
    shapes.push_back(shape);
  }
  const auto check = [&](const Term& term) {
    const Shape shape = shape_of(term.place);
    if (shape.rank() == 0 || (stretch ? shape.rank() == whole.rank() : shape == whole)) return;
    throw ShapeError(message("values, weights and their filter need one ",
                             stretch ? "rank" : "shape", ", but have the shapes ", to_string(shape),
                             " and ", to_string(whole)));
  };
  if (program.impl_condition()) check(*program.impl_condition());
  std::ranges::for_each(program.impl_results(), check);
}

void check_slots(const Program& program, bool stores) {
  Bytecode code;
  schedule(code, program, stores);
}

Bytecode bind(const Program& program, const Shape& shape, Arrays inputs, Arrays outputs) {
  Bytecode code;
  code.width = program.impl_width();
  code.constant_count = 0;
  for (const auto& [bits, type] : program.impl_constants()) {
    code.constant_bytes[code.constant_count] = static_cast<std::uint8_t>(bytes_of(type));
    code.constants[code.constant_count++] = bits;
  }
  bind_arrays(code, shape, inputs, outputs);
  schedule(code, program, !outputs.empty());
  return code;
}

}  // namespace facet::detail
