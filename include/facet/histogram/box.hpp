#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace facet {

/// The items of a fill: all indices from `begin` up to but not including `end`, in 1 to 4
/// dimensions. The last index varies fastest, as in a `LayoutRight` View.
template <int Dimensions>
  requires(Dimensions >= 1 && Dimensions <= 4)
struct Box {
  Kokkos::Array<std::int64_t, Dimensions> begin;
  Kokkos::Array<std::int64_t, Dimensions> end;
};

}  // namespace facet
