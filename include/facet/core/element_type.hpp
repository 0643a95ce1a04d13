#pragma once

#include <facet/core/float16.hpp>

#include <Kokkos_Core.hpp>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace facet {

template <class... Types>
struct TypeList {
  static constexpr int size = sizeof...(Types);
};

/// The one list of element types, from which all dispatch on a run-time type is generated.
using ElementTypes = TypeList<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                              std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, Float16,
                              float, double, Kokkos::complex<float>, Kokkos::complex<double>>;

/// A position in `ElementTypes`.
enum class ElementType : std::uint8_t {
  boolean,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f16,
  f32,
  f64,
  c64,
  c128
};

enum class ElementKind : std::uint8_t { boolean, signed_integer, unsigned_integer, real, complex };

namespace detail {

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<Kokkos::complex<T>> = true;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
inline constexpr ElementKind kind_of = std::same_as<T, bool>       ? ElementKind::boolean
                                       : std::signed_integral<T>   ? ElementKind::signed_integer
                                       : std::unsigned_integral<T> ? ElementKind::unsigned_integer
                                       : is_complex<T>             ? ElementKind::complex
                                                                   : ElementKind::real;

template <class T>
concept Number = std::is_arithmetic_v<T> || is_complex<T> || std::same_as<T, Float16> ||
                 std::same_as<T, Kokkos::Experimental::half_t>;

/// Where the list has a type that is stored like `T`, such as `long` for `long long`; or its size.
template <class T, class... Types>
consteval int position_in(TypeList<Types...> /*list*/) {
  int position = 0;
  (void)(((kind_of<T> == kind_of<Types> && sizeof(T) == sizeof(Types)) || (++position, false)) ||
         ...);
  return position;
}

/// Calls `body(std::type_identity<T>{})` for the type at `position` in the list.
template <class First, class... Rest, class Body>
decltype(auto) visit_position(TypeList<First, Rest...> /*list*/, int position, Body&& body) {
  if constexpr (sizeof...(Rest) > 0) {
    if (position > 0) return visit_position(TypeList<Rest...>{}, position - 1, body);
  }
  return body(std::type_identity<First>{});
}

}  // namespace detail

/// A type in `ElementTypes`, or one stored like it: `long long`, `char`, `std::complex`, `half_t`.
template <class T>
concept Element = detail::Number<std::remove_cv_t<T>> &&
                  (detail::position_in<std::remove_cv_t<T>>(ElementTypes{}) < ElementTypes::size);

template <Element T>
inline constexpr auto element_type_of =
    static_cast<ElementType>(detail::position_in<std::remove_cv_t<T>>(ElementTypes{}));

/// Calls `body(std::type_identity<T>{})` with the C++ type that `type` names.
// `Type` is deduced and checked first, so that a body meant for another `visit` is not tried.
template <std::same_as<ElementType> Type, std::invocable<std::type_identity<double>> Body>
decltype(auto) visit(Type type, Body&& body) {
  return detail::visit_position(ElementTypes{}, static_cast<int>(type), body);
}

/// The enumerator's name, such as "f32"; "bool" for `boolean`.
std::string_view name(ElementType type);

/// The bytes of one element.
std::size_t size_of(ElementType type);

ElementKind kind_of(ElementType type);

}  // namespace facet
