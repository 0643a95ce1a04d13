#pragma once

#include <facet/histogram/axis.hpp>
#include <facet/histogram/detail/lookup.hpp>
#include <facet/histogram/detail/state.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace facet::detail {

/// The host's originals of one axis's share of the `Tables`.
struct HostTables {
  std::span<const double> edges{};
  std::span<const std::uint32_t> buckets{};
};

/// The edges that the copies of an `Axis` share. Each kind of edges derives from this.
struct AxisData {
  AxisKind kind;
  std::string_view adjective;  ///< For `describe`.
  std::int64_t bins;
  ElementType edge_type = ElementType::f64;
  std::uint8_t mapping = 0;  ///< The `mapping_number` of the kind's key mapping, if it has one.

  AxisData(AxisKind of_kind, std::string_view called, std::int64_t count)
      : kind(of_kind), adjective(called), bins(count) {}
  AxisData(const AxisData&) = delete;
  AxisData& operator=(const AxisData&) = delete;
  virtual ~AxisData() = default;

  [[nodiscard]] virtual Exact edge(std::int64_t i) const = 0;

  /// How kernels find the index of a key: a `uniform_lookup`, or the lookup of a bucket table.
  [[nodiscard]] virtual Lookup lookup(const AxisOptions& options) const = 0;
  [[nodiscard]] virtual HostTables tables() const { return {}; }

  /// Gives this kind to an explicit axis that has every n-th of these edges, if they still fit it.
  [[nodiscard]] virtual Axis coarsened(const Axis& coarse) const = 0;

  /// Compares all edges with those of an axis that has as many.
  [[nodiscard]] virtual bool has_edges_of(const AxisData& other) const;
  [[nodiscard]] virtual std::string describe(const AxisOptions& options) const;
};

/// Explicit edges, which never decrease. `type` is their `Axis::edge_type`.
std::shared_ptr<const AxisData> explicit_edges(std::span<const Exact> edges, ElementType type);

/// As `explicit_edges`, for edges that doubles cannot hold.
std::shared_ptr<const AxisData> wide_edges(std::span<const Exact> edges, ElementType type);

/// The edges of `stored` as a log axis, if they differ from those of `log` only by rounding.
std::shared_ptr<const AxisData> stored_log_edges(const Axis& stored, const Axis& log);

/// Completes the lookup of a guess with the keys' range, and the indices that the options imply.
Lookup with_indices(Lookup lookup, std::int64_t bins, double lower, double upper,
                    const AxisOptions& options);

/// The lookup for keys in uniform bins whose edges are those of `uniform_edge`.
Lookup uniform_lookup(std::int64_t bins, double lower, double upper, double step,
                      const AxisOptions& options);

/// The `Lookup::nudge` for these edges, or 0 if no number moves integers safely off them.
double nudge_for(std::span<const double> edges);

/// Adds an axis to a locator that has no memory yet.
void append_lookup(Locator& locator, const AxisData& axis, const AxisOptions& options);

/// Copies the tables of the locator's axes to `memory`, which has `table_words` elements.
void upload_tables(const Instance& exec, Locator& locator, std::span<const AxisData* const> axes,
                   std::int64_t* memory);

std::size_t table_words(const Locator& locator);

}  // namespace facet::detail
