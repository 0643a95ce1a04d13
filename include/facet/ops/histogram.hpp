#pragma once

#include <facet/array/array.hpp>
#include <facet/histogram/bins.hpp>
#include <facet/histogram/histogram.hpp>
#include <facet/histogram/indices.hpp>
#include <facet/ops/program.hpp>
#include <facet/ops/value.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace facet {

/// The attribute of "histogram", "histogram2d", "histogramdd" and "histogram_bin_edges".
struct Binning {
  /// For each axis, or one for all. With none, the last inputs are the edges of each axis.
  std::vector<Bins> bins{Bins(10)};

  /// The type of the result, if it is not that of the sums.
  std::optional<ElementType> result{};
};

/// The attribute of "evaluate_histogram".
struct BinnedProgram {
  /// Its outputs are the samples of each axis, and then any weights.
  Program program;
  std::size_t axes = 1;
  Binning binning{};
};

/// The attribute of "bincount".
struct BincountOptions {
  std::int64_t minimum_length = 0;
};

/// As `SumOf`: the type of the sums of such weights.
ElementType sum_type_for(ElementType weights);

/// A `Histogram` whose type of sums, rank and device are known at run time. The operation "fill"
/// takes it as its output. Copies share their sums.
class AnyHistogram {
 public:
  /// An empty one, with sums of type i64, u64, f64 or c128. Throws `TypeError` for another, and as
  /// the constructor of `Histogram` does.
  AnyHistogram(const Location& location, std::string label, std::vector<Axis> axes, ElementType sum,
               const HistogramOptions& options = {});

  /// Shares the sums of a typed one, as an Array does the elements of a View. All that are made
  /// from one `Histogram`, on any threads, share the order of the work on it.
  template <class Sum, int Rank, class Memory, Reaches<Memory> Exec>
  AnyHistogram(const Exec& exec, const Histogram<Sum, Rank, Memory>& histogram)
      : AnyHistogram(
            Location(exec, memory_kind_of<Memory>),
            {std::make_shared<Histogram<Sum, Rank, Memory>>(histogram), &histogram.impl_state()}) {}

  /// Throws `TypeError` if the value is something else.
  explicit AnyHistogram(const Value& value);

  operator Value() const;

  [[nodiscard]] const std::vector<Axis>& axes() const { return state_->axes; }
  [[nodiscard]] ElementType sum_type() const { return state_->type.element; }
  [[nodiscard]] const Location& location() const { return sums_.location(); }

  /// The sums of weight `k`, or of its squares, without flow bins and with no copy. Throws
  /// `ValueError` if there are none such, and `TypeError` for reproducible sums.
  [[nodiscard]] Array values(int k = 0) const { return plane(k, false); }
  [[nodiscard]] Array squares(int k = 0) const { return plane(k, true); }

  /// Queues setting the sums and tallies to zero.
  void reset() const;

  /// It blocks.
  [[nodiscard]] Tallies tallies() const;

  /// A typed copy on the host, for files and statistics. It blocks. Throws `TypeError` unless
  /// `Sum` is the type of the sums.
  template <Summable Sum>
  [[nodiscard]] auto to_host() const {
    check_sum(detail::sum_type<Sum>());
    Histogram<Sum, dynamic_rank, Kokkos::HostSpace> copy(Kokkos::DefaultHostExecutionSpace(),
                                                         state_->label, axes(), state_->options);
    copy_into(copy.impl_state());
    return copy;
  }

  // For Facet's other components.
  using Allocate = std::function<Array(ElementType, std::int64_t)>;
  AnyHistogram(const Instance& instance, std::shared_ptr<detail::State> state,
               const Allocate& allocate);
  [[nodiscard]] detail::State& impl_state() const { return *state_; }

  /// As `Array::lend`, for writing.
  void impl_lend(const Instance& instance) const {
    sums_.lend(instance, true);
    support_.lend(instance, true);
  }

  /// Itself once its work is done, if the host reaches it; and else a copy on the host.
  [[nodiscard]] AnyHistogram impl_on_host() const;

 private:
  AnyHistogram(const Location& location, std::shared_ptr<detail::State> state);

  [[nodiscard]] Array plane(int k, bool of_squares) const;
  void check_sum(detail::SumType sum) const;
  void copy_into(const detail::State& host) const;

  std::shared_ptr<detail::State> state_;
  Array sums_;
  Array support_;  ///< the tallies, then the tables
};

}  // namespace facet
