#pragma once

#include <facet/histogram/axis.hpp>

#include <cstdint>
#include <optional>
#include <string>

#include "json_node.hpp"

namespace facet::io::detail {

enum class AxisType : std::uint8_t { regular, variable, boolean };

/// The cells that a file has along an axis. Other libraries may keep just one of the flow bins.
struct StoredAxis {
  explicit StoredAxis(const JsonNode& node);

  [[nodiscard]] bool has_flow() const { return underflow || overflow; }
  [[nodiscard]] std::int64_t extent() const { return bins + int{underflow} + int{overflow}; }

  /// Where the first stored cell lies on Facet's axis, which has both flow bins or none.
  [[nodiscard]] std::int64_t offset() const { return overflow && !underflow ? 1 : 0; }

  AxisType type{};
  std::int64_t bins = 2;
  bool underflow = false;
  bool overflow = false;
};

/// Reading may take time and memory for each bin, so check the number of bins first.
Axis read_axis(const JsonNode& node);

/// What Facet wrote in the `writer_info` of a histogram or an axis.
std::optional<JsonNode> facet_info(const JsonNode& node);

/// The label in the `metadata` of a histogram or an axis; if it is missing or empty, the name.
std::optional<std::string> stored_label(const JsonNode& node);

}  // namespace facet::io::detail
