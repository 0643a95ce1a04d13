#pragma once

#include <facet/array/array.hpp>
#include <facet/ops/opcode.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>

#include "elements.hpp"
#include "numbers.hpp"

// The reduction that ends a program. Each worker keeps a partial result in the widest type of the
// elements' kind, and those are joined and rounded once.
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
  if constexpr (Op == Opcode::add) {
    return on_numbers<Op>(a, b);
  } else {
    return extreme<Op>(a, b);
  }
}

template <Opcode Op, class T>
KOKKOS_FORCEINLINE_FUNCTION T neutral() {
  using namespace Kokkos::Experimental;
  if constexpr (Op == Opcode::add) {
    return {};
  } else if constexpr (IsComplex<T>) {
    return {neutral<Op, decltype(T::re)>(), neutral<Op, decltype(T::re)>()};
  } else if constexpr (std::integral<T>) {
    return Op == Opcode::minimum ? finite_max_v<T> : finite_min_v<T>;
  } else {
    return Op == Opcode::minimum ? infinity_v<T> : -infinity_v<T>;
  }
}

/// The cases of a `Fold`: each way to join, for each type. Programs convert bool and f16 before.
inline constexpr int fold_cases = 3 * ElementTypes::size;

template <int Case>
struct FoldCase {
  static constexpr auto type = static_cast<ElementType>(Case / 3);
  static constexpr bool occurs = type != ElementType::boolean && type != ElementType::f16;
  static constexpr Opcode opcode = Case % 3 == 0   ? Opcode::add
                                   : Case % 3 == 1 ? Opcode::minimum
                                                   : Opcode::maximum;
  using Element = Stored<type>;
  using Partial = Widest<Element>;

  /// Only the cases of the widest types join partial results.
  static constexpr bool is_widest = std::same_as<Element, Partial>;
};

/// A worker's part in a `Fold`.
struct Subtotal {
  Bits128 value;
  std::int64_t kept;  ///< The elements that passed the filter, if there is one.
};

struct Fold {
  /// `folded` is the type of the program's result, and `output` has a type of its own. A program
  /// with a filter has a place for the number of elements that pass, and any other its `size`.
  Fold(Reduction reduction, ElementType folded, const Array& output, std::int64_t size,
       std::int64_t* passed)
      : elements(case_of(reduction, folded)),
        partials(case_of(reduction, widest_of(folded))),
        is_mean(reduction == Reduction::mean),
        count(size),
        kept(passed),
        result_type(output.type()),
        result_bytes(bytes_of(output.type())),
        result(static_cast<char*>(output.data())) {
    dispatch<0, fold_cases>(partials, Start{start.value});
  }

  KOKKOS_FUNCTION void join(Subtotal& into, const Subtotal& other) const {
    dispatch<0, fold_cases>(partials, Join{into.value, other.value});
    into.kept += other.kept;
  }

  /// Stores the result.
  KOKKOS_FUNCTION void finish(Subtotal total) const {
    if (kept != nullptr) *kept = total.kept;
    const auto divisor = static_cast<double>(!is_mean ? 1 : kept != nullptr ? total.kept : count);
    dispatch<0, fold_cases>(partials, Finish{total.value, divisor, result_type});
    memcpy(result, &total.value, static_cast<std::size_t>(result_bytes));
  }

  int elements;  ///< The case for the program's result.
  int partials;  ///< The case for partial results.
  Subtotal start{};
  bool is_mean;
  std::int64_t count;
  std::int64_t* kept;
  ElementType result_type;
  int result_bytes;
  char* result;

 private:
  static int case_of(Reduction reduction, ElementType type) {
    return 3 * static_cast<int>(type) + static_cast<int>(reduction) % 3;
  }

  static ElementType widest_of(ElementType type) {
    using enum ElementType;
    if (types::integers.has(type)) return unsigned_types.has(type) ? u64 : i64;
    return promote(type, f64);
  }

  struct Start {
    Bits128& start;

    template <int Case, class Is = FoldCase<Case>>
    KOKKOS_FUNCTION void call() const {
      if constexpr (Is::is_widest) {
        start = to_word<Bits128>(neutral<Is::opcode, typename Is::Partial>());
      }
    }
  };

  struct Join {
    Bits128& into;
    const Bits128& other;

    template <int Case, class Is = FoldCase<Case>, class T = typename Is::Partial>
    KOKKOS_FUNCTION void call() const {
      if constexpr (Is::is_widest) {
        into = to_word<Bits128>(joined<Is::opcode>(from_word<T>(into), from_word<T>(other)));
      }
    }
  };

  struct Finish {
    Bits128& total;
    double divisor;
    ElementType type;

    template <int Case, class Is = FoldCase<Case>, class T = typename Is::Partial>
    KOKKOS_FUNCTION void call() const {
      if constexpr (Is::is_widest) {
        T value = from_word<T>(total);
        if constexpr (IsComplex<T>) value = {value.re / divisor, value.im / divisor};
        if constexpr (std::floating_point<T>) value /= divisor;
        total = bits_as(type, value);
      }
    }
  };
};

}  // namespace facet::detail
