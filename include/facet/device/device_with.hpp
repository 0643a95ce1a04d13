#pragma once

#include <facet/device/aspect.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/device/backend/traits.hpp>

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <variant>

namespace facet {
namespace detail {

/// Whether every device of `Exec` qualifies, whatever the hardware turns out to be.
template <class Exec>
constexpr bool always_qualifies(Aspects required, Aspects excluded) {
  constexpr Aspects certain = static_aspects<Exec>();
  return certain.has(required) && ((certain | probed_aspects<Exec>)&excluded).empty();
}

/// The position of the first space that qualifies, or the list's size.
template <class... Spaces>
constexpr int first_qualifying(TypeList<Spaces...> /*list*/, Aspects required, Aspects excluded) {
  int position = 0;
  for (const bool qualifies : {always_qualifies<Spaces>(required, excluded)...}) {
    if (qualifies) break;
    ++position;
  }
  return position;
}

template <Aspects Required, Aspects Excluded>
struct StaticSelection {
  static constexpr int position = first_qualifying(ExecutionSpaces{}, Required, Excluded);
  static constexpr bool shared = Required.has(Aspect::usm_shared_allocations);
  static constexpr bool pinned = Required.has(Aspect::usm_host_allocations);
  static_assert(position < ExecutionSpaces::size,
                "facet::DeviceWith: no enabled execution space is certain to have these aspects");

  using Exec = std::variant_alternative_t<position, Instance>;
  using Memory =
      std::conditional_t<shared, SharedSpace,
                         std::conditional_t<pinned, PinnedSpace, typename Exec::memory_space>>;
  using type = Kokkos::Device<Exec, Memory>;
};

}  // namespace detail

/// Whether `DeviceWith` has an answer for these aspects in this build.
template <Aspects Required, Aspects Excluded = Aspects{}>
inline constexpr bool has_device_with =
    detail::first_qualifying(ExecutionSpaces{}, Required, Excluded) < ExecutionSpaces::size;

/// The best enabled `Kokkos::Device` that is known at compile time to have the required aspects and
/// lack the excluded ones. Its memory is `SharedSpace` if `usm_shared_allocations` is required, or
/// else `SharedHostPinnedSpace` if `usm_host_allocations` is.
template <Aspects Required = Aspects{}, Aspects Excluded = Aspects{}>
using DeviceWith = typename detail::StaticSelection<Required, Excluded>::type;

}  // namespace facet
