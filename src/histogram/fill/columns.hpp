#pragma once

#include <facet/core/limits.hpp>
#include <facet/histogram/detail/lookup.hpp>
#include <facet/histogram/detail/sample.hpp>
#include <facet/histogram/detail/sums.hpp>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

// Reading columns whose type is known at run time, on any back end.

namespace facet::detail {

struct BrainFloat16 {
  std::uint16_t bits;

  KOKKOS_FUNCTION operator float() const {
    return Kokkos::bit_cast<float>(std::uint32_t{bits} << 16U);
  }
};

/// Where some samples lie in memory: an array for each axis, and one for each channel of the
/// weights. Every source on the host gives its samples in this form, as columns do on a GPU.
struct Samples {
  RawColumn keys[limits::rank]{};
  RawColumn weights[most_weight_channels]{};
  const std::uint8_t* mask = nullptr;  ///< If given, samples where it is 0 are not even tallied.
  bool are_keys = false;               ///< The source has already turned each sample into its key.
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool holds(const RawColumn& column) {
  return static_cast<int>(column.type) == static_cast<int>(element_type_of<T>);
}

KOKKOS_FORCEINLINE_FUNCTION bool is_complex_column(const RawColumn& column) {
  return holds<Kokkos::complex<float>>(column) || holds<Kokkos::complex<double>>(column);
}

std::size_t element_size(const RawColumn& column);
bool is_integer_column(const RawColumn& column);

/// Whether a column has an element among `size` bytes from `begin`, or surrounds them.
bool overlaps(const RawColumn& column, const void* begin, std::size_t size);

FACET_CALLS_BACK
template <class T, class Body>
KOKKOS_FORCEINLINE_FUNCTION bool visit_if(bool matches, const RawColumn& column, const Body& body) {
  if constexpr (!is_complex<T>) {
    if (matches) body(static_cast<const T*>(column.data));
  }
  return matches;
}

template <class Body, class... Types>
KOKKOS_FORCEINLINE_FUNCTION bool visit_listed(TypeList<Types...> /*list*/, const RawColumn& column,
                                              const Body& body) {
  return (visit_if<Types>(holds<Types>(column), column, body) || ...);
}

/// Calls `body` with a typed pointer to a column that is not complex.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void visit_real(const RawColumn& column, const Body& body) {
  if (visit_listed(ElementTypes{}, column, body)) return;
  visit_if<BrainFloat16>(column.type == SampleType::bfloat16, column, body);
  KOKKOS_IF_ON_HOST((visit_if<long double>(column.type == SampleType::long_double, column, body);))
}

/// A sample as a type that has arithmetic.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto promote(T x) {
  if constexpr (std::is_arithmetic_v<T>) {
    return x;
  } else {
    return static_cast<float>(x);
  }
}

/// The key of a real sample on an axis that does not map its keys.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION double key_of(const Lookup& lookup, T x) {
  return lookup.key(to_exact(promote(x)), std::integral<T>);
}

/// Sample `i` of a column of any type.
KOKKOS_INLINE_FUNCTION Exact exact_at(const RawColumn& column, std::int64_t i) {
  const std::int64_t at = i * column.stride;
  const auto parts = [&](const auto* data) { return Exact{data[2 * at], data[2 * at + 1]}; };
  if (holds<Kokkos::complex<float>>(column)) return parts(static_cast<const float*>(column.data));
  if (holds<Kokkos::complex<double>>(column)) return parts(static_cast<const double*>(column.data));
  Exact x;
  visit_real(column, [&](const auto* data) { x = to_exact(promote(data[at])); });
  return x;
}

}  // namespace facet::detail
