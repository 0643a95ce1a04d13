#pragma once

#include <facet/core/element_type.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace facet {

namespace detail {

template <class... Types>
constexpr std::uint32_t bits_of_kind(ElementKind kind, TypeList<Types...> /*list*/) {
  return ((kind_of<Types> == kind ? 1U << static_cast<unsigned>(element_type_of<Types>) : 0U) |
          ...);
}

}  // namespace detail

/// A set of element types. A single type converts to it, and so does a braced list.
class TypeSet {
 public:
  constexpr TypeSet() = default;
  constexpr TypeSet(ElementType type) : bits_(1U << static_cast<unsigned>(type)) {}
  constexpr TypeSet(std::initializer_list<ElementType> types) {
    for (const ElementType type : types) bits_ |= TypeSet(type).bits_;
  }

  /// The members of a list such as `ElementTypes`.
  template <Element... Types>
  constexpr explicit TypeSet(TypeList<Types...> /*list*/) : TypeSet{element_type_of<Types>...} {}

  /// All types of one kind.
  constexpr explicit TypeSet(ElementKind kind)
      : bits_(detail::bits_of_kind(kind, ElementTypes{})) {}

  [[nodiscard]] constexpr bool has(ElementType type) const {
    return (bits_ & TypeSet(type).bits_) != 0;
  }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

  /// The members, in the order of `ElementType`.
  [[nodiscard]] std::vector<ElementType> list() const;

  constexpr bool operator==(const TypeSet&) const = default;

  friend constexpr TypeSet operator|(TypeSet left, TypeSet right) {
    left.bits_ |= right.bits_;
    return left;
  }

  /// The members of `left` that are not in `right`.
  friend constexpr TypeSet operator-(TypeSet left, TypeSet right) {
    left.bits_ &= ~right.bits_;
    return left;
  }

 private:
  std::uint32_t bits_ = 0;
};

/// Gives a text such as "f32|f64", or "any".
std::string to_string(TypeSet types);

namespace types {
inline constexpr TypeSet any{ElementTypes{}};
inline constexpr TypeSet signed_integers{ElementKind::signed_integer};
inline constexpr TypeSet integers = signed_integers | TypeSet(ElementKind::unsigned_integer);
inline constexpr TypeSet floats{ElementKind::real};
inline constexpr TypeSet complex{ElementKind::complex};
}  // namespace types

/// The type that holds both, as `numpy.promote_types`.
ElementType promote(ElementType left, ElementType right);

namespace detail {

/// The bits of one element of any type, in the low end.
struct Bits128 {
  std::uint64_t low, high;

  bool operator==(const Bits128&) const = default;
};

}  // namespace detail

/// A number that is no array. Like a Python number in NumPy 2, it has a kind but no width, and so
/// does not widen an array: f32 times 2.0 is f32.
class Literal {
 public:
  template <Element T>
  Literal(const T& value) {
    if constexpr (std::integral<T>) {
      bits_.low = static_cast<std::uint64_t>(value);
      const bool huge = std::is_unsigned_v<T> && bits_.low >> 63U != 0;
      type_ = std::same_as<T, bool> ? ElementType::boolean
              : huge                ? ElementType::u64
                                    : ElementType::i64;
    } else if constexpr (detail::is_complex<T>) {
      bits_ = {bits_of(value.real()), bits_of(value.imag())};
      type_ = ElementType::c128;
    } else {
      bits_.low = bits_of(static_cast<double>(value));
    }
  }

  /// Its type when it stands alone: bool, i64 (u64 if it is too large), f64 or c128.
  [[nodiscard]] ElementType type() const { return type_; }

  /// The type of its sum with an array of that type.
  [[nodiscard]] ElementType type_beside(ElementType array) const;

  /// Whether the type can hold this value. A floating-point type may round it.
  [[nodiscard]] bool fits(ElementType type) const;

  /// Its bits as an element of that type. Throws `ValueError` unless it `fits`.
  [[nodiscard]] detail::Bits128 impl_bits(ElementType type) const;

 private:
  static std::uint64_t bits_of(double value) { return Kokkos::bit_cast<std::uint64_t>(value); }

  detail::Bits128 bits_{};
  ElementType type_ = ElementType::f64;
};

}  // namespace facet
