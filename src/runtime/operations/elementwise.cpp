#include <facet/core/message.hpp>
#include <facet/ops/program.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "builtin.hpp"
#include "chunked.hpp"
#include "exec/loops.hpp"
#include "expression/bytecode.hpp"
#include "expression/evaluate.hpp"
#include "expression/reducer.hpp"

// The operations that run as programs of the evaluator.
namespace facet::detail {
namespace {

void run_code(Call& call, const Bytecode& code, const Reducer* reducer) {
  if (is_host(call.instance())) return evaluate_on_host(call.instance(), code, reducer);
  void* partials = nullptr;
  if (reducer != nullptr) {
    const Shape words{partial_count(call.instance(), code), sizeof(PartialResult) / 8};
    partials = call.scratch(ElementType::i64, words).data();
  }
  evaluate_on_gpu(call.instance(), code, reducer, static_cast<PartialResult*>(partials));
}

/// Queues a program that ends in a reduction. With a filter, it returns how many elements pass.
std::optional<Array> reduce_into(Call& call, const Program& program, const Shape& shape,
                                 Arrays inputs, const Array& output) {
  const Bytecode code = bind(program, shape, inputs, {});
  std::optional<Array> count;
  if (program.impl_condition()) count = call.scratch(ElementType::i64, {});
  const Reducer reducer(*program.reduction(), program.impl_results()[0].type, output, code.size,
                        count ? static_cast<std::int64_t*>(count->data()) : nullptr);
  run_code(call, code, &reducer);
  return count;
}

/// Reads an i64 from the call's scratch memory. It blocks.
std::int64_t read_count(const Call& call, const Array& count) {
  std::int64_t value = 0;
  download(call.instance(), std::as_writable_bytes(std::span(&value, 1)), count.data());
  return value;
}

void run_reduction(Call& call, const Program& program, Arrays inputs) {
  const Reduction reduction = *program.reduction();
  const bool needs_one = reduction == Reduction::min || reduction == Reduction::max;
  const bool filters = program.impl_condition().has_value();
  const Shape shape = broadcast_shape(inputs);
  if (needs_one && element_count(shape) == 0) {
    throw ValueError(
        message("an empty array, of shape ", to_string(shape), ", has no ", name(reduction)));
  }
  const Array output = call.output(program.output_types()[0], {}, {.may_overlap = true});
  if (!needs_one || !filters) return (void)reduce_into(call, program, shape, inputs, output);
  const Array extreme = call.scratch(output.type(), {});
  if (read_count(call, *reduce_into(call, program, shape, inputs, extreme)) == 0) {
    throw ValueError(message("no element passes the filter, so there is no ", name(reduction)));
  }
  store(call, output, extreme);
}

void run_filter(Call& call, const Program& program, Arrays inputs) {
  const Shape length{count_selected(call, program, inputs)};
  std::vector<Array> outputs;
  std::vector<Array> packed;
  for (const ElementType type : program.output_types()) {
    outputs.push_back(call.output(type, length));
    packed.push_back(outputs.back().is_contiguous() ? outputs.back() : call.scratch(type, length));
  }
  store_selected(call, program, inputs, packed);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (packed[i].data() != outputs[i].data()) store(call, outputs[i], packed[i]);
  }
}

/// The order of a new output. It follows the contiguous inputs of the full shape, so that the
/// kernel walks all Arrays in the order of their memory.
Order order_for(Arrays inputs, const Shape& shape) {
  Order order = Order::row_major;
  for (const Array* input : inputs) {
    if (shape.rank() < 2 || input->shape() != shape) continue;
    if (input->is_contiguous()) return Order::row_major;
    if (input->is_contiguous(Order::column_major)) order = Order::column_major;
  }
  return order;
}

/// Whether a store could change an element that is still to be read.
bool is_hazard(const Array& output, const Array& input, bool is_only_output) {
  const bool in_place = is_only_output && output.data() == input.data() &&
                        size_of(output.type()) == size_of(input.type()) &&
                        output.shape() == input.shape() && output.strides() == input.strides();
  return !in_place && may_overlap(output, input);
}

/// Runs a program into the call's outputs, as if all inputs were read first.
void evaluate(Call& call, const Program& program, Arrays inputs) {
  if (program.impl_condition()) check_paired(program, inputs, false);
  if (program.reduction()) return run_reduction(call, program, inputs);
  if (program.impl_condition()) return run_filter(call, program, inputs);
  const Shape shape = broadcast_shape(inputs);

  const std::span<const ElementType> types = program.output_types();
  const OutputOptions options{.order = order_for(inputs, shape), .may_overlap = true};
  if (types.size() == 1 && call.given_outputs().empty()) {
    const Array output = call.output(types[0], shape, options);
    return run_program(call, program, inputs, std::array{&output});
  }
  std::vector<Array> outputs;
  outputs.reserve(types.size());
  for (const ElementType type : types) outputs.push_back(call.output(type, shape, options));

  std::vector<Array> targets = outputs;
  const Array* pointers[limits::program_arrays];
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto is_in_the_way = [&](const Array* input) {
      return is_hazard(outputs[i], *input, outputs.size() == 1);
    };
    if (std::ranges::any_of(inputs, is_in_the_way)) targets[i] = call.scratch(types[i], shape);
    pointers[i] = &targets[i];
  }
  run_program(call, program, inputs, {pointers, targets.size()});
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (targets[i].data() != outputs[i].data()) store(call, outputs[i], targets[i]);
  }
}

