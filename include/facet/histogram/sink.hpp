#pragma once

#include <facet/core/limits.hpp>
#include <facet/histogram/detail/sample_batch.hpp>
#include <facet/histogram/detail/sample_buffer.hpp>
#include <facet/histogram/detail/state.hpp>
#include <facet/histogram/detail/team_fill.hpp>
#include <facet/histogram/options.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <utility>

namespace facet {

namespace detail {

template <int Rank>
inline constexpr int axis_capacity = Rank == dynamic_rank ? limits::rank : Rank;

template <int Rank>
constexpr bool fits_rank(std::size_t count) {
  return Rank == dynamic_rank ? count >= 1 && count <= limits::rank : count == Rank;
}

template <class Sum, int Rank, int Dimensions, class Body>
class ItemSource;

}  // namespace detail

/// A weight that a `Sum` can take without losing its fraction or its imaginary part.
template <class T, class Sum>
concept WeightOf = Sample<T> && (std::integral<T> || !std::integral<Sum>) &&
                   (RealSample<T> || detail::is_complex<Sum>);

/// The coordinates of one sample, each of its own type and none rounded: `{x, y}`.
template <int Rank>
class Point {
 public:
  template <RealSample... Coordinates>
    requires(detail::fits_rank<Rank>(sizeof...(Coordinates)))
  KOKKOS_FORCEINLINE_FUNCTION Point(Coordinates... coordinates)
      : exact_{detail::to_exact(coordinates)...},
        whole_{std::integral<Coordinates>...},
        is_float_{std::same_as<Coordinates, float>...},
        size_(sizeof...(Coordinates)) {}

  /// The first `size` elements of an array, for a rank that is known only at run time.
  template <RealSample Coordinate>
  KOKKOS_FORCEINLINE_FUNCTION Point(const Coordinate* coordinates, int size)
      : Point(coordinates, size, std::make_integer_sequence<int, capacity>{}) {}

 private:
  template <Summable, int>
  friend class Sink;

  static constexpr int capacity = detail::axis_capacity<Rank>;

  // A loop would keep the point out of registers. GCC cannot see that `size` fits a short array.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
  template <class Coordinate, int... Axis>
  KOKKOS_FORCEINLINE_FUNCTION Point(const Coordinate* coordinates, int size,
                                    std::integer_sequence<int, Axis...> /*axes*/)
      : exact_{(Axis < size ? detail::to_exact(coordinates[Axis]) : detail::Exact{})...},
        whole_{((void)Axis, std::integral<Coordinate>)...},
        is_float_{((void)Axis, std::same_as<Coordinate, float>)...},
        size_(size) {}
#pragma GCC diagnostic pop

  detail::Exact exact_[capacity];
  bool whole_[capacity], is_float_[capacity];
  int size_;
};

/// Takes the samples that a lambda gives to `Histogram::fill`. It is valid during that call alone.
template <Summable Sum, int Rank>
class Sink {
  static constexpr auto arithmetic = detail::arithmetic_of(detail::sum_type<Sum>());
  static constexpr int parts = detail::is_complex<Sum> ? 2 : 1;
  static constexpr int capacity = detail::axis_capacity<Rank>;
  using Weight = detail::Weight<arithmetic>;
  using Thread = detail::TeamThread<arithmetic, Kokkos::DefaultExecutionSpace>;
  using Batch = detail::SampleBatch<arithmetic, capacity, parts>;

 public:
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  ~Sink() = default;

  /// Adds a sample with all the histogram's weights, or with none, which makes each 1. A sample
  /// with another number of weights or coordinates is left out; see `Histogram::fill`.
  template <WeightOf<Sum>... Weights>
    requires(sizeof...(Weights) <= limits::weights)
  KOKKOS_FORCEINLINE_FUNCTION void add(const Point<Rank>& point, Weights... weights) {
    constexpr int given = sizeof...(Weights);
    if (point.size_ != rank() || (given != 0 && given != weights_)) {
      ++malformed_;
      return;
    }
    constexpr int lane_count = (given == 0 ? 1 : given) * parts;
    Weight lanes[lane_count] = {1};
    if constexpr (given != 0) {
      Weight* lane = lanes;
      (unpack(weights, lane), ...);
    }
    KOKKOS_IF_ON_HOST((buffer<given>(point, lanes, std::make_integer_sequence<int, capacity>{},
                                     std::make_integer_sequence<int, lane_count>{});))
    KOKKOS_IF_ON_DEVICE((if (given > 1 || !defer(point, lanes)) accumulate<given>(point, lanes);))
  }

 private:
  template <class, int, int, class>
  friend class detail::ItemSource;

