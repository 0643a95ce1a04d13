#pragma once

#include <facet/histogram/axis.hpp>

#include <cstdint>
#include <optional>
#include <string>

#include "json_node.hpp"

namespace facet::io::detail {

/// The cells that a file has along an axis. Other libraries may keep just one of the flow bins.
struct StoredAxis {
  explicit StoredAxis(const JsonNode& node);

  [[nodiscard]] std::int64_t extent() const {
    return bins + (underflow ? 1 : 0) + (overflow ? 1 : 0);
  }

  /// Where the first stored cell lies on Facet's axis, which has both flow bins or none.
  [[nodiscard]] std::int64_t offset() const { return overflow && !underflow ? 1 : 0; }

  std::int64_t bins = 2;
  bool underflow = false;
  bool overflow = false;
};

/// Reading may take time and memory for each bin, so check the number of bins first.
Axis read_axis(const JsonNode& node);

/// What Facet wrote in the `writer_info` of a histogram or an axis.
std::optional<JsonNode> facet_info(const JsonNode& node);

/// The label in the `metadata` of a histogram or an axis, or the name there if it is missing or
/// empty.
std::optional<std::string> stored_label(const JsonNode& node);

}  // namespace facet::io::detail
