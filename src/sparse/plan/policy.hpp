#pragma once

#include <facet/exec/limits.hpp>
#include <facet/sparse/plan.hpp>

#include <cstdint>
#include <optional>
#include <string>

/// Every choice of a plan, as pure functions of what it has seen.
namespace facet::sparse::detail {

/// A slice on the host has enough lanes to hide the latency of an addition.
inline constexpr int host_lanes = 8;

/// A slice has no more lanes than the widest wavefront.
inline constexpr int most_lanes = 64;

/// The lanes of a slice. On a GPU these are all that run in step.
int slice_lanes(const facet::detail::DeviceLimits& device);

/// Whether a compute unit runs the six teams of 256 that `Balancing::more_threads` needs.
bool allows_more_threads(const facet::detail::DeviceLimits& device);

struct Survey {
  facet::detail::DeviceLimits device{};
  int packed_lanes = 1;  ///< The elements of a packed matrix that the device takes at once.
  ElementType values = ElementType::f64;
  std::int64_t vectors = 1;

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  std::int64_t longest_row = 0;

  /// The slots, idle ones included, of slices with short offsets; if they have been counted.
  std::optional<std::int64_t> slots{};

  /// The entries of rows that span more than `panel_columns`; if they have been counted.
  std::optional<std::int64_t> scattered_entries{};

  /// The entries of columns that have at least `popular_uses`; if they have been counted.
  std::optional<std::int64_t> popular_entries{};
};

struct Choice {
  Form form;
  std::string reason;
};

/// Counting slots takes a pass over the entries. So where they have not been counted, this assumes
/// that none would be idle; if it then answers `short_offsets`, count them and ask again.
Choice choose_form(const Survey& survey);

/// The layout of the balanced form. `longest_piece` is at least `usual_piece`.
struct Balancing {
  int lanes;            ///< Of a slice.
  int usual_piece;      ///< A row takes more lanes of a slice until its pieces are no longer.
  int longest_piece;    ///< A row with all lanes takes more slices until its pieces are no longer.
  std::int64_t window;  ///< So many neighbouring rows are sorted by length.
  int panels = 1;       ///< Ranges of columns that are multiplied one after the other.
  bool reorder_columns = false;  ///< The most used come first, and each product copies x to match.
  int parts_per_thread = 1;      ///< On the host. With several, free threads take more of them.
  bool more_threads = false;     ///< On a GPU, with fewer loads in flight for each.
};

/// Where entries have not been counted, this assumes that all are scattered and popular. If it then
/// answers with panels or reordered columns, count them and ask again.
Balancing choose_balancing(const Survey& survey);

/// As many elements of x as a GPU's cache keeps while the matrix streams through it; 0 if unknown.
std::int64_t panel_columns(const Survey& survey);

/// The entries that make a column popular.
std::int64_t popular_uses(const Survey& survey);

/// Whether `short_offsets` and `balanced` can number the rows and columns.
bool fits_slices(std::int64_t rows, std::int64_t columns);

}  // namespace facet::sparse::detail
