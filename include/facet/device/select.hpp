#pragma once

#include <facet/device/discover.hpp>
#include <facet/device/facts.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace facet {

struct SelectionOptions {
  /// A device name or filter that the device must match, as for `parse_device_request`.
  std::string request{};

  std::uint64_t min_free_memory = 0;  ///< In bytes.
  std::uint64_t min_scratch = 0;      ///< In bytes.

  /// The devices to choose from, in place of `devices()`.
  std::optional<std::vector<Device>> among{};

  /// Called only with `min_free_memory`, and only for a device that would be chosen otherwise.
  std::function<std::uint64_t(const Device&)> read_free_memory = free_memory;
};

/// The best device with every required aspect and no excluded one. The first listed wins a tie.
/// Throws `NoDeviceError` if there is none, and `DeviceNameError` for a bad request.
Device select_device(Aspects required = {}, Aspects excluded = {},
                     const SelectionOptions& options = {});

/// All devices that `select_device` would accept, best first. It throws as that does.
std::vector<Device> select_devices(Aspects required = {}, Aspects excluded = {},
                                   const SelectionOptions& options = {});

/// The best device that matches a name or filter, such as "/gpu:1", "openmp" or "gpu,cpu".
Device find_device(std::string_view request);

}  // namespace facet
