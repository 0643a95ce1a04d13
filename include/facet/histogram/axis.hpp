#pragma once

#include <facet/core/error.hpp>
#include <facet/device/allocate.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/exec/dispatch.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/histogram/detail/sample.hpp>

#include <Kokkos_Core.hpp>
#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace facet {

/// Bins or edges that make no axis, or axes that should be equal and are not.
class AxisError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// What becomes of a sample that is out of an axis's range. NaN is in no bin, whatever this says.
enum class Outside : std::uint8_t {
  drop,   ///< It is left out, and counted as dropped.
  clamp,  ///< It goes into the nearer end bin.
  flow    ///< It goes into an underflow or overflow bin.
};

struct AxisOptions {
  Outside outside = Outside::drop;
  bool include_upper = true;  ///< The last bin includes its upper edge.
  std::string label{};        ///< For plots and files. Equality ignores it.
};

enum class AxisKind : std::uint8_t { uniform, log, edges };

/// An end of an axis's range. Any number converts to one, and a 64-bit integer is not rounded.
class RangeEnd {
 public:
  template <std::convertible_to<double> Number>
  RangeEnd(Number number) : nearest_(static_cast<double>(number)) {
    if constexpr (std::integral<Number> && sizeof(Number) == 8) integer_ = detail::to_exact(number);
  }

  [[nodiscard]] double impl_nearest() const { return nearest_; }
  [[nodiscard]] const std::optional<detail::Exact>& impl_integer() const { return integer_; }

 private:
  double nearest_;
  std::optional<detail::Exact> integer_;
};

/// A View of edges in memory that `Exec` reaches.
template <class View, class Exec>
concept EdgeView = Kokkos::is_view_v<View> && (View::rank() == 1) &&
                   Element<typename View::value_type> && Reaches<Exec, typename View::memory_space>;

namespace detail {

struct AxisData;

/// In the order of `Outside`. Messages, files and the program's options all use these names.
inline constexpr std::array<std::string_view, 3> outside_names{"drop", "clamp", "flow"};

template <class Edges>
std::vector<Exact> exact_edges(const Edges& edges) {
  const DefaultFloatMode mode;
  std::vector<Exact> exact;
  if constexpr (std::ranges::sized_range<const Edges>) exact.reserve(std::ranges::size(edges));
  for (const std::ranges::range_value_t<Edges> edge : edges) {
    exact.push_back(to_exact(edge));  // NOLINT(performance-inefficient-vector-operation)
  }
  return exact;
}

template <class Exec, class View>
auto read_edges(const Exec& exec, const View& edges) {
  using Edge = typename View::non_const_value_type;
  if constexpr (runs_on_host<Exec>) {
    // Kokkos's copy between host Views would abort inside an OpenMP region.
    fence(exec, "facet::read edges");
    std::vector<Edge> host(edges.size());
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = edges(i);
    return host;
  } else {
    const auto packed =
        allocate<Kokkos::View<Edge*, typename View::memory_space>>(exec, "edges", edges.size());
    const auto host = allocate<Kokkos::View<Edge*, Kokkos::HostSpace>>(
        Kokkos::DefaultHostExecutionSpace{}, "edges on the host", edges.size());
    Kokkos::deep_copy(exec, packed, edges);
    Kokkos::deep_copy(exec, host, packed);
    exec.fence("facet::read edges");
    return std::vector<Edge>(host.data(), host.data() + host.size());
  }
}

}  // namespace detail

/// The bins along one dimension. A sample x is in bin i exactly when `edges[i] <= x < edges[i+1]`,
/// compared as real numbers.
///
/// An axis is an immutable value on the host, and cheap to copy. Each factory throws `AxisError`
/// for arguments that make no axis, and `LimitError` for more than `limits::cells` bins.
class Axis {
 public:
  /// The edges of `numpy.linspace(lower, upper, bins + 1)`. Where the ends are 64-bit integers that
  /// doubles would round, or could not divide into so many bins, the edges are explicit integers:
  /// the true ones, rounded up.
  static Axis uniform(std::int64_t bins, RangeEnd lower, RangeEnd upper, AxisOptions options = {});

  /// Edges in geometric progression, with exact ends and the same bits on every machine. One that
  /// is a round number, such as 32 or 1e23, is the double that this literal gives.
  static Axis log(std::int64_t bins, RangeEnd lower, RangeEnd upper, AxisOptions options = {});

