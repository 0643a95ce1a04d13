#pragma once

#include <facet/core/error.hpp>

#include <cstddef>
#include <string>

namespace facet {

/// Text that names no aspect. The message suggests the nearest name.
class UnknownAspectError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// Text that is neither a device name nor a filter.
class DeviceNameError : public ValueError {
 public:
  DeviceNameError(const std::string& message, std::size_t position)
      : ValueError(message), position_(position) {}

  /// Where in the text the fault starts, counted from 0.
  [[nodiscard]] std::size_t position() const noexcept { return position_; }

 private:
  std::size_t position_;
};

/// No device fits what was asked. The message says of each device why not.
class NoDeviceError : public Error {
 public:
  using Error::Error;
};

/// Kokkos is not running where a call needs it, or cannot start on this machine.
class InitializationError : public Error {
 public:
  using Error::Error;
};

}  // namespace facet
