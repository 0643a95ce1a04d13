#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <utility>
#include <vector>

#include "expression/team/launch.hpp"
#include "support.hpp"

// The GPU's evaluator on a host space, against the host's evaluator, which is compared with NumPy.
namespace facet::test {
namespace {

using enum ElementType;
using detail::pointers_to;

class Tiles : public OnSpace {
 protected:
  Tiles() : OnSpace(Host()) {}

  Array cast(const Array& array, ElementType type) {
    return context.call("cast", {array}, {.attribute = type}).array();
  }

  Array random_of(ElementType type, const Shape& shape) {
    const Array values = context.call("subtract", {random<int>(shape), 30}).array();
    if (!types::complex.has(type)) return cast(values, type);
    const Array turned =
        context.call("multiply", {random<int>(shape), std::complex(0.0, 1.0)}).array();
    return cast(context.call("add", {values, turned}).array(), type);
  }

  /// The bytes of the elements in row-major order. A NaN's sign is up to the compiler, so all NaNs
  /// are first replaced by the same one.
  std::vector<char> bytes(Array array) {
    if ((types::floats | types::complex).has(array.type())) {
      const Array is_nan = context.call("isnan", {array}).array();
      array = context.call("where", {is_nan, std::nan(""), array}).array();
    }
    const Array packed = random_of(array.type(), array.shape());
    context.call("cast", {array}, {.outputs = {packed}});
    const auto* first = static_cast<const char*>(packed.data());
    return {first, first + packed.size() * size_of(packed.type())};
  }

  /// Complex numbers may differ in their last bits: where GCC 12 vectorises their products, it
  /// fuses multiplications with additions in spite of -ffp-contract=off.
  int count_far_apart(const Array& left, const Array& right) {
    const auto a = cast(left, c128).to_vector<std::complex<double>>();
    const auto b = cast(right, c128).to_vector<std::complex<double>>();
    int count = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const double size = std::abs(b[i]);
      const bool is_near = std::isfinite(size) ? std::abs(a[i] - b[i]) <= 1e-6 * size
                                               : !std::isfinite(std::abs(a[i]));
      count += is_near ? 0 : 1;
    }
    return count;
  }

  Result on_host(const Program& program, const std::vector<Array>& inputs) {
    return context.call("evaluate", std::vector<Value>(inputs.begin(), inputs.end()),
                        {.attribute = program});
  }

  void expect_same_outputs(const Program& program, const std::vector<Array>& inputs,
                           const std::vector<Array>& outputs) {
    const detail::Bytecode code =
        detail::bind(program, outputs[0].shape(), pointers_to(inputs), pointers_to(outputs));
    detail::evaluate_in_tiles(Host(), code, nullptr, nullptr);
    Host().fence();
    const Result expected = on_host(program, inputs);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (types::complex.has(outputs[k].type())) {
        EXPECT_EQ(count_far_apart(outputs[k], expected.array(k)), 0) << "output " << k;
      } else {
        EXPECT_EQ(bytes(outputs[k]), bytes(expected.array(k))) << "output " << k;
      }
    }
  }

  /// Returns the number of elements that passed the filter, or -1 if there is none.
  std::int64_t expect_same_reduction(const Program& program, const std::vector<Array>& inputs) {
    const detail::Bytecode code = detail::bind(program, inputs[0].shape(), pointers_to(inputs), {});
    const Array result = random_of(program.output_types()[0], {});
    std::int64_t passed = -1;
    const detail::Reducer reducer(*program.reduction(), program.impl_results()[0].type, result,
                                  code.size, program.impl_condition() ? &passed : nullptr);
    std::vector<detail::PartialResult> partials(
        static_cast<std::size_t>(detail::partial_count(exec, code)));
    detail::evaluate_in_tiles(Host(), code, &reducer, partials.data());
    Host().fence();
    EXPECT_EQ(bytes(result), bytes(on_host(program, inputs).array()));
    return passed;
  }

  /// Arrays of that shape that are contiguous, misaligned, strided, reversed and transposed.
  std::vector<Array> layouts(ElementType type, std::int64_t rows, std::int64_t columns) {
    return {random_of(type, {rows, columns}),
            random_of(type, {rows, columns + 1}).slice(1, 1, columns + 1),
            random_of(type, {rows, 2 * columns}).slice(1, 0, 2 * columns, 2),
            random_of(type, {rows, columns}).slice(1, columns - 1, -1, -1),
            random_of(type, {columns, rows}).transposed()};
  }
};

