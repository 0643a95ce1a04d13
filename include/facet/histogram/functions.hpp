#pragma once

#include <facet/histogram/bins.hpp>
#include <facet/histogram/column.hpp>
#include <facet/histogram/histogram.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

// NumPy's histograms as single calls. Each takes at most one View of weights, last. It returns a
// `Histogram` in the samples' memory space, may block, and throws what `choose_axis`, the
// `Histogram` constructor and `fill` throw.

namespace facet {

namespace detail {

/// The type in which weights of type `Weight` are summed.
template <class Weight>
using SumFor = std::conditional_t<
    is_complex<Weight>, Kokkos::complex<double>,
    std::conditional_t<!std::integral<Weight>, double,
                       std::conditional_t<std::unsigned_integral<Weight> && sizeof(Weight) == 8,
                                          std::uint64_t, std::int64_t>>>;

template <class... Weights>
struct SumOf : std::type_identity<std::int64_t> {};

template <class Weights>
struct SumOf<Weights> : std::type_identity<SumFor<typename Weights::non_const_value_type>> {};

/// Chooses an axis for each element of `bins` from the first columns. The last `weights` columns
/// are the weights.
std::vector<Axis> choose_axes(const Instance& exec, std::span<const RawColumn> columns,
                              std::span<const Bins> bins, std::size_t weights);

template <int Rank, class Samples, class... Weights, class Exec>
auto histogram_of(const Exec& exec, std::span<const Bins> bins, const ColumnList& columns) {
  Histogram<typename SumOf<Weights...>::type, Rank, typename Samples::memory_space> result(
      exec, "histogram", choose_axes(exec, columns.span(), bins, sizeof...(Weights)));
  fill_columns(exec, result.impl_state(), columns.span());
  return result;
}

/// Throws `OverlapError` if `output` shares memory with one of the columns.
void check_apart(const State& state, const Output& output, std::span<const RawColumn> columns);

template <class Exec, class Histogram, class View>
void add_into(const Exec& exec, const Histogram& histogram, const View& view,
              const ColumnList& inputs) {
  const State& state = histogram.impl_state();
  const Output output = describe_output(state, view);
  check_apart(state, output, inputs.span());
  export_plane(exec, state, 0, output, true);
}

}  // namespace detail

/// The sums of a one-call function: `int64_t` for counts and integer weights (`uint64_t` for those
/// of that type), `double` for real ones and `Kokkos::complex<double>` for complex ones.
template <class... Weights>
using SumOf = typename detail::SumOf<Weights...>::type;

/// A View that the caller owns, into which sums of type `Sum` can be added.
template <class View, class Exec, class Sum>
concept OutputView = Kokkos::is_view_v<View> && !std::is_const_v<typename View::value_type> &&
                     ResultOf<typename View::value_type, Sum> && (View::rank() >= 1) &&
                     Reaches<Exec, typename View::memory_space>;

template <ExecutionSpace Exec, SampleView<Exec> Samples, SampleView<Exec>... Weights>
  requires(sizeof...(Weights) <= 1)
[[nodiscard]] auto histogram(const Exec& exec, const Samples& samples, const Bins& bins,
                             const Weights&... weights) {
  return detail::histogram_of<1, Samples, Weights...>(exec, {&bins, 1},
                                                      detail::ColumnList(samples, weights...));
}

template <ExecutionSpace Exec, SampleView<Exec> X, SampleView<Exec> Y, SampleView<Exec>... Weights>
  requires(sizeof...(Weights) <= 1)
[[nodiscard]] auto histogram2d(const Exec& exec, const X& x, const Y& y, const Bins& x_bins,
                               const Bins& y_bins, const Weights&... weights) {
  const Bins bins[] = {x_bins, y_bins};
  return detail::histogram_of<2, X, Weights...>(exec, bins, detail::ColumnList(x, y, weights...));
}

/// For an N × D View of points and a braced list of D bins. The result has rank D.
template <ExecutionSpace Exec, SampleView<Exec, 2> Points, int Rank, SampleView<Exec>... Weights>
  requires(sizeof...(Weights) <= 1)
[[nodiscard]] auto histogramdd(const Exec& exec, const Points& points, const Bins (&bins)[Rank],
                               const Weights&... weights) {
  return detail::histogram_of<Rank, Points, Weights...>(exec, bins,
                                                        detail::ColumnList(points, weights...));
}

/// The same for a vector of bins, with a result of `dynamic_rank`.
template <ExecutionSpace Exec, SampleView<Exec, 2> Points, std::same_as<Bins> Each,
          SampleView<Exec>... Weights>
  requires(sizeof...(Weights) <= 1)
[[nodiscard]] auto histogramdd(const Exec& exec, const Points& points,
                               const std::vector<Each>& bins, const Weights&... weights) {
  return detail::histogram_of<dynamic_rank, Points, Weights...>(
      exec, bins, detail::ColumnList(points, weights...));
}

// Each `_into` form also adds its sums to `output`, converted once to that View's type. It throws
// `ShapeError` unless `output` has the histogram's shape or is flat, and `OverlapError`.

template <ExecutionSpace Exec, SampleView<Exec> Samples, SampleView<Exec>... Weights,
          OutputView<Exec, SumOf<Weights...>> Out>
auto histogram_into(const Exec& exec, const Out& output, const Samples& samples, const Bins& bins,
                    const Weights&... weights) {
  auto result = histogram(exec, samples, bins, weights...);
  detail::add_into(exec, result, output, detail::ColumnList(samples, weights...));
  return result;
}

template <ExecutionSpace Exec, SampleView<Exec> X, SampleView<Exec> Y, SampleView<Exec>... Weights,
          OutputView<Exec, SumOf<Weights...>> Out>
auto histogram2d_into(const Exec& exec, const Out& output, const X& x, const Y& y,
                      const Bins& x_bins, const Bins& y_bins, const Weights&... weights) {
  auto result = histogram2d(exec, x, y, x_bins, y_bins, weights...);
  detail::add_into(exec, result, output, detail::ColumnList(x, y, weights...));
  return result;
}

template <ExecutionSpace Exec, SampleView<Exec, 2> Points, SampleView<Exec>... Weights,
          OutputView<Exec, SumOf<Weights...>> Out>
auto histogramdd_into(const Exec& exec, const Out& output, const Points& points,
                      const std::vector<Bins>& bins, const Weights&... weights) {
  auto result = histogramdd(exec, points, bins, weights...);
  detail::add_into(exec, result, output, detail::ColumnList(points, weights...));
  return result;
}

/// Every supported pair of a sample's type and a result's type.
std::vector<std::pair<ElementType, ElementType>> histogram_types();

}  // namespace facet
