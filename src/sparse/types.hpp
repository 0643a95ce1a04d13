#pragma once

#include <facet/core/arithmetic.hpp>
#include <facet/core/element_type.hpp>
#include <facet/core/message.hpp>
#include <facet/sparse/descriptor.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace facet::sparse::detail {

using facet::detail::divide_up;
using facet::detail::message;
using std::int64_t;

/// Holds every value of every value type.
using Wide = Kokkos::complex<double>;

using IndexTypes = TypeList<std::int8_t, std::int16_t, std::int32_t, std::int64_t>;

/// The type in which products with such values are computed.
template <class Value>
using ScalarOf = std::conditional_t<std::same_as<Value, Float16>, float, Value>;

inline bool is_complex(ElementType type) { return kind_of(type) == ElementKind::complex; }

inline bool is_value_type(ElementType type) {
  return kind_of(type) == ElementKind::real || is_complex(type);
}

/// The type of values that a conversion gives when none is asked for.
inline ElementType default_value_type(ElementType source) {
  return is_value_type(source) ? source : ElementType::f64;
}

/// Whether a signed integer type reaches `highest`.
inline bool holds(ElementType type, int64_t highest) {
  return highest >> (8 * size_of(type) - 1) <= 0;
}

inline ElementType index_type_for(int64_t highest) {
  return holds(ElementType::i32, highest) ? ElementType::i32 : ElementType::i64;
}

/// As `facet::visit`, for a type that is in `list`. The list is consecutive in `ElementTypes`.
template <class First, class... Rest, class Body>
decltype(auto) visit_in(TypeList<First, Rest...> list, ElementType type, const Body& body) {
  const int position = static_cast<int>(type) - static_cast<int>(element_type_of<First>);
  return facet::detail::visit_position(list, position, body);
}

}  // namespace facet::sparse::detail
