#pragma once

#include <facet/histogram/axis.hpp>
#include <facet/histogram/bins.hpp>
#include <facet/histogram/detail/lookup.hpp>
#include <facet/histogram/detail/state.hpp>

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace facet::detail {

/// The buckets that replace a binary search over explicit edges.
struct EdgeTable {
  Lookup lookup{};  ///< only the fields that the guess of a position needs
  std::vector<std::uint32_t> buckets;
};

EdgeTable make_edge_table(std::span<const double> edges);

/// What the copies of an `Axis` share.
struct AxisData {
  AxisKind kind = AxisKind::edges;
  ElementType edge_type = ElementType::f64;
  std::int64_t bins = 0;
  double lower = 0, upper = 0;

  /// The edges of a log axis came from a file, and `Axis::log` would round them otherwise.
  bool rounded_elsewhere = false;

  /// Positive where the edges are uniform and so regular that they are computed and not stored.
  double step = 0;

  /// The edges; if `paired`, the two parts of each in turn.
  std::vector<double> edges;
  bool paired = false;
  std::int8_t fraction_bits = -1;  ///< If not negative, all edges are small multiples of 2^-that.

  /// Takes edges that never decrease.
  void store(std::span<const Exact> exact, bool as_pairs);

  [[nodiscard]] Exact edge(std::int64_t i) const;
  [[nodiscard]] bool tabled() const { return step == 0 && !paired; }

  /// Built on first use, which comes after a histogram has checked its limits.
  [[nodiscard]] const EdgeTable& table() const {
    std::call_once(table_built_, [&] { table_ = make_edge_table(edges); });
    return table_;
  }

 private:
  mutable std::once_flag table_built_;
  mutable EdgeTable table_;
};

/// A number of that type for a message, with all the digits of an integer.
std::string exact_text(Exact number, ElementType type);

/// Throws unless an axis can have this many bins.
void check_bins(std::int64_t bins);

/// Whether a finite range is wide enough for `bins` uniform bins.
bool has_distinct_edges(std::int64_t bins, double lower, double upper);

/// Throws `AxisError` if an end is an integer that a double would round.
void check_unrounded(const RangeEnd& lower, const RangeEnd& upper);

/// Uniform bins with integer edges, if both ends are whole numbers that one 64-bit type holds and
/// there are no more bins than whole numbers between them.
std::optional<Axis> integer_bins(std::int64_t bins, Exact lower, Exact upper,
                                 const AxisOptions& options);

/// A number of bins or a rule, on a range whose ends are never rounded. Throws `AxisError`.
Bins with_range(const Bins& bins, const RangeEnd& lower, const RangeEnd& upper);

/// Adds an axis to a locator that has no memory yet.
void append_lookup(Locator& locator, const AxisData& axis, const AxisOptions& options);

/// Copies the tables of the locator's axes to `memory`, which has `table_words` elements.
void upload_tables(const Instance& exec, Locator& locator, std::span<const AxisData* const> axes,
                   std::int64_t* memory);

std::size_t table_words(const Locator& locator);

}  // namespace facet::detail
