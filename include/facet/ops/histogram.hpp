#pragma once

#include <facet/array/array.hpp>
#include <facet/histogram/bins.hpp>
#include <facet/histogram/histogram.hpp>
#include <facet/histogram/indices.hpp>
#include <facet/ops/program.hpp>
#include <facet/ops/value.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace facet {

/// The attribute of "histogram", "histogram2d", "histogramdd" and "histogram_bin_edges".
struct Binning {
  /// The bins of each axis, or one entry for all. If this is empty, the last inputs are the
  /// edges of each axis.
  std::vector<Bins> bins{Bins(10)};

  /// The type of the result, if it is not that of the sums.
  std::optional<ElementType> result{};
};

/// The attribute of "evaluate_histogram".
struct BinnedProgram {
  /// The program's outputs are the samples of each axis, and then any weights.
  Program program;
  std::size_t axes = 1;
  Binning binning{};
};

/// The attribute of "bincount".
struct BincountOptions {
  std::int64_t minimum_length = 0;
};

/// The type in which such weights are summed, as `SumOf` gives it at compile time.
ElementType sum_type_for(ElementType weights);

/// Columns that an `AnyHistogram` can be filled from: an Array, a range of Arrays, or `ones`.
template <class T>
concept ArrayColumns = detail::CustomColumns<T> || std::same_as<T, Ones>;

/// A `Histogram` whose type of sums, rank and device are known at run time. Copies share their
/// sums.
///
/// A member does and throws what that of `Histogram` does. Its work is queued on the instance of
/// `location()`, and is ordered as the work on an Array is, across instances and threads. The
/// operation "fill" takes an AnyHistogram as its output.
class AnyHistogram : public detail::HistogramBase {
 public:
  /// An empty histogram, with sums of type i64, u64, f64 or c128. Throws `TypeError` for another.
  AnyHistogram(const Location& location, std::string label, std::vector<Axis> axes, ElementType sum,
               const HistogramOptions& options = {});
  AnyHistogram(const Location& location, std::string label, std::vector<Axis> axes,
               Reproducible sum, const HistogramOptions& options = {});

  /// Shares the sums of a typed histogram, as an Array shares the elements of a View. All that are
  /// made from one `Histogram`, on any threads, share one order of work.
  template <class Sum, int Rank, class Memory, Reaches<Memory> Exec>
  AnyHistogram(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram)
      : AnyHistogram(Location(exec, memory_kind_of<Memory>), histogram.impl_shared_state()) {}

  /// Throws `TypeError` if the value is something else.
  explicit AnyHistogram(const Value& value);

  operator Value() const;

  /// The type in which the sums are read, which is f64 for reproducible ones.
  [[nodiscard]] ElementType sum_type() const { return impl_state().type.element; }
  [[nodiscard]] bool is_reproducible() const { return impl_state().type.reproducible; }
  [[nodiscard]] const Location& location() const { return sums().location(); }

  /// Adds the samples in vectors or N × D Arrays: a column per axis, then one per weight or none.
  template <ArrayColumns... Columns>
  void fill(const Columns&... columns) const {
    fill_from(detail::ColumnList(columns...));
  }

  void reserve(std::int64_t items) const;
  void reset() const;

  /// Also throws `TypeError` for another type of sums, and `UnreachableError`.
  void merge(const AnyHistogram& other) const;

  // Each of these makes a new histogram.
  [[nodiscard]] AnyHistogram empty_like() const;
  [[nodiscard]] AnyHistogram copy_to(const Location& target) const;
  [[nodiscard]] AnyHistogram project(const std::vector<int>& selected) const;
  [[nodiscard]] AnyHistogram rebin(int along, std::int64_t factor) const;

  /// Throws `TypeError` unless the sums are reproducible.
  [[nodiscard]] AnyHistogram rounded() const;

  // The sums of weight `k` or of its squares, with no copy, and with a dimension for each axis.
  // These throw `TypeError` for reproducible sums.
  [[nodiscard]] Array values(int k = 0) const { return plane(k, false, false); }
  [[nodiscard]] Array values_with_flow(int k = 0) const { return plane(k, false, true); }
  [[nodiscard]] Array squares(int k = 0) const { return plane(k, true, false); }
  [[nodiscard]] Array squares_with_flow(int k = 0) const { return plane(k, true, true); }

  /// A new, contiguous Array of the sums of weight `k` without flow bins, each converted once.
  /// Throws `TypeError` unless `type` is a `ResultOf` the sums.
  [[nodiscard]] Array values_as(ElementType type, int k = 0) const;

  /// It blocks.
  [[nodiscard]] Tallies tallies() const;

  /// A typed copy on the host, for files and statistics. It blocks. Throws `TypeError` unless
  /// `Sum` is the type of the sums.
  template <Summable Sum>
  [[nodiscard]] auto to_host() const {
    check_sum(detail::sum_type<Sum>());
    const Kokkos::DefaultHostExecutionSpace host;
    Histogram<Sum, dynamic_rank, Kokkos::HostSpace> copy(host, label(), axes(), options());
    (void)copy_into({host, copy}).impl_on_host();
    return copy;
  }

  // For Facet's other components.

  /// Takes a state that is attached to the memory of these Arrays.
  AnyHistogram(std::shared_ptr<detail::State> state, Array sums, Array tallies)
      : HistogramBase(std::move(state)), arrays_{std::move(sums), std::move(tallies)} {}

  /// As `Array::lend`, for writing.
  void impl_lend(const Instance& instance) const {
    for (const Array& array : arrays_) array.lend(instance, true);
  }

  /// Waits for the work, and returns this histogram if the host reaches it, or else a copy.
  [[nodiscard]] AnyHistogram impl_on_host() const;

 private:
  /// Wraps the memory that the state owns.
  AnyHistogram(const Location& location, const std::shared_ptr<detail::State>& state);

  [[nodiscard]] const Array& sums() const { return arrays_[0]; }
  [[nodiscard]] const Instance& instance() const { return location().instance; }
  [[nodiscard]] Array plane(int k, bool of_squares, bool with_flow) const;
  [[nodiscard]] AnyHistogram regrouped(const detail::Regrouping& to) const;
  [[nodiscard]] AnyHistogram copy_into(AnyHistogram empty) const;
  void check_sum(detail::SumType sum) const;
  void fill_from(const detail::ColumnList& columns) const;
  void add(const AnyHistogram& other) const;

  std::array<Array, 2> arrays_;  ///< the sums and the tallies
};

}  // namespace facet
