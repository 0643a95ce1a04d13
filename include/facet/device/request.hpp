#pragma once

#include <facet/device/facts.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace facet {

/// One device name or filter, parsed. A field with no value matches every device.
struct DevicePattern {
  std::optional<std::string> job{};
  std::optional<int> replica{};
  std::optional<int> task{};
  std::optional<std::string> backend{};
  std::optional<DeviceKind> kind{};
  std::optional<int> index{};

  /// As in a filter, the index counts only the devices of this back end and kind.
  bool index_is_relative = false;

  bool operator==(const DevicePattern&) const = default;
};

/// Parses device names (`/job:sim/device:GPU:1`, `/gpu:*`) and filters (`cuda:gpu:1`, `openmp`),
/// with commas between fallbacks, into a pattern each. Empty text gives one that matches all.
/// Throws `DeviceNameError`.
std::vector<DevicePattern> parse_device_request(std::string_view text);

/// Whether `device` fits the pattern. A relative index counts within `machine`, by kind and index.
bool matches(const DevicePattern& pattern, const Device& device, std::span<const Device> machine);

}  // namespace facet
