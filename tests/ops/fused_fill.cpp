#include <facet/ops.hpp>

#include "expression/fill/program_source.hpp"
#include "histogram/reference.hpp"

// The GPU's fill from a program, on a host space.

namespace facet::test {
namespace {

/// Fills from `x + x` and `y`, with the weights `y * y` or none, where `y` is above 0.2.
template <class T, class Sum>
void check_fused_fill(Strategy strategy) {
  const Kokkos::DefaultHostExecutionSpace host;
  constexpr std::int64_t size = 5003;
  const Doubles wide = mixed_samples(size, 1);
  std::vector<float> x(wide.begin(), wide.end());
  std::vector<T> y(size);
  for (std::int64_t i = 0; i < size; ++i) y[i] = static_cast<T>(i % 11) / 8;

  Program program;
  const Term first = program.input(ElementType::f32);
  const Term second = program.input(element_type_of<T>);
  program.filter(program.apply(Opcode::greater, {second, 0.2}));
  program.output(program.apply(Opcode::add, {first, first}));
  program.output(second);
  if (std::floating_point<Sum>) program.output(program.apply(Opcode::multiply, {second, second}));
  const std::vector inputs{Array::wrap(host, x.data(), ElementType::f32, {size}, {1}),
                           Array::wrap(host, y.data(), element_type_of<T>, {size}, {1})};
  const detail::Bytecode code = detail::bind(program, {size}, detail::pointers_to(inputs), {});
  std::vector<std::optional<detail::SampleType>> types;
  for (const ElementType type : program.output_types())
    types.emplace_back(detail::sample_type(type));

  const std::vector axes{Axis::log(9, 0.1, 2), Axis::uniform(5, 0, 1, {Outside::flow})};
  const HistogramOn<Kokkos::DefaultHostExecutionSpace, Sum, 2> histogram(host, "fused", axes,
                                                                         {.strategy = strategy});
  ASSERT_TRUE(fill_from_program(host, plan_fill(gpu_on_host(), histogram.impl_state(), types, size),
                                code, types));
  host.fence();

  std::vector<std::vector<Wide>> passed(2);
  for (std::int64_t i = 0; i < size; ++i) {
    if (!(y[i] > 0.2)) continue;
    passed[0].push_back(x[i] + x[i]);
    passed[1].push_back(y[i]);
  }
  const Reference expected(axes, passed);
  EXPECT_EQ(read(histogram.values_with_flow()), expected.sums<Sum>([&](std::size_t i) {
    return static_cast<Sum>(std::floating_point<Sum> ? passed[1][i] * passed[1][i] : 1);
  }));
  EXPECT_EQ(histogram.tallies(host), expected.tallies);
}

TEST(FusedFill, AProgramTakesTheWayOfAGpu) {
  for (const Strategy strategy : {Strategy::team_copies, Strategy::team_cache, Strategy::atomic}) {
    SCOPED_TRACE(static_cast<int>(strategy));
    check_fused_fill<float, std::int64_t>(strategy);
    check_fused_fill<float, double>(strategy);
    check_fused_fill<double, std::int64_t>(strategy);
    check_fused_fill<double, double>(strategy);
  }
}

}  // namespace
}  // namespace facet::test
