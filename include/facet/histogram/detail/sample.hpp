#pragma once

#include <facet/core/element_type.hpp>
#include <facet/exec/backend/intrinsics.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Facet's exact bins need IEEE arithmetic; add -fno-fast-math for the files that include it"
#endif

namespace facet {

/// A type that can be a sample or a weight: any integer, floating-point or complex type.
template <class T>
concept Sample = Element<T> || std::same_as<std::remove_cv_t<T>, long double> ||
                 std::same_as<std::remove_cv_t<T>, Kokkos::Experimental::bhalf_t>;

template <class T>
concept RealSample = Sample<T> && !detail::is_complex<std::remove_cv_t<T>>;

namespace detail {

/// Any sample or edge, without rounding. For a real number, `major` is the largest double not above
/// it and `minor` is the remainder. For a complex number they are its real and imaginary parts.
struct Exact {
  double major = 0;
  double minor = 0;

  KOKKOS_FUNCTION friend bool operator==(const Exact& a, const Exact& b) {
    return a.major == b.major && a.minor == b.minor;
  }
  KOKKOS_FUNCTION friend bool operator<(const Exact& a, const Exact& b) {
    return a.major < b.major || (a.major == b.major && a.minor < b.minor);
  }
};

FACET_CALLS_BACK
template <Sample T>
KOKKOS_FORCEINLINE_FUNCTION Exact to_exact(T x) {
  if constexpr (is_complex<T>) {
    return {x.real(), x.imag()};
  } else if constexpr (std::integral<T> && sizeof(T) == 8) {
    // Keeping only the leading 53 bits rounds down, for negative numbers too.
    const auto bits = static_cast<std::uint64_t>(x);
    const std::uint64_t magnitude = std::is_signed_v<T> && bits >> 63U != 0 ? ~bits : bits;
    if (magnitude >> 53U == 0) return {static_cast<double>(x), 0};
    const int spare = 11 - Kokkos::Experimental::countl_zero_builtin(magnitude);
    const std::uint64_t rest = bits & ((std::uint64_t{1} << spare) - 1);
    return {static_cast<double>(static_cast<T>(bits - rest)), static_cast<double>(rest)};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {static_cast<double>(x), 0};
  } else {
    return {static_cast<float>(x), 0};
  }
}

/// GPUs have no `long double`, so this is host code.
Exact to_exact(long double x);

/// A sample's type at run time: the value of an `ElementType`, or one of these two.
enum class SampleType : std::uint8_t { bfloat16 = ElementTypes::size, long_double };

constexpr SampleType sample_type(ElementType type) { return static_cast<SampleType>(type); }

template <Sample T>
constexpr SampleType sample_type() {
  if constexpr (Element<T>) {
    return sample_type(element_type_of<T>);
  } else {
    return sizeof(T) == 2 ? SampleType::bfloat16 : SampleType::long_double;
  }
}

/// A strided run of samples or weights whose type is known at run time. Kernels take this in
/// place of a View, so they are compiled once, and not in each program for each type.
struct RawColumn {
  const void* data = nullptr;  ///< Null if every element equals `constant`.
  std::int64_t size = 0;
  std::int64_t stride = 1;  ///< Counted in elements.
  SampleType type{};
  std::int8_t constant = 0;
};

}  // namespace detail
}  // namespace facet
