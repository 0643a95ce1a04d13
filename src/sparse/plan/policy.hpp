#pragma once

#include <facet/exec/limits.hpp>
#include <facet/sparse/plan.hpp>

#include <cstdint>
#include <optional>
#include <string>

/// Every choice that a plan makes, as pure functions of the matrix's features and the device.
namespace facet::sparse::detail {

/// A slice on the host has enough lanes to hide the latency of an addition.
inline constexpr int host_lanes = 8;

/// A slice has no more lanes than the widest wavefront.
inline constexpr int most_lanes = 64;

/// The lanes of a slice: C in SELL-C-sigma. On a GPU they are a warp, wavefront or sub-group.
int slice_lanes(const facet::detail::DeviceLimits& device);

/// Whether a compute unit runs the six teams of 256 that `Balancing::high_occupancy` needs.
bool allows_high_occupancy(const facet::detail::DeviceLimits& device);

struct Features {
  facet::detail::DeviceLimits device{};
  int packed_lanes = 1;  ///< The elements of a packed matrix that the device takes at once.
  ElementType values = ElementType::f64;
  std::int64_t vectors = 1;

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  std::int64_t longest_row = 0;

  /// The entries and the padding that the form `short_offsets` would store, once counted.
  std::optional<std::int64_t> slots{};

  /// The entries of rows that span more than `panel_columns`, once counted.
  std::optional<std::int64_t> scattered_entries{};

  /// The entries of columns that have at least `popular_uses` entries, once counted.
  std::optional<std::int64_t> popular_entries{};
};

struct Choice {
  Form form;
  std::string reason;
};

/// Counting `slots` takes a pass over the entries. Until they are counted, this assumes that there
/// is no padding. If it then answers `short_offsets`, count them and ask again.
Choice choose_form(const Features& features);

/// The layout of the balanced form. `longest_segment` is at least `usual_segment`.
struct Balancing {
  int lanes;            ///< The lanes of a slice.
  int usual_segment;    ///< A row with longer segments is split over more lanes.
  int longest_segment;  ///< A row with all lanes and longer segments gets more slices.
  std::int64_t window;  ///< Sigma: the number of neighbouring rows that are sorted by length.
  int panels = 1;       ///< The column panels, which are multiplied one after the other.
  bool reorder_columns = false;  ///< The most used come first, and each product permutes x.
  int shares_per_thread = 1;     ///< On the host, further shares go to whichever thread is free.
  bool high_occupancy = false;   ///< A GPU runs more threads, each with fewer loads in flight.
};

/// Where entries have not been counted, this assumes that all are scattered and popular. If it then
/// answers with panels or reordered columns, count them and ask again.
Balancing choose_balancing(const Features& features);

/// The elements of x that stay in a GPU's cache while the matrix streams through it; 0 if unknown.
std::int64_t panel_columns(const Features& features);

/// A column with at least this many entries is popular.
std::int64_t popular_uses(const Features& features);

/// Whether `short_offsets` and `balanced` can number the rows and columns.
bool fits_slices(std::int64_t rows, std::int64_t columns);

}  // namespace facet::sparse::detail
