#pragma once

#include <facet/core/limits.hpp>
#include <facet/device/allocate.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/histogram/axis.hpp>
#include <facet/histogram/box.hpp>
#include <facet/histogram/column.hpp>
#include <facet/histogram/detail/fill/lambda_source.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/histogram/detail/storage.hpp>
#include <facet/histogram/options.hpp>
#include <facet/histogram/sink.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace facet {

/// A lambda or functor that takes `Dimensions` indices and a `Sink&`.
template <class Body, int Dimensions, class Sink>
concept ItemBody = detail::takes_items<Body, Sink>(std::make_index_sequence<Dimensions>{});

/// Sums per cell over `Rank` axes, in `Memory`. Each fill adds to them.
///
/// Copies share their sums, as Views do; `copy_to` makes new ones. Work is queued on the instance
/// that is passed. A member blocks only if it says so, or allocates. As for a View, the caller
/// orders work on one histogram that comes from different instances or threads. `label`, `rank`,
/// `axes`, `axis` and `options` are inherited.
template <Summable Sum, int Rank, MemorySpace Memory = Kokkos::DefaultExecutionSpace::memory_space>
  requires(Rank == dynamic_rank || (Rank >= 1 && Rank <= limits::rank))
class Histogram : public detail::HistogramBase {
  static constexpr bool reproducible = std::same_as<Sum, Reproducible>;

 public:
  using Sink = facet::Sink<Sum, Rank>;

  /// The type in which the sums are read.
  using Value = std::conditional_t<reproducible, double, Sum>;

  /// An empty histogram. Throws `ShapeError` if there are not `Rank` axes, `LimitError` for too
  /// many axes, weights or cells, and `OutOfMemoryError`.
  template <Reaches<Memory> Exec>
  Histogram(const Exec& exec, std::string label, std::vector<Axis> axes,
            const HistogramOptions& options = {})
      : HistogramBase(std::make_shared<detail::State>(std::move(label), std::move(axes), options,
                                                      detail::sum_type<Sum>(), Rank)),
        sums_(detail::allocate_planes<Storage>(
            exec, state(), state().sums.words_per_cell() / state().sums.components, true)) {
    const auto support =
        detail::allocate<Support>(exec, "tallies and tables", state().support_words());
    state().attach(exec, sums_.data(), support.data(),
                   std::make_shared<std::pair<Storage, Support>>(sums_, support));
  }

  // There is no move, so that a histogram is never without its sums.
  Histogram(const Histogram&) = default;
  Histogram& operator=(const Histogram&) = default;
  ~Histogram() = default;

  /// A new, empty histogram with the same label, axes and options.
  template <Reaches<Memory> Exec>
  [[nodiscard]] Histogram empty_like(const Exec& exec) const {
    return {exec, label(), axes(), options()};
  }

  /// A new histogram in `Target` with these contents. `exec` reaches one of the two spaces.
  template <MemorySpace Target, ExecutionSpace Exec>
    requires Reaches<Exec, Memory> || Reaches<Exec, Target>
  [[nodiscard]] Histogram<Sum, Rank, Target> copy_to(const Exec& exec) const {
    auto copy = [&]() -> Histogram<Sum, Rank, Target> {
      if constexpr (Reaches<Exec, Target>) {
        return {exec, label(), axes(), options()};
      } else {
        const typename Target::execution_space owner;
        Histogram<Sum, Rank, Target> empty(owner, label(), axes(), options());
        owner.fence("facet::copy");
        return empty;
      }
    }();
    detail::copy_contents<Target, Memory>(exec, copy.impl_state(), state());
    return copy;
  }

  /// A copy on the host that is ready to read. It blocks, and throws as `tallies` does.
  template <Reaches<Memory> Exec>
  [[nodiscard]] Histogram<Sum, Rank, Kokkos::HostSpace> to_host(const Exec& exec) const {
    auto copy = copy_to<Kokkos::HostSpace>(exec);
    (void)tallies(exec);
    return copy;
  }

  /// Adds the samples in some columns: one per axis, and then one per weight or none. Views must
  /// stay alive until the work is done; an `Array` sees to that itself, and the fill takes its
  /// place in the Array's order of work. Throws `ShapeError` for other numbers of columns or
  /// lengths that differ, `TypeError` for a type that the sums or an axis cannot take, and
  /// `OverlapError`. For an Array it also throws `UnreachableError`, and `ShapeError` unless the
  /// rank is 1 or 2.
  template <Reaches<Memory> Exec, ColumnsOn<Exec>... Columns>
  void fill(const Exec& exec, const Columns&... columns) const {
    const detail::ColumnList list(columns...);
    const auto add = [&] { detail::fill_columns(exec, state(), list.span()); };
    list.ordering ? list.ordering->run(exec, add) : add();
  }

  /// Calls `body(i, sink)` exactly once for each i in [0, items), in parallel.
  ///
  /// A kernel cannot throw, so if `body` adds a sample with the wrong number of weights or
  /// coordinates, then `tallies` and all that reads the histogram back throw until `reset`.
  template <Reaches<Memory> Exec, ItemBody<1, Sink> Body>
  void fill(const Exec& exec, std::int64_t items, const Body& body) const {
    fill(exec, Box<1>{{0}, {items}}, body);
  }

