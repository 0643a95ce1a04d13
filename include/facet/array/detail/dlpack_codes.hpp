#pragma once

#include <facet/array/location.hpp>
#include <facet/core/element_type.hpp>

#include <cstdint>

// DLPack's numbers for types and devices, which need no header of its own.
namespace facet::detail {

std::uint8_t dlpack_type_code(ElementType type);

/// Throws `TypeError` if Facet has no such type.
ElementType type_from_dlpack(int code, int bits, int lanes);

struct DlpackDevice {
  std::int32_t type;
  std::int32_t id;
};

/// The device that an instance runs on. Throws `UnreachableError` if Facet knows no number for it.
DlpackDevice dlpack_device(const Instance& instance);

/// Throws `UnreachableError` unless it is a memory space of the instance's device.
Location location_from_dlpack(const Instance& instance, DlpackDevice device);

}  // namespace facet::detail
