#pragma once

#include <facet/device/allocate.hpp>
#include <facet/histogram/column.hpp>
#include <facet/histogram/functions.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <vector>

// NumPy's `bincount` and `digitize`. Both block, and return a View in the samples' memory space.

namespace facet {

template <class View, class Exec>
concept IntegerView = SampleView<View, Exec> && std::integral<typename View::value_type>;

/// Which end of a bin includes its edge; `right` is NumPy's `right=True`.
enum class Side : std::uint8_t { left, right };

namespace detail {

/// The length of a `bincount`. If it is added to an output, that is `output_length`, and this
/// throws `ShapeError` if the values or `minimum` need more.
std::int64_t bincount_length(const Instance& exec, const RawColumn& values, std::int64_t minimum,
                             std::optional<std::int64_t> output_length = {});

/// One bin for each whole number below `length`, and at least one.
Axis bincount_axis(std::int64_t length);

void check_digitize_output(const RawColumn& indices, const RawColumn& samples);

void digitize(const Instance& exec, const RawColumn& samples, std::vector<Exact> edges, Side side,
              std::int64_t* indices);

template <class Exec, class Values, class... Weights>
auto bincount_of(const Exec& exec, const Values& values, std::int64_t minimum_length,
                 const Weights&... weights) {
  const std::int64_t length = bincount_length(exec, raw_column(values), minimum_length);
  return Kokkos::subview(histogram(exec, values, bincount_axis(length), weights...).values(),
                         std::pair<std::int64_t, std::int64_t>{0, length});
}

}  // namespace detail

/// How often each number from 0 to the greatest occurs, in at least `minimum_length` elements.
/// Throws `ValueError` for a negative value, and `LimitError` for a length past `limits::cells`.
template <ExecutionSpace Exec, IntegerView<Exec> Values>
[[nodiscard]] auto bincount(const Exec& exec, const Values& values,
                            std::int64_t minimum_length = 0) {
  return detail::bincount_of(exec, values, minimum_length);
}

/// The same with sums of weights, of type `SumOf<Weights>`.
template <ExecutionSpace Exec, IntegerView<Exec> Values, SampleView<Exec> Weights>
[[nodiscard]] auto bincount(const Exec& exec, const Values& values, const Weights& weights,
                            std::int64_t minimum_length = 0) {
  return detail::bincount_of(exec, values, minimum_length, weights);
}

/// Adds a `bincount` to `output`. Throws `ShapeError` if that is too short, and `OverlapError`.
template <ExecutionSpace Exec, IntegerView<Exec> Values, SampleView<Exec>... Weights,
          OutputView<Exec, SumOf<Weights...>> Out>
  requires(Out::rank() == 1)
void bincount_into(const Exec& exec, const Out& output, const Values& values,
                   const Weights&... weights) {
  const std::int64_t length = detail::bincount_length(exec, detail::raw_column(values), 0,
                                                      static_cast<std::int64_t>(output.size()));
  if (length > 0) histogram_into(exec, output, values, detail::bincount_axis(length), weights...);
}

/// Real edges in a host range, or in a View that `Exec` reaches.
template <class Edges, class Exec>
concept RealEdges = (EdgeView<Edges, Exec> && RealSample<typename Edges::value_type>) ||
                    (!Kokkos::is_view_v<Edges> && Element<std::ranges::range_value_t<Edges>> &&
                     RealSample<std::ranges::range_value_t<Edges>>);

/// Stores for each sample the index i with `edges[i-1] <= x < edges[i]`, compared exactly, or with
/// `Side::right`, `edges[i-1] < x <= edges[i]`. The edges may also fall, and NaN is above them all,
/// as in NumPy. Throws `AxisError` for edges that are NaN or turn around, `ShapeError` unless
/// `indices` is contiguous and as long as the samples, and `OverlapError`.
template <ExecutionSpace Exec, IntegerView<Exec> Indices, SampleView<Exec> Samples,
          RealEdges<Exec> Edges = std::vector<double>>
  requires std::same_as<typename Indices::value_type, std::int64_t> &&
           RealSample<typename Samples::value_type>
void digitize_into(const Exec& exec, const Indices& indices, const Samples& samples,
                   const Edges& edges, Side side = Side::left) {
  if constexpr (Kokkos::is_view_v<Edges>) {
    digitize_into(exec, indices, samples, detail::read_edges(exec, edges), side);
  } else {
    const detail::RawColumn column = detail::raw_column(samples);
    detail::check_digitize_output(detail::raw_column(indices), column);
    detail::digitize(exec, column, detail::exact_edges(edges), side, indices.data());
  }
}

/// The same, into a new View.
template <ExecutionSpace Exec, SampleView<Exec> Samples,
          RealEdges<Exec> Edges = std::vector<double>>
  requires RealSample<typename Samples::value_type>
[[nodiscard]] auto digitize(const Exec& exec, const Samples& samples, const Edges& edges,
                            Side side = Side::left) {
  const auto indices =
      detail::allocate<Kokkos::View<std::int64_t*, typename Samples::memory_space>>(
          exec, "digitize", samples.size());
  digitize_into(exec, indices, samples, edges, side);
  return indices;
}

}  // namespace facet