  /// Calls `body(i, j, ..., sink)` exactly once for each index in `box`, in parallel.
  template <Reaches<Memory> Exec, int Dimensions, ItemBody<Dimensions, Sink> Body>
  void fill(const Exec& exec, const Box<Dimensions>& box, const Body& body) const {
    detail::LambdaSource<Sink, Dimensions, Body>::fill(exec, state(), box, body);
  }

  /// Allocates the workspace for fills of up to `items` items on `exec`. Otherwise the first fill
  /// of that size allocates it. On a GPU, only counts in very many cells need a workspace.
  template <Reaches<Memory> Exec>
  void reserve(const Exec& exec, std::int64_t items) const {
    detail::reserve(exec, state(), items);
  }

  /// Sets the sums and tallies to zero.
  template <Reaches<Memory> Exec>
  void reset(const Exec& exec) const {
    detail::reset(exec, state());
  }

  /// Adds the sums and tallies of `other`. Throws `AxisError` unless the axes are equal, and
  /// `ShapeError` unless the weights and squares are the same.
  template <Reaches<Memory> Exec, int OtherRank, class OtherMemory>
    requires Reaches<Exec, OtherMemory>
  void merge(const Exec& exec, const Histogram<Sum, OtherRank, OtherMemory>& other) const {
    detail::merge(exec, state(), other.impl_state());
  }

  /// A new histogram over the axes `selected`, in that order: `project(exec, {2, 0})`. It sums over
  /// the others, their flow bins included. Throws `ValueError` for a missing or repeated axis.
  template <Reaches<Memory> Exec, int NewRank>
  [[nodiscard]] Histogram<Sum, NewRank, Memory> project(const Exec& exec,
                                                        const int (&selected)[NewRank]) const {
    return regrouped<NewRank>(exec, detail::projection(state(), selected));
  }

  template <Reaches<Memory> Exec>
  [[nodiscard]] Histogram<Sum, dynamic_rank, Memory> project(
      const Exec& exec, const std::vector<int>& selected) const {
    return regrouped<dynamic_rank>(exec, detail::projection(state(), selected));
  }

  /// A new histogram in which each bin of axis `along` joins `factor` of these.
  template <Reaches<Memory> Exec>
  [[nodiscard]] Histogram rebin(const Exec& exec, int along, std::int64_t factor) const {
    return regrouped<Rank>(exec, detail::rebinning(state(), along, factor));
  }

  /// A View of the sums of weight `k`, indexed in the order of the axes, without flow bins. It is
  /// contiguous unless there are several axes and flow bins. For a `dynamic_rank` it is flat, with
  /// the last axis fastest; if flow bins then lie between the cells, this throws `ShapeError`.
  [[nodiscard]] auto values(int k = 0) const
    requires(!reproducible)
  {
    return detail::plane_of(sums_, state(), state().plane(k, false), false);
  }

  /// As `values`, with underflow first and overflow last on each axis that has them.
  [[nodiscard]] auto values_with_flow(int k = 0) const
    requires(!reproducible)
  {
    return detail::plane_of(sums_, state(), state().plane(k, false), true);
  }

  /// As `values`, for the sums of squares. Throws `ValueError` unless the options ask for them.
  [[nodiscard]] auto squares(int k = 0) const
    requires(!reproducible)
  {
    return detail::plane_of(sums_, state(), state().plane(k, true), false);
  }

  [[nodiscard]] auto squares_with_flow(int k = 0) const
    requires(!reproducible)
  {
    return detail::plane_of(sums_, state(), state().plane(k, true), true);
  }

  /// A new, contiguous View of the sums of weight `k` without flow bins, each converted once.
  template <ResultOf<Value> Result, Reaches<Memory> Exec>
  [[nodiscard]] auto values_as(const Exec& exec, int k = 0) const {
    const int plane = state().plane(k, false);
    auto result =
        detail::allocate_planes<detail::Cells<Result, Rank, Memory>>(exec, state(), 1, false);
    detail::export_plane(exec, state(), plane, detail::describe_output(state(), result), false);
    return result;
  }

  /// A new histogram with each reproducible sum rounded to the nearest double.
  template <Reaches<Memory> Exec>
    requires reproducible
  [[nodiscard]] Histogram<double, Rank, Memory> rounded(const Exec& exec) const {
    Histogram<double, Rank, Memory> result(exec, label(), axes(), options());
    detail::merge(exec, result.impl_state(), state());
    return result;
  }

  /// How many samples were dropped, and how many were NaN. It blocks. Throws `ShapeError` if a
  /// `Sink` was given a malformed sample.
  template <Reaches<Memory> Exec>
  [[nodiscard]] Tallies tallies(const Exec& exec) const {
    return detail::read_tallies(exec, state());
  }

 private:
  using Storage = detail::Storage<Sum, Rank, Memory>;
  using Support = detail::Cells<std::int64_t, 1, Memory>;

  [[nodiscard]] detail::State& state() const { return impl_state(); }

  template <int NewRank, class Exec>
  Histogram<Sum, NewRank, Memory> regrouped(const Exec& exec, const detail::Regrouping& to) const {
    Histogram<Sum, NewRank, Memory> result(exec, label(), to.axes, options());
    detail::regroup(exec, result.impl_state(), state(), to.sources);
    return result;
  }

  Storage sums_;  ///< The state owns the same memory. This View gives the planes their type.
};

}  // namespace facet
