#pragma once

#include <facet/ops/types.hpp>

#include <Kokkos_Core.hpp>
#include <array>
#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>

// The types that the evaluator computes in, and the conversions between them.
namespace facet::detail {

inline constexpr TypeSet unsigned_types = types::integers - types::signed_integers;
inline constexpr TypeSet real_types{ElementType::f32, ElementType::f64};

constexpr int bytes_of(ElementType type) {
  return []<class... Types>(TypeList<Types...>) {
    return std::array<int, ElementTypes::size>{sizeof(Types)...};
  }(ElementTypes{})[static_cast<std::size_t>(type)];
}

constexpr ElementType unsigned_of(int bytes) {
  using enum ElementType;
  return bytes == 1 ? u8 : bytes == 2 ? u16 : bytes == 4 ? u32 : u64;
}

/// The type of a complex number's real part. Any other type is its own component.
constexpr ElementType component_type(ElementType type) {
  using enum ElementType;
  return type == c64 ? f32 : type == c128 ? f64 : type;
}

/// Unlike `Kokkos::complex`, it is aligned like a `T`, as the complex arrays of other libraries
/// are.
template <class T>
struct Complex {
  T re, im;
};

template <class T>
concept IsComplex = std::same_as<T, Complex<float>> || std::same_as<T, Complex<double>>;

template <class T>
struct StoredAs : std::type_identity<T> {};
template <>
struct StoredAs<bool> : std::type_identity<std::uint8_t> {};
template <class T>
struct StoredAs<Kokkos::complex<T>> : std::type_identity<Complex<T>> {};

template <class... Types>
std::tuple<typename StoredAs<Types>::type...> stored_types(TypeList<Types...> list);

/// The C++ type in which the evaluator holds an element.
template <ElementType Type>
using Stored =
    std::tuple_element_t<static_cast<std::size_t>(Type), decltype(stored_types(ElementTypes{}))>;

/// Calls `body.call<index>()`. It finds `index` in [First, Last) by binary search.
template <int First, int Last, class Body>
KOKKOS_FORCEINLINE_FUNCTION void dispatch(int index, const Body& body) {
  if constexpr (Last - First == 1) {
    body.template call<First>();
  } else if (index < (First + Last) / 2) {
    dispatch<First, (First + Last) / 2>(index, body);
  } else {
    dispatch<(First + Last) / 2, Last>(index, body);
  }
}

template <std::size_t Bytes>
using BitsOf = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t,
                       std::conditional_t<Bytes == 4, std::uint32_t,
                                          std::conditional_t<Bytes == 8, std::uint64_t, Bits128>>>>;

/// The bits of a value in the low end of a `Word`, which is an unsigned integer or `Bits128`.
template <class Word, class T>
KOKKOS_FORCEINLINE_FUNCTION Word to_word(T value) {
  const auto bits = Kokkos::bit_cast<BitsOf<sizeof(T)>>(value);
  if constexpr (sizeof(T) < 16 && sizeof(Word) == 16) {
    return {bits, 0};
  } else {
    return bits;
  }
}

template <class T, class Word>
KOKKOS_FORCEINLINE_FUNCTION T from_word(Word word) {
  if constexpr (sizeof(T) < 16 && sizeof(Word) == 16) {
    return from_word<T>(word.low);
  } else {
    return Kokkos::bit_cast<T>(static_cast<BitsOf<sizeof(T)>>(word));
  }
}

/// Rounds as `Float16`'s constructor does, in a form that vectorises.
KOKKOS_FORCEINLINE_FUNCTION Float16 to_float16(float value) {
  const auto bits = Kokkos::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7fffffffU;
  // Adding 0.5 rounds to a multiple of 2^-24, and leaves that multiple in the last bits.
  const auto subnormal = Kokkos::bit_cast<std::uint32_t>(Kokkos::fabs(value) + 0.5F) & 0x7ffU;
  const std::uint32_t normal =
      (magnitude - (112U << 23U) + 0xfffU + (magnitude >> 13U & 1U)) >> 13U;
  const std::uint32_t beyond = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
  const std::uint32_t result = magnitude < 113U << 23U   ? subnormal
                               : magnitude < 143U << 23U ? normal
                                                         : beyond;
  Float16 half;
  half.bits = static_cast<std::uint16_t>(result | (bits >> 16U & 0x8000U));
  return half;
}

/// Truncates. A value beyond the range of `To` gives the nearest end of it, and NaN gives 0.
template <std::integral To, std::floating_point From>
KOKKOS_FORCEINLINE_FUNCTION To saturated(From value) {
  constexpr To least = Kokkos::Experimental::finite_min_v<To>;
  constexpr To greatest = Kokkos::Experimental::finite_max_v<To>;
  constexpr From above = From{2} * static_cast<From>((greatest >> 1U) + 1);
  const bool within = value >= static_cast<From>(least) && value < above;
  const auto truncated = static_cast<To>(within ? value : From{0});
  return value >= above ? greatest : value < static_cast<From>(least) ? least : truncated;
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To convert(From value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (IsComplex<To> && IsComplex<From>) {
    return {convert<decltype(To::re)>(value.re), convert<decltype(To::re)>(value.im)};
  } else if constexpr (IsComplex<To>) {
    return {convert<decltype(To::re)>(value), 0};
  } else if constexpr (IsComplex<From>) {
    return convert<To>(value.re);
  } else if constexpr (std::same_as<From, Float16>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::same_as<To, Float16> && std::same_as<From, float>) {
    return to_float16(value);
  } else if constexpr (std::same_as<To, Float16>) {
    return Float16(static_cast<double>(value));
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return saturated<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace facet::detail
