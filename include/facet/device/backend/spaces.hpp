#pragma once

#include <facet/core/element_type.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <type_traits>
#include <variant>

namespace facet {

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space<T>::value;

template <class T>
concept MemorySpace = Kokkos::is_memory_space<T>::value;

/// Kernels on `Exec` can read and write `Memory`.
template <class Exec, class Memory>
concept Reaches = ExecutionSpace<Exec> && MemorySpace<Memory> &&
                  static_cast<bool>(Kokkos::SpaceAccessibility<Exec, Memory>::accessible);

namespace detail {

// Kokkos allows one GPU back end and one threaded host back end, with Serial beside them. So its
// two defaults and this space are all there are.
#ifdef KOKKOS_ENABLE_SERIAL
using LastSpace = Kokkos::Serial;
#else
using LastSpace = Kokkos::DefaultHostExecutionSpace;
#endif

template <class List, class... Candidates>
struct Distinct : std::type_identity<List> {};

template <class... Found, class Next, class... Rest>
struct Distinct<TypeList<Found...>, Next, Rest...>
    : Distinct<std::conditional_t<(std::same_as<Next, Found> || ...), TypeList<Found...>,
                                  TypeList<Found..., Next>>,
               Rest...> {};

template <class List>
struct VariantOf;

template <class... Types>
struct VariantOf<TypeList<Types...>> : std::type_identity<std::variant<Types...>> {};

/// Kernels on `Exec` are ordinary host code.
template <class Exec>
inline constexpr bool runs_on_host =
    std::same_as<Exec, Kokkos::DefaultHostExecutionSpace> || std::same_as<Exec, LastSpace>;

/// A dispatch on `Exec` has finished when it returns. Of the host spaces, only HPX may queue work.
template <class Exec>
inline constexpr bool is_synchronous = runs_on_host<Exec>;

#ifdef KOKKOS_ENABLE_HPX
template <>
inline constexpr bool is_synchronous<Kokkos::Experimental::HPX> = false;
#endif

}  // namespace detail

/// The enabled execution spaces, each once and best first: GPU, threaded host, Serial.
using ExecutionSpaces =
    detail::Distinct<TypeList<>, Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace,
                     detail::LastSpace>::type;

/// An instance of any enabled execution space, for code that is no template.
using Instance = detail::VariantOf<ExecutionSpaces>::type;

}  // namespace facet
