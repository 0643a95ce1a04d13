#pragma once

#include <facet/core/error.hpp>
#include <facet/device/error.hpp>

namespace facet {

/// A name that is not in the table. The message lists those that are.
class UnknownOperationError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// No kind of device has a kernel for the inputs' types. The message lists the kernels.
class NoKernelError : public TypeError {
 public:
  using TypeError::TypeError;
};

/// No device that has a kernel matches the request. The message quotes it and lists the devices.
class UnmetRequestError : public NoDeviceError {
 public:
  using NoDeviceError::NoDeviceError;
};

/// There are kernels for the inputs' types, but only for kinds of device that the machine lacks.
class MissingDeviceKindError : public NoDeviceError {
 public:
  using NoDeviceError::NoDeviceError;
};

}  // namespace facet