TEST_F(Tiles, ApplyEachOpcodeAndCastToEachType) {
  const Shape shape{531};  // This gives full tiles and a tail for each width of word.
  for (const ElementType type : types::any.list()) {
    const std::vector inputs{random_of(type, shape), random_of(type, shape),
                             random_of(type, shape)};
    const auto check = [&](std::size_t count, const auto& build) {
      Program program;
      std::vector<Program::Argument> terms;
      while (terms.size() < count) terms.emplace_back(program.input(type));
      program.output(build(program, terms));
      expect_same_outputs(program, {inputs.begin(), inputs.begin() + static_cast<int>(count)},
                          {random_of(program.output_types()[0], shape)});
    };
    for (int value = 0; value < opcode_count; ++value) {
      const auto opcode = static_cast<Opcode>(value);
      const std::vector types(static_cast<std::size_t>(arity(opcode)), type);
      if (!accepts(opcode, types)) continue;
      SCOPED_TRACE(testing::Message() << name(opcode) << " of " << name(type));
      check(types.size(),
            [&](Program& program, const auto& terms) { return program.apply(opcode, terms); });
    }
    for (const ElementType to : types::any.list()) {
      SCOPED_TRACE(testing::Message() << name(type) << " to " << name(to));
      check(1, [&](Program& program, const auto& terms) {
        return program.cast(std::get<Term>(terms[0]), to);
      });
    }
  }
}

TEST_F(Tiles, TakeAnyStridesAndTails) {
  for (const ElementType type : {i16, f32, f64, c64, c128}) {
    Program program;
    const Term x = program.input(type);
    program.output(program.apply(Opcode::subtract, {x, program.input(i8)}));
    for (const auto& [rows, columns] :
         {std::pair(1, 1), {1, 1024}, {1, 1027}, {5, 131}, {150, 4}}) {
      const std::vector<Array> outputs = layouts(type, rows, columns);
      for (const Array& input : layouts(type, rows, columns)) {
        const Array other =
            random_of(i8, {engine() % 2 == 0 ? rows : 1, engine() % 2 == 0 ? columns : 1});
        SCOPED_TRACE(to_string(input) + " with strides " + to_string(input.strides()));
        expect_same_outputs(program, {input, other}, {outputs[0]});
        expect_same_outputs(program, {input, other}, {outputs[1 + engine() % 4]});
      }
    }
  }
}

// Most of these steps are fast steps, whose operands are inputs, constants and earlier results.
TEST_F(Tiles, RunLongProgramsThatSpillResults) {
  using enum Opcode;
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const ElementType type = std::array{f32, f64, c128}[round % 3];
    const std::vector inputs{random_of(type, {1100}), random_of(type, {1100}),
                             random_of(i8, {1100})};
    Program program;
    std::vector terms{program.input(type), program.input(type), program.input(i8)};
    const auto any = [&] {
      return engine() % 2 == 0 ? terms.back() : terms[engine() % terms.size()];
    };
    // One factor is an input, so that nothing overflows.
    for (int step = 0; step < 12; ++step) {
      const Opcode opcode =
          std::array{add, subtract, subtract, multiply, maximum, where}[engine() % 6];
      std::vector<Program::Argument> operands{any(), any()};
      if (opcode == multiply) operands[0] = terms[engine() % 3];
      if (engine() % 4 == 0) operands[engine() % 2] = program.constant(0.25, type);
      if (opcode == where) operands.insert(operands.begin(), program.apply(less, {any(), any()}));
      terms.push_back(program.apply(opcode, operands));
    }
    std::vector<Array> outputs;
    for (const Term term : {terms.back(), any(), any()}) {
      program.output(term);
      outputs.push_back(random_of(term.type, {1100}));
    }
    expect_same_outputs(program, inputs, outputs);
  }
}

TEST_F(Tiles, ReduceWithAndWithoutAFilter) {
  using enum Reduction;
  for (const ElementType type : types::any.list()) {
    for (const Array& values : layouts(type, 3, 347)) {
      const Array keys = random<std::int8_t>(values.shape());
      const auto passing =
          std::ranges::count_if(keys.to_vector<std::int8_t>(), [](int key) { return key < 40; });
      for (const Reduction reduction : {sum, min, max, mean}) {
        for (const bool filters : {false, true}) {
          SCOPED_TRACE(testing::Message() << name(reduction) << " of " << name(type));
          Program program;
          const Term x = program.input(type);
          const Term key = program.input(i8);
          if (filters) program.filter(program.apply(Opcode::less, {key, 40}));
          program.reduce(reduction, x);
          EXPECT_EQ(expect_same_reduction(program, {values, keys}), filters ? passing : -1);
        }
      }
    }
  }
}

TEST_F(Tiles, SumNoElementsToZero) {
  Program program;
  program.reduce(Reduction::sum, program.input(f32));
  expect_same_reduction(program, {random_of(f32, {0})});
}

}  // namespace
}  // namespace facet::test
