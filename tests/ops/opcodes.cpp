#include "expression/opcodes.hpp"

#include <concepts>
#include <string>

#include "support.hpp"

namespace facet::test {
namespace {

namespace opcodes = detail::opcodes;
using opcodes::CompleteRow;

template <ElementType Compiled, opcodes::Fallback Fallback>
struct RowWithoutArithmetic {
  static constexpr opcodes::Info info{"gamma", 1, opcodes::reals | Compiled, Fallback};
};

template <ElementType Compiled, opcodes::Fallback Fallback>
struct RowForReals : RowWithoutArithmetic<Compiled, Fallback> {
  template <std::floating_point T>
  static T apply(T a, T /*b*/, T /*c*/) {
    return Kokkos::tgamma(a);
  }
};

static_assert(CompleteRow<opcodes::Row<Opcode::sin>>);
static_assert(CompleteRow<RowForReals<ElementType::f32, opcodes::to_float>>);

// These lack a row, all arithmetic, that for complex numbers, and a way to treat integers.
static_assert(!CompleteRow<opcodes::Row<Opcode::impl_count>>);
static_assert(!CompleteRow<RowWithoutArithmetic<ElementType::f32, opcodes::to_float>>);
static_assert(!CompleteRow<RowForReals<ElementType::c64, opcodes::to_float>>);
static_assert(!CompleteRow<RowForReals<ElementType::f32, opcodes::same_bits>>);

TEST(Opcodes, KeepTheirReleasedValues) {
  std::string names;
  for (int value = 0; value < 65; ++value)
    names += std::string(name(static_cast<Opcode>(value))) + " ";
  EXPECT_EQ(names,
            "add subtract multiply divide floor_divide remainder power negative positive absolute "
            "sign square minimum maximum equal not_equal less less_equal greater greater_equal "
            "logical_and logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor "
            "invert left_shift right_shift where isnan isinf isfinite real imag conjugate floor "
            "ceil trunc rint copysign sqrt cbrt hypot exp exp2 expm1 log log2 log10 log1p sin cos "
            "tan arcsin arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh ");
}

}  // namespace
}  // namespace facet::test
