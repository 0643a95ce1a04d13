#pragma once

#include <facet/device/facts.hpp>
#include <facet/ops/error.hpp>
#include <facet/ops/table.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace facet {

/// All that the placement of a call depends on.
struct PlacementQuery {
  std::string operation;
  std::vector<ElementType> types{};

  /// For each input that is on a device of the machine, that device's position.
  std::vector<std::size_t> holders{};

  /// A device name or filter, as for `parse_device_request`.
  std::string request{};

  /// Whether a request that cannot be met loses its back end, kind and index.
  bool soft = false;
};

struct Placement {
  std::size_t device;  ///< A position in the machine.
  std::size_t kernel;  ///< A position among the kernels.

  /// The line for the log: the call, its device, and the reason.
  std::string log;
};

/// Chooses among the devices that have a kernel and match the request: the one that holds the most
/// inputs, then by kernel priority, by `is_better`, and by lower index. It is a pure function, so
/// the machine may be a described one. Throws `DeviceNameError`, `NoKernelError`,
/// `UnmetRequestError` and `MissingDeviceKindError`.
Placement place(std::span<const Device> machine, std::span<const Kernel> kernels,
                const PlacementQuery& query);

}  // namespace facet
