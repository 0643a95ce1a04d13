#pragma once

#include <facet/core/limits.hpp>
#include <facet/histogram/detail/fill/register_tile.hpp>
#include <facet/histogram/detail/fill/sample_buffer.hpp>
#include <facet/histogram/detail/state.hpp>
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

template <class Sink, int Dimensions, class Body>
class LambdaSource;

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
  template <Summable, int, bool>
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
/// `AsOnGpu` is for Facet's tests, which run a GPU's code on the host.
template <Summable Sum, int Rank, bool AsOnGpu = false>
class Sink {
  using Accumulator = detail::AccumulatorAt<detail::accumulator_of(detail::sum_type<Sum>())>;
  using Weight = typename Accumulator::Weight;
  static constexpr int components = detail::is_complex<Sum> ? 2 : 1;
  static constexpr int capacity = detail::axis_capacity<Rank>;

  /// On a GPU, the first samples of a few items wait in one tile, so that their loads overlap. It
  /// takes as many as leave the lambda its registers.
  using Batch =
      detail::RegisterTile<Accumulator, capacity <= 3 ? 5 - capacity : 1, capacity, components>;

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
    constexpr int count = (given == 0 ? 1 : given) * components;
    Weight channels[count] = {1};
    if constexpr (given != 0) {
      Weight* channel = channels;
      (unpack(weights, channel), ...);
    }
    if constexpr (AsOnGpu) {
      add_to_tile<given>(point, channels);
    } else {
      KOKKOS_IF_ON_HOST(
          (add_to_buffer<given>(point, channels, std::make_integer_sequence<int, capacity>{},
                                std::make_integer_sequence<int, count>{});))
      KOKKOS_IF_ON_DEVICE((add_to_tile<given>(point, channels);))
    }
  }

 private:
  template <class, int, class>
  friend class detail::LambdaSource;

  KOKKOS_FORCEINLINE_FUNCTION Sink(const detail::Lookup* lookups, int rank, bool any_mapped,
                                   const detail::Tables& tables, int weights)
      : lookups_(lookups),
        tables_(&tables),
        rank_(rank),
        weights_(weights),
        any_mapped_(any_mapped) {}

  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return Rank == dynamic_rank ? rank_ : Rank; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void unpack(T weight, Weight*& channel) {
    if constexpr (detail::is_complex<T>) {
      channel[0] = weight.real();
      channel[1] = weight.imag();
    } else if constexpr (std::is_arithmetic_v<T>) {
      channel[0] = static_cast<Weight>(weight);
    } else {
      channel[0] = static_cast<float>(weight);
    }
    channel += components;
  }

  KOKKOS_FORCEINLINE_FUNCTION double key(const Point<Rank>& point, int axis) const {
    const detail::Lookup& lookup = lookups_[axis];
    if (FACET_RARELY(any_mapped_) && lookup.maps_keys()) {
      return lookup.mapped_key(point.exact_[axis], false, *tables_);
    }
    return lookup.key(point.exact_[axis], point.whole_[axis]);
  }

  /// On the host, samples wait in a block, so that they take the vectorised loops.
  template <int Given, int... Axis, int... Channel>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_buffer(
      const Point<Rank>& point, const Weight* channels,
      std::integer_sequence<int, Axis...> /*axes*/,
      std::integer_sequence<int, Channel...> /*channels*/) {
    // The compiler unrolls a loop too late to keep the sample in registers, so these are folds.
    ((void)(Axis < rank() && (buffer_->keys[Axis][buffered_] = key(point, Axis), true)), ...);
    ((buffer_->channels<Weight>()[Channel][buffered_] = channels[Channel]), ...);
    if (Given == 0 && FACET_RARELY(weights_ > 1)) {
      for (int k = 1; k < weights_; ++k) {
        ((buffer_->channels<Weight>()[k * components + Channel][buffered_] = channels[Channel]),
         ...);
      }
    }
    if (FACET_RARELY(++buffered_ == detail::block_size)) {
      buffer_->drain(static_cast<int>(buffered_));
      buffered_ = 0;
    }
  }

  /// On a GPU, a sample takes its item's place in the batch. If there is no batch, or the place is
  /// taken, it is added at once, as a tile of its own.
  template <int Given>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_tile(const Point<Rank>& point, const Weight* channels) {
    if (Given <= 1 && batch_ != nullptr && !batch_->has(place_))
      return put(*batch_, place_, point, channels);
    detail::RegisterTile<Accumulator, 1, capacity, (Given == 0 ? 1 : Given) * components> tile(
        rank());
    put(tile, 0, point, channels);
    std::uint32_t cell[1];
    adder_->locate(tile, cell);
    adder_->add(tile, cell, runs_);
    if constexpr (Given == 0) {  // The other weights are 1 as well, as are their squares.
      const detail::Sums& sums = adder_->sums();
      for (int k = 1; cell[0] < sums.cells && k < (sums.squares ? 2 : 1) * weights_; ++k) {
        if (k != weights_)
          adder_->writer.write(k * components, cell[0], Accumulator::partial_of(1));
      }
    }
  }

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void put(Tile& tile, int place, const Point<Rank>& point,
                                       const Weight* channels) const {
    FACET_UNROLL
    for (int axis = 0; axis < capacity; ++axis) {
      if (axis < rank()) tile.put_key(place, axis, key(point, axis), point.is_float_[axis]);
    }
    tile.put_weights(place, channels);
  }

  const detail::Lookup* lookups_;
  const detail::Tables* tables_;
  int rank_;
  int weights_;
  bool any_mapped_;
  std::int64_t malformed_ = 0;

  // These serve on the host.
  detail::SampleBuffer* buffer_ = nullptr;
  std::int64_t buffered_ = 0;

  // These serve on a GPU.
  detail::TileAdder<Accumulator>* adder_ = nullptr;
  detail::Run<Accumulator>* runs_ = nullptr;
  Batch* batch_ = nullptr;
  int place_ = 0;
};

}  // namespace facet
