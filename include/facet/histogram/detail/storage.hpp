#pragma once

#include <facet/device/allocate.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/histogram/options.hpp>

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

// A plane holds one sum for each cell: that of one weight, or of its squares. The planes of a
// histogram are stacked along the first index of one View or Array. So each plane is a slice of
// that stack, and shares its ownership.

namespace facet::detail {

template <class T, int Rank>
struct Pointers : Pointers<T*, Rank - 1> {};

template <class T>
struct Pointers<T, 0> : std::type_identity<T> {};

/// A View of cells that is indexed in the order of the axes, or is flat for a `dynamic_rank`.
template <class T, int Rank, class Memory>
using Cells = Kokkos::View<typename Pointers<T, Rank == dynamic_rank ? 1 : Rank>::type,
                           Kokkos::LayoutRight, Memory>;

template <class Sum, int Rank, class Memory>
using Storage = std::conditional_t<std::same_as<Sum, Reproducible>, Cells<std::int64_t, 1, Memory>,
                                   Cells<Sum, Rank, Memory>>;

/// The extent of a plane along `dimension`, in a stack of `rank` dimensions. Rank 1 is flat.
std::size_t plane_extent(const State& state, int rank, int dimension, bool with_flow);

/// The indices along `dimension` of the stack that belong to a plane. Throws `ShapeError`
/// if the stack is flat and flow bins lie between those asked for.
std::pair<std::size_t, std::size_t> plane_range(const State& state, int rank, int dimension,
                                                int plane, bool with_flow);

template <class View, class Exec>
View allocate_planes(const Exec& exec, const State& state, std::size_t planes, bool with_flow) {
  constexpr int rank = View::rank();
  return [&]<int... D>(std::integer_sequence<int, D...>) {
    return allocate<View>(exec, state.label,
                          plane_extent(state, rank, D, with_flow) * (D == 0 ? planes : 1)...);
  }(std::make_integer_sequence<int, rank>{});
}

template <class View>
auto plane_of(const View& stack, const State& state, int plane, bool with_flow) {
  constexpr int rank = View::rank();
  return [&]<int... D>(std::integer_sequence<int, D...>) {
    return Kokkos::subview(stack, plane_range(state, rank, D, plane, with_flow)...);
  }(std::make_integer_sequence<int, rank>{});
}

/// Queues a copy of the sums and tallies into an empty histogram with the same axes and options.
template <class To, class From, class Exec>
void copy_contents(const Exec& exec, const State& to, const State& from) {
  to.history.add(from.history);
  copy_memory<To, From>(exec, to.sums.words, from.sums.words, from.sums.size() * 8);
  copy_memory<To, From>(exec, to.sums.tallies, from.sums.tallies, std::size_t{tally_count} * 8);
}

/// Describes an array with the histogram's shape, or a flat one, to the compiled kernels. Throws
/// `ShapeError` for another shape.
Output describe_output(const State& state, void* data, ElementType type,
                       std::span<const std::int64_t> extents,
                       std::span<const std::int64_t> strides);

template <class View>
Output describe_output(const State& state, const View& view) {
  std::array<std::int64_t, View::rank()> extents{};
  std::array<std::int64_t, View::rank()> strides{};
  for (std::size_t d = 0; d < View::rank(); ++d) {
    extents[d] = static_cast<std::int64_t>(view.extent(d));
    strides[d] = static_cast<std::int64_t>(view.stride(d));
  }
  return describe_output(state, view.data(), element_type_of<typename View::value_type>, extents,
                         strides);
}

}  // namespace facet::detail
