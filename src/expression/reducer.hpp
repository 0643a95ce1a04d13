#pragma once

#include <facet/array/array.hpp>
#include <facet/ops/opcode.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "numbers.hpp"
#include "opcodes.hpp"

// The reduction that ends a program. Each worker has a partial result in the widest type of the
// elements' kind. The partial results are joined, and the total is rounded once.
namespace facet::detail {

template <class T>
using Widest = std::conditional_t<
    IsComplex<T>, Complex<double>,
    std::conditional_t<std::integral<T>,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                       double>>;

/// `Op` is `add`, `minimum` or `maximum`.
template <Opcode Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T joined(T a, T b) {
  return convert<T>(opcodes::Row<Op>::apply(a, b, b));
}

template <Opcode Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T identity() {
  using namespace Kokkos::Experimental;
  if constexpr (Op == Opcode::add) {
    return {};
  } else if constexpr (IsComplex<T>) {
    return {identity<Op, decltype(T::re)>(), identity<Op, decltype(T::re)>()};
  } else if constexpr (std::integral<T>) {
    return Op == Opcode::minimum ? finite_max_v<T> : finite_min_v<T>;
  } else {
    return Op == Opcode::minimum ? infinity_v<T> : -infinity_v<T>;
  }
}

/// The same for a type that is known at run time. It stands in for elements that fail a filter.
Literal identity_for(Reduction reduction, ElementType type);

/// There is a case for each way to join and each type. A program converts bool and f16 beforehand.
inline constexpr int reduction_cases = 3 * ElementTypes::size;

template <int Case>
struct ReductionCase {
  static constexpr auto type = static_cast<ElementType>(Case / 3);
  static constexpr bool occurs = type != ElementType::boolean && type != ElementType::f16;
  static constexpr Opcode opcode = Case % 3 == 0   ? Opcode::add
                                   : Case % 3 == 1 ? Opcode::minimum
                                                   : Opcode::maximum;
  using Element = Stored<type>;
  using Partial = Widest<Element>;
};

struct PartialResult {
  Bits128 value;
  std::int64_t passed;  ///< The number of elements that passed the filter, if there is one.
};

/// A reduction whose types are known at run time.
struct Reducer {
  /// Reduces `size` elements of that `type` into `output`. With a filter, the number of elements
  /// that pass is stored in `passed_output`; without one, that is null.
  Reducer(Reduction reduction, ElementType type, const Array& output, std::int64_t size,
          std::int64_t* passed_output)
      : element_case(case_of(reduction, type)),
        partial_case(case_of(reduction, widest_of(type))),
        start{identity_for(reduction, widest_of(type)).impl_bits(widest_of(type)), 0},
        is_mean(reduction == Reduction::mean),
        count(size),
        passed(passed_output),
        result_type(output.type()),
        is_inexact(!types::integers.has(type)),
        result_bytes(bytes_of(output.type())),
        result(static_cast<char*>(output.data())) {}

  KOKKOS_FUNCTION void join(PartialResult& into, const PartialResult& other) const {
    dispatch<0, reduction_cases>(partial_case, Join{into.value, other.value});
    into.passed += other.passed;
  }

  /// Stores the result. Its low bytes are the real part of a complex number, or a narrowed integer.
  KOKKOS_FUNCTION void finish(PartialResult total) const {
    if (passed != nullptr) *passed = total.passed;
    if (is_inexact) {
      const auto divisor = static_cast<double>(!is_mean            ? 1
                                               : passed != nullptr ? total.passed
                                                                   : count);
      const auto sum = from_word<Complex<double>>(total.value);
      const Complex<double> z{sum.re / divisor, sum.im / divisor};
      total.value = result_type == ElementType::f16 ? to_word<Bits128>(convert<Float16>(z))
                    : result_type == ElementType::f32 || result_type == ElementType::c64
                        ? to_word<Bits128>(convert<Complex<float>>(z))
                        : to_word<Bits128>(z);
    }
    memcpy(result, &total.value, static_cast<std::size_t>(result_bytes));
  }

  int element_case, partial_case;
  PartialResult start;
  bool is_mean;
  std::int64_t count;
  std::int64_t* passed;
  ElementType result_type;
  bool is_inexact;
  int result_bytes;
  char* result;

 private:
  static int case_of(Reduction reduction, ElementType type) {
    const int join = reduction == Reduction::min ? 1 : reduction == Reduction::max ? 2 : 0;
    return 3 * static_cast<int>(type) + join;
  }

  static ElementType widest_of(ElementType type) {
    using enum ElementType;
    if (types::integers.has(type)) return unsigned_types.has(type) ? u64 : i64;
    return promote(type, f64);
  }

  struct Join {
    Bits128& into;
    const Bits128& other;

    template <int Case, class R = ReductionCase<Case>, class T = typename R::Partial>
    KOKKOS_FUNCTION void call() const {
      if constexpr (std::same_as<typename R::Element, T>) {
        into = to_word<Bits128>(joined<R::opcode>(from_word<T>(into), from_word<T>(other)));
      }
    }
  };
};

}  // namespace facet::detail
