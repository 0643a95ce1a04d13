#pragma once

#include <facet/sparse/plan.hpp>

#include <cstdint>
#include <optional>
#include <string>

/// Every choice of a plan, as pure functions of what it has seen.
namespace facet::sparse::detail {

struct Survey {
  bool on_host = true;
  int concurrency = 1;
  bool fast_packed = false;  ///< The device has a tuned kernel for these values.
  ElementType values = ElementType::f64;
  std::int64_t vectors = 1;

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  std::int64_t longest_row = 0;

  /// The slots, idle ones included, of slices with short offsets; if they have been counted.
  std::optional<std::int64_t> slots{};
};

struct Choice {
  Form form;
  std::string reason;
};

/// Counting slots takes a pass over the entries. So where they have not been counted, this assumes
/// that none would be idle; if it then answers `short_offsets`, count them and ask again.
Choice choose_form(const Survey& survey);

/// Whether `short_offsets` and `balanced` can number the rows and columns.
bool fits_slices(std::int64_t rows, std::int64_t columns);

}  // namespace facet::sparse::detail