void apply_opcode(Call& call, Opcode opcode) {
  Program program;
  Program::Argument arguments[3];
  const Array* arrays[3];
  std::size_t count = 0;
  for (std::size_t i = 0; i < call.inputs().size(); ++i) {
    const Value& input = call.inputs()[i];
    if (const Literal* literal = input.if_literal()) {
      arguments[i] = *literal;
    } else {
      arrays[count++] = &input.array();
      arguments[i] = program.input(input.array().type());
    }
  }
  program.output(program.apply(opcode, std::span(arguments, call.inputs().size())));
  evaluate(call, program, {arrays, count});
}

/// Evaluates the program that `build(program, term)` makes of the only input.
template <class Build>
void apply_to_one(Call& call, const Build& build) {
  const Array input = call.input(0);
  Program program;
  build(program, program.input(input.type()));
  evaluate(call, program, std::array{&input});
}

void apply_cast(Call& call) {
  const auto* type = call.attribute<ElementType>();
  if (type == nullptr && call.given_outputs().empty()) {
    throw ValueError("cast needs an ElementType as its attribute, or an output");
  }
  const ElementType to = type != nullptr ? *type : call.given_outputs()[0].array().type();
  apply_to_one(call, [&](Program& program, Term x) { program.output(program.cast(x, to)); });
}

void apply_filter(Call& call) {
  const Array values = call.input(0);
  const Array condition = call.input(1);
  Program program;
  const Term term = program.input(values.type());
  program.filter(program.input(condition.type()));
  program.output(term);
  evaluate(call, program, std::array{&values, &condition});
}

void apply_program(Call& call) {
  const auto* program = call.attribute<Program>();
  const auto inputs = inputs_for(call, program);
  if (call.given_outputs().size() > program->output_types().size()) {
    throw ValueError(message("the program has ", program->output_types().size(),
                             " outputs, but was given ", call.given_outputs().size()));
  }
  evaluate(call, *program, inputs.span());
}

/// The types that an operation takes. Left types that accept the same right types share a
/// signature. Only the last two inputs can restrict each other.
std::vector<std::vector<TypeSet>> signatures_of(Opcode opcode) {
  const auto count = static_cast<std::size_t>(arity(opcode));
  const std::vector<ElementType> all = types::any.list();
  std::vector<std::pair<TypeSet, TypeSet>> rows;
  for (const ElementType left : all) {
    TypeSet rights;
    for (const ElementType right : all) {
      const ElementType given[] = {left, left, right};
      if (accepts(opcode, std::span(given).last(count))) rights = rights | right;
    }
    if (rights.empty()) continue;
    auto row = std::ranges::find(rows, rights, &std::pair<TypeSet, TypeSet>::second);
    if (row == rows.end()) row = rows.emplace(row, TypeSet(), rights);
    row->first = row->first | left;
  }
  std::vector<std::vector<TypeSet>> signatures;
  for (const auto& [lefts, rights] : rows) {
    const TypeSet signature[] = {types::any, lefts, rights};
    signatures.emplace_back(std::end(signature) - count, std::end(signature));
  }
  return signatures;
}

}  // namespace

ShortList<const Array*, limits::program_arrays> inputs_for(const Call& call,
                                                           const Program* program) {
  if (program == nullptr || program->output_types().empty()) {
    throw ValueError(message(call.operation(),
                             " needs a Program in its attribute, with an output or a reduction"));
  }
  const std::span<const ElementType> types = program->input_types();
  if (call.inputs().size() != types.size()) {
    throw ValueError(
        message("the program has ", types.size(), " inputs, but was given ", call.inputs().size()));
  }
  ShortList<const Array*, limits::program_arrays> arrays;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const Array& array = call.inputs()[i].array();
    arrays.entries[arrays.size++] = &array;
    if (array.type() == types[i]) continue;
    throw TypeError(message("input ", i, " of the program is of type ", name(types[i]),
                            ", but was given the ", to_string(array)));
  }
  return arrays;
}

void run_program(Call& call, const Program& program, Arrays inputs, Arrays outputs) {
  const Bytecode code = bind(program, outputs[0]->shape(), inputs, outputs);
  if (code.size > 0) run_code(call, code, nullptr);
}

std::int64_t count_selected(Call& call, const Program& program, Arrays inputs) {
  Program counter = program.impl_without_outputs();
  counter.reduce(Reduction::sum, *program.impl_condition());
  const Array count = call.scratch(ElementType::i64, {});
  reduce_into(call, counter, broadcast_shape(inputs), inputs, count);
  return read_count(call, count);
}

void store(Call& call, const Array& to, const Array& from) {
  Program program;
  program.output(program.cast(program.input(from.type()), to.type()));
  run_program(call, program, std::array{&from}, std::array{&to});
}

void add_elementwise(Table& table) {
  for (int position = 0; position < opcode_count; ++position) {
    const auto opcode = static_cast<Opcode>(position);
    for (std::vector<TypeSet>& inputs : signatures_of(opcode)) {
      add_everywhere(table, name(opcode),
                     {.inputs = std::move(inputs),
                      .run = [opcode](Call& call) { apply_opcode(call, opcode); }});
    }
  }
  using enum Reduction;
  for (const Reduction reduction : {sum, min, max, mean}) {
    const auto reduce = [reduction](Call& call) {
      apply_to_one(call, [&](Program& program, Term x) { program.reduce(reduction, x); });
    };
    add_everywhere(table, name(reduction), {.inputs = {types::any}, .run = reduce});
  }
  add_everywhere(table, "cast",
                 {.inputs = {types::any}, .attribute = &typeid(ElementType), .run = apply_cast});
  add_everywhere(table, "filter",
                 {.inputs = {types::any, ElementType::boolean}, .run = apply_filter});
  add_everywhere(table, "evaluate",
                 {.inputs = {types::any},
                  .variadic = true,
                  .attribute = &typeid(Program),
                  .outputs = limits::program_arrays,
                  .run = apply_program});
}

}  // namespace facet::detail
