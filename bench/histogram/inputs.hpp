#pragma once

#include <facet/histogram.hpp>

#include "support/bench.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

// The data of the histogram benchmarks. peers.py draws from the same distributions.

namespace facet::bench {

/// All on [0, 1): flat; normal with a deviation of 0.01; rising evenly; 90% one value, the rest
/// flat.
enum class Shape : std::uint8_t { flat, normal, sorted, spike };

inline constexpr std::array shape_names{"flat", "normal", "sorted", "spike"};

/// An array of f32, f64 or i32 in an instance's memory.
struct Input {
  std::shared_ptr<void> data;
  ElementType type;
  std::int64_t size;

  template <class T>
  [[nodiscard]] const T* as() const {
    return static_cast<const T*>(data.get());
  }

  template <class T, class Exec>
  [[nodiscard]] Kokkos::View<const T*, typename Exec::memory_space> view() const {
    return Kokkos::View<const T*, typename Exec::memory_space>(as<T>(), size);
  }

  [[nodiscard]] Bytes bytes() const { return {as<std::byte>(), size * size_of(type)}; }
};

/// Makes arrays on demand, and keeps those of the latest type and length.
class Inputs {
 public:
  explicit Inputs(Instance exec) : exec_(std::move(exec)) {}

  /// Values on [0, scale); integers are rounded down.
  Input get(ElementType type, std::int64_t size, Shape shape, int seed, double scale = 1);

 private:
  Instance exec_;
  std::map<std::tuple<Shape, int, double>, Input> arrays_;
};

/// Edges on [0, 1], whose spacing jumps about between 0.2 and 1.8 of the mean.
std::vector<double> uneven_edges(std::int64_t bins);

/// One job for every library: the same bins on [0, 1] along each axis.
struct Problem {
  std::vector<Input> axes;
  std::vector<Input> weights;  ///< one or none, of the samples' type
  std::int64_t bins;
  std::vector<double> edges;  ///< none for uniform bins

  /// Calls `body(T{})` for the samples' type.
  template <class Body>
  [[nodiscard]] Job with_type(const Body& body) const {
    return axes[0].type == ElementType::f32 ? body(float{}) : body(double{});
  }
};

// Each peer keeps its memory between calls, as Facet's kept object does.

/// Boost.Histogram's bulk fill, with a copy for each of `threads` threads of the host.
Job boost_histogram(const Problem& problem, int threads);

/// A plain loop through a duplicated `ScatterView`, on the host, for one axis.
Job scatter_view(const Instance& exec, const Problem& problem);

/// CUB's `DeviceHistogram`, for one axis with no weights.
Job cub_histogram(const Instance& exec, const Problem& problem);

}  // namespace facet::bench