  /// Edges that never decrease. They may repeat, be infinite, be 64-bit integers or be complex.
  template <std::ranges::input_range Edges>
    requires Element<std::ranges::range_value_t<Edges>> && (!Kokkos::is_view_v<Edges>)
  static Axis from_edges(const Edges& edges, AxisOptions options = {}) {
    return from_exact(detail::exact_edges(edges),
                      element_type_of<std::ranges::range_value_t<Edges>>, std::move(options));
  }

  template <Element Edge>
  static Axis from_edges(std::initializer_list<Edge> edges, AxisOptions options = {}) {
    return from_edges(std::vector<Edge>(edges), std::move(options));
  }

  static Axis from_edges(std::initializer_list<double> edges, AxisOptions options = {}) {
    return from_edges(std::vector<double>(edges), std::move(options));
  }

  /// Edges from a View in any memory that `exec` reaches. It fences `exec`.
  template <ExecutionSpace Exec, EdgeView<Exec> View>
  static Axis from_edges(const Exec& exec, const View& edges, AxisOptions options = {}) {
    return from_edges(detail::read_edges(exec, edges), std::move(options));
  }

  /// As above, on the default instance of the View's execution space.
  template <class View>
    requires Kokkos::is_view_v<View>
  static Axis from_edges(const View& edges, AxisOptions options = {}) {
    return from_edges(typename View::execution_space{}, edges, std::move(options));
  }

  [[nodiscard]] AxisKind kind() const;
  [[nodiscard]] const AxisOptions& options() const { return options_; }

  /// The same edges with other options.
  [[nodiscard]] Axis with(AxisOptions options) const { return {data_, std::move(options)}; }

  /// The number of bins, without flow bins.
  [[nodiscard]] std::int64_t bins() const;

  /// The number of bins, with the two flow bins if there are any.
  [[nodiscard]] std::int64_t extent() const;

  /// `f64`, `c128`, or for integer edges `i64` or `u64`: the type that holds the edges exactly.
  [[nodiscard]] ElementType edge_type() const;

  /// Edge `i`, for `i` from 0 to `bins()`; `ValueError` for others. It is exact as `edge_type()`.
  /// As a `double`, a wider integer is rounded down and a complex edge gives its real part.
  template <Element T = double>
  [[nodiscard]] T edge(std::int64_t i) const {
    const detail::DefaultFloatMode mode;
    const detail::Exact exact = exact_edge(i);
    if constexpr (detail::is_complex<T>) {
      return mode.computed(T(exact.major, edge_type() == ElementType::c128 ? exact.minor : 0.0));
    } else if constexpr (std::integral<T>) {
      return mode.computed(
          static_cast<T>(static_cast<T>(exact.major) + static_cast<T>(exact.minor)));
    } else {
      return mode.computed(static_cast<T>(exact.major));
    }
  }

  /// All `bins() + 1` edges, each as `edge` gives it.
  template <Element T = double>
  [[nodiscard]] std::vector<T> edges() const {
    std::vector<T> all(static_cast<std::size_t>(bins()) + 1);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = edge<T>(static_cast<std::int64_t>(i));
    return all;
  }

  [[nodiscard]] double lower() const { return edge(0); }
  [[nodiscard]] double upper() const { return edge(bins()); }

  /// The axis whose bins each join `factor` of these. `AxisError` unless that divides `bins()`.
  [[nodiscard]] Axis coarsened(std::int64_t factor) const;

  /// Equal axes put every sample in the same place.
  friend bool operator==(const Axis& a, const Axis& b);

  /// For messages: "64 log bins on [0.001, 1000], flow".
  [[nodiscard]] std::string describe() const;

  /// These very edges, as an axis of that kind if they fit it: uniform edges to the bit, and log
  /// edges to within rounding. Throws what the factory of that kind throws for these ends.
  [[nodiscard]] Axis impl_as_kind(AxisKind kind) const;

  [[nodiscard]] const detail::AxisData& impl_data() const { return *data_; }

 private:
  Axis(std::shared_ptr<const detail::AxisData> data, AxisOptions options)
      : data_(std::move(data)), options_(std::move(options)) {}

  static Axis from_exact(const std::vector<detail::Exact>& edges, ElementType type,
                         AxisOptions options);
  [[nodiscard]] detail::Exact exact_edge(std::int64_t i) const;

  std::shared_ptr<const detail::AxisData> data_;
  AxisOptions options_;
};

}  // namespace facet