  template <int Capacity>
  KOKKOS_FORCEINLINE_FUNCTION Sink(const detail::Lookups<Capacity>& lookups,
                                   const detail::Tables& tables, int weights)
      : lookups_(lookups.axis),
        tables_(&tables),
        rank_(lookups.rank),
        weights_(weights),
        any_mapped_(lookups.any_mapped) {}

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return Rank == dynamic_rank ? rank_ : Rank; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void unpack(T weight, Weight*& lane) {
    if constexpr (detail::is_complex<T>) {
      lane[0] = weight.real();
      lane[1] = weight.imag();
    } else if constexpr (std::is_arithmetic_v<T>) {
      lane[0] = static_cast<Weight>(weight);
    } else {
      lane[0] = static_cast<float>(weight);
    }
    lane += parts;
  }

  KOKKOS_FORCEINLINE_FUNCTION double key(const Point<Rank>& point, int axis) const {
    const detail::Lookup& lookup = lookups_[axis];
    if (FACET_RARELY(any_mapped_) && lookup.maps_keys()) {
      return lookup.mapped_key(point.exact_[axis], false, *tables_);
    }
    return lookup.key(point.exact_[axis], point.whole_[axis]);
  }

  // On the host, samples wait in a block, so that they take the vectorised path of Views.
  template <int Given, int... Axis, int... Lane>
  KOKKOS_FORCEINLINE_FUNCTION void buffer(const Point<Rank>& point, const Weight* lanes,
                                          std::integer_sequence<int, Axis...> /*axes*/,
                                          std::integer_sequence<int, Lane...> /*lanes*/) {
    // Folds, unlike loops, are unrolled in time for the sample and this object to stay in
    // registers.
    ((void)(Axis < rank() && (buffer_->keys[Axis][buffered_] = key(point, Axis), true)), ...);
    ((buffer_->lanes<Weight>()[Lane][buffered_] = lanes[Lane]), ...);
    if (Given == 0 && FACET_RARELY(weights_ > 1)) {
      for (int k = 1; k < weights_; ++k) {
        ((buffer_->lanes<Weight>()[k * parts + Lane][buffered_] = lanes[Lane]), ...);
      }
    }
    if (FACET_RARELY(++buffered_ == detail::block_size)) {
      buffer_->drain(static_cast<int>(buffered_));
      buffered_ = 0;
    }
  }

  /// On a GPU, leaves the sample in the batch if that has a place for it.
  KOKKOS_FORCEINLINE_FUNCTION bool defer(const Point<Rank>& point, const Weight* lanes) {
    if (batch_ == nullptr || batch_->has(place_)) return false;
    FACET_UNROLL
    for (int axis = 0; axis < capacity; ++axis) {
      batch_->note_key(place_, axis, key(point, axis), point.is_float_[axis]);
    }
    batch_->note_weight(place_, lanes);
    return true;
  }

  template <int Given>
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(const Point<Rank>& point, const Weight* lanes) {
    std::uint32_t cell[1];
    lookups_[0].locate({key(point, 0)}, *tables_, cell);
    std::uint32_t cell_count = lookups_[0].extent;
    FACET_UNROLL
    for (int axis = 1; axis < capacity; ++axis) {
      if (axis >= rank()) break;
      std::uint32_t index[1];
      lookups_[axis].locate({key(point, axis)}, *tables_, index);
      detail::append_axis(cell, cell_count, index, lookups_[axis].extent);
    }
    if (cell[0] >= cell_count) return thread_->tally(cell);
    const auto& accumulator = thread_->accumulator;
    const bool squares = accumulator.layout().squares;
    FACET_UNROLL
    for (int lane = 0; lane < (Given == 0 ? 1 : Given * parts); ++lane) {
      accumulator.add(held_[2 * lane], lane, cell[0], lanes[lane]);
      if (!squares) continue;
      accumulator.add(held_[2 * lane + 1], weights_ * parts + lane, cell[0],
                      detail::square(lanes[lane]));
    }
    // The other weights are 1 as well, as are their squares.
    for (int k = 1; Given == 0 && k < (squares ? 2 : 1) * weights_; ++k) {
      if (k != weights_) accumulator.deposit(k * parts, detail::Addend<arithmetic>::of(cell[0], 1));
    }
  }

  // For each lane, and then for its square. Each is indexed by a constant, so those that no `add`
  // uses cost nothing.
  static constexpr int holders = 2 * parts * limits::weights;

  const detail::Lookup* lookups_;
  const detail::Tables* tables_;
  int rank_;
  int weights_;
  bool any_mapped_;
  std::int64_t malformed_ = 0;

  detail::SampleBuffer* buffer_ = nullptr;  // on the host
  std::int64_t buffered_ = 0;

  Thread* thread_ = nullptr;  // on a GPU
  detail::Held<arithmetic>* held_ = nullptr;
  Batch* batch_ = nullptr;
  int place_ = 0;  // of this item in the batch
};

}  // namespace facet
