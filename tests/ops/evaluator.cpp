#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "support.hpp"

// Layouts and programs. test_numpy.py has the types and values of each operation.
namespace facet::test {
namespace {

using enum ElementType;

FACET_SUITE_ON_SPACES(Evaluator);

/// The elements of `array` stretched to `shape`, in row-major order.
template <class T>
std::vector<double> stretched(const Array& array, const Shape& shape) {
  const std::vector<T> values = array.to_vector<T>();
  std::vector<double> all;
  for (std::int64_t i = 0; i < element_count(shape); ++i) {
    std::int64_t index = 0;
    std::int64_t stride = 1;
    std::int64_t rest = i;
    for (int d = shape.rank() - 1, own = array.rank() - 1; own >= 0; rest /= shape[d--], --own) {
      index += rest % shape[d] % array.shape()[own] * stride;
      stride *= array.shape()[own];
    }
    all.push_back(values[static_cast<std::size_t>(index)]);
  }
  return all;
}

TEST_P(Evaluator, BroadcastsAnyLayouts) {
  // Transposed or not, and along each axis whole, shifted, with gaps or reversed.
  const auto laid_out = [&]<class T>(T /*type*/, const Shape& shape) {
    const bool transposed = engine() % 3 == 0;
    const std::int64_t gaps = engine() % 2;
    Shape room;
    for (int d = 0; d < shape.rank(); ++d) {
      room.push_back((1 + gaps) * shape[transposed ? shape.rank() - 1 - d : d] + gaps);
    }
    Array part = transposed ? random<T>(room).transposed() : random<T>(room);
    for (int d = 0; d < shape.rank() && gaps > 0; ++d) {
      const std::int64_t n = shape[d];
      const auto way = engine() % 3;
      part = way == 0   ? part.slice(d, 1, n + 1)
             : way == 1 ? part.slice(d, 0, 2 * n, 2)
                        : part.slice(d, n - 1, -1, -1);
    }
    return part;
  };
  const auto shrunk = [&](const Shape& shape) {
    Shape small;
    for (int d = engine() % 4 == 0 ? 1 : 0; d < shape.rank(); ++d) {
      small.push_back(engine() % 4 == 0 ? 1 : shape[d]);
    }
    return small;
  };
  const auto check = [&]<class T>(T type, const Shape& shape) {
    const Array a = laid_out(type, shape);
    const Array b = laid_out(std::int8_t{}, shrunk(shape));
    std::vector<double> expected = stretched<T>(a, shape);
    const std::vector<double> subtrahends = stretched<std::int8_t>(b, shape);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] -= subtrahends[i];

    const Array output = laid_out(type, shape);
    context.call("subtract", {a, b}, {.outputs = {output}});
    ASSERT_EQ(stretched<T>(output, shape), expected) << to_string(shape);
    ASSERT_EQ(stretched<T>(context.call("subtract", {a, b}).array(), shape), expected);
    const Array total = context.call("sum", {output}).array();
    ASSERT_EQ(context.call("cast", {total}, {.attribute = f64}).array().item<double>(),
              std::accumulate(expected.begin(), expected.end(), 0.0));
  };
  const std::vector<Shape> shapes{{},       {0},       {5},       {40'001},     {3, 0},
                                  {700, 3}, {3, 2500}, {67, 129}, {5, 4, 1, 7}, {2, 3, 2, 1, 2, 2}};
  for (const Shape& shape : shapes) {
    for (int round = 0; round < 4; ++round) {
      check(std::int16_t{}, shape);
      check(float{}, shape);
      check(double{}, shape);
    }
  }
}

TEST_P(Evaluator, TakesComplexNumbersAlignedLikeTheirParts) {
  const auto check = [&]<class T>(T /*type*/) {
    using Z = std::complex<T>;
    const Array parts = array<T>({0, 1, 2, 3, 4, 5, 6, 7, 8});
    const Array z = Array::wrap(exec, parts.slice(0, 1, 9).data(), element_type_of<Z>, {4}, {1});
    context.call("conjugate", {z}, {.outputs = {z}});
    EXPECT_EQ(context.call("sum", {z}).array().template item<Z>(), Z(16, -20));
  };
  check(float{});
  check(double{});
}

TEST_P(Evaluator, KeepsTheOrderOfItsInputs) {
  const Array columns = random<float>({4, 6}).transposed();
  EXPECT_EQ(context.call("add", {columns, 1}).array().strides(), (Shape{1, 6}));
}

TEST_P(Evaluator, ReadsBeforeItOverwrites) {
  const Array x = random<int>({50'000});
  std::vector<int> expected = x.to_vector<int>();
  context.call("add", {x, x}, {.outputs = {x}});
  context.call("subtract", {x.slice(0, x.size() - 1, -1, -1), x.at(0, 0)}, {.outputs = {x}});
  const int first = expected[0];
  std::ranges::reverse(expected);
  for (int& value : expected) value = 2 * (value - first);
  EXPECT_EQ(x.to_vector<int>(), expected);
}

TEST_P(Evaluator, GivesStatedValuesWhereAProcessorWouldTrap) {
  constexpr int least = std::numeric_limits<int>::min();
  const Array a = array({7, least, -7});
  const Array b = array({0, -1, 2});
  EXPECT_THAT(context.call("floor_divide", {a, b}).array().to_vector<int>(),
              ElementsAre(0, least, -4));
  EXPECT_THAT(context.call("remainder", {a, b}).array().to_vector<int>(), ElementsAre(0, 0, 1));
  EXPECT_THAT(context.call("power", {array({2, 1, -1, 0}), -3}).array().to_vector<int>(),
              ElementsAre(0, 1, -1, 0));
  EXPECT_THAT(context.call("cast", {array({-1.5, 255.9, 1e30, std::nan("")})}, {.attribute = u8})
                  .array()
                  .to_vector<std::uint8_t>(),
              ElementsAre(0, 255, 255, 0));
}

TEST_P(Evaluator, RefusesWhatDoesNotFitAndChangesNothing) {
  const Array x = array({1, 2, 3});
  const auto add = [&](const Value& other, const CallOptions& options = {}) {
    context.call("add", {x, other}, options);
  };
  EXPECT_THAT([&] { add(array({1, 2})); }, throws_with<ShapeError>("(3,) and (2,)"));
  EXPECT_THAT([&] { add(0.5, {.outputs = {x}}); }, throws_with<TypeError>("i32", "type f64"));
  EXPECT_THROW(add(random<int>({2, 3}), {.outputs = {x}}), ShapeError);
  EXPECT_THAT([&] { add(1LL << 31, {.outputs = {x}}); }, throws_with<ValueError>("2147483648"));
  EXPECT_THROW(add(1, {.outputs = {x, x}}), ValueError);
  EXPECT_THROW(add(1, {.outputs = {1}}), TypeError);
  EXPECT_THROW(add(1, {.outputs = {Array::wrap(exec, x.data(), i32, {3}, {0})}}), ValueError);
  EXPECT_THAT([&] { add(1, {.attribute = 5}); }, throws_with<TypeError>("no attribute", "int"));
  EXPECT_THROW(context.call("add", {x}), NoKernelError);
  EXPECT_THROW(context.call("cast", {x}), ValueError);
  EXPECT_THROW(context.call("max", {x.slice(0, 0, 0)}), ValueError);
  const Array tall = Array::wrap(exec, x.data(), i32, {1 << 24, 1}, {0, 0});
  EXPECT_THROW(context.call("add", {tall, tall.transposed()}), OutOfMemoryError);
  EXPECT_THAT(x.to_vector<int>(), ElementsAre(1, 2, 3));
}

TEST_P(Evaluator, RunsAProgramAsItsOperationsOneByOne) {
  const auto bytes = [](const Array& array) {
    const Mapping<const char> mapping(array.buffer());
    return std::vector(mapping.begin(), mapping.end());
  };
  for (int round = 0; round < 150; ++round) {
    Program program;
    std::vector<Value> inputs;
    std::vector<Term> terms;
    for (int i = 0; i < 3; ++i) {
      const auto type = static_cast<ElementType>(engine() % (round % 2 == 0 ? 11 : 14));
      inputs.emplace_back(context.call("cast", {random<int>({1500})}, {.attribute = type}).array());
      terms.push_back(program.input(type));
    }
    std::vector<Value> values = inputs;
    while (terms.size() < 12) {
      const auto opcode = static_cast<Opcode>(engine() % (static_cast<int>(Opcode::exp) + 1));
      std::vector<Program::Argument> arguments;
      std::vector<Value> operands;
      for (int k = 0; k < arity(opcode); ++k) {
        const std::size_t which = engine() % terms.size();
        const bool is_literal = k == 1 && engine() % 4 == 0;
        arguments.push_back(is_literal ? Program::Argument(3) : terms[which]);
        operands.push_back(is_literal ? Value(3) : values[which]);
      }
      try {
        values.emplace_back(context.call(name(opcode), operands).array());
        terms.push_back(program.apply(opcode, arguments));
      } catch (const NoKernelError&) {
        EXPECT_THROW(program.apply(opcode, arguments), TypeError);
      }
    }
    const std::vector<std::size_t> wanted{11, engine() % 12, 10, 11};
    for (const std::size_t i : wanted) program.output(terms[i]);
    const Result fused = context.call("evaluate", inputs, {.attribute = program});
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      ASSERT_EQ(fused.array(k).type(), values[wanted[k]].array().type());
      ASSERT_EQ(bytes(fused.array(k)), bytes(values[wanted[k]].array())) << "round " << round;
    }
  }
}

TEST_P(Evaluator, ContractsNoMultiplicationAndEndsInAReduction) {
  Program program;
  const Term x = program.input(f64);
  const Term square = program.apply(Opcode::multiply, {x, x});
  program.reduce(Reduction::max, program.apply(Opcode::subtract, {square, 1 + 0x1p-29}));
  const std::size_t before = context.statistics().pool_bytes;
  const Array values = Array::from_values(exec, std::vector(1'000'000, 1 + 0x1p-30));
  EXPECT_EQ(context.call("evaluate", {values}, {.attribute = program}).array().item<double>(), 0);
  EXPECT_LT(context.statistics().pool_bytes - before, 4'000'000U);

  EXPECT_THROW(program.output(x), ValueError);
  EXPECT_THROW(context.call("evaluate", {array({1})}, {.attribute = program}), TypeError);
  EXPECT_THROW(context.call("evaluate", {values, values}, {.attribute = program}), ValueError);
}

TEST_P(Evaluator, HasLimits) {
  // The sum of x + 1, x + 2 and so on, which are all made first.
  const auto sum_of = [&](int count) {
    Program program;
    const Term x = program.input(f64);
    std::vector<Term> terms;
    for (int i = 1; i <= count; ++i) terms.push_back(program.apply(Opcode::add, {x, i}));
    Term total = x;
    for (const Term term : terms) total = program.apply(Opcode::add, {total, term});
    program.output(total);
    return context.call("evaluate", {array({0.0})}, {.attribute = program}).array().item<double>();
  };
  EXPECT_EQ(sum_of(limits::program_slots - 1), 120);
  EXPECT_THAT([&] { sum_of(limits::program_slots); }, throws_with<LimitError>("at one time"));
  EXPECT_THAT([&] { sum_of(limits::program_constants + 1); }, throws_with<LimitError>("constants"));

  Program chain;
  Term term = chain.input(f32);
  for (int i = 0; i < limits::program_steps; ++i) term = chain.apply(Opcode::add, {term, 1});
  EXPECT_THROW(chain.apply(Opcode::add, {term, 1}), LimitError);
  EXPECT_THROW(Program().output(term), ValueError);
  for (int i = 1; i < limits::program_arrays; ++i) chain.output(term);
  EXPECT_THROW(chain.output(term), LimitError);
  EXPECT_EQ(context.call("evaluate", {array({1.0F})}, {.attribute = chain}).array(14).item<float>(),
            1 + limits::program_steps);
}

}  // namespace
}  // namespace facet::test
