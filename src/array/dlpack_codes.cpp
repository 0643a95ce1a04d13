#include <facet/array/detail/dlpack_codes.hpp>
#include <facet/core/message.hpp>

#include <array>

#include "device/backend/probe.hpp"
#include "exec/events.hpp"

namespace facet::detail {
namespace {

constexpr std::int32_t dlpack_cpu = 1;

/// DLPack's device for a location. Its type is 0 if DLPack has no number for it.
DlpackDevice dlpack_device_of(const Location& location) {
  const DlpackCodes gpu = dlpack_codes();
  if (location.memory == MemoryKind::device && !is_host(location.instance)) {
    return {gpu.own, ordinal_of(location.instance).value_or(0)};
  }
  // With no GPU back end, shared and pinned memory are the host's own.
  if (location.memory == MemoryKind::device || runs_on_host<Kokkos::DefaultExecutionSpace>) {
    return {dlpack_cpu, 0};
  }
  return {location.memory == MemoryKind::shared ? gpu.shared : gpu.pinned, 0};
}

}  // namespace

std::uint8_t dlpack_type_code(ElementType type) {
  constexpr std::array<std::uint8_t, 5> by_kind{6, 0, 1, 2, 5};
  return by_kind.at(static_cast<std::size_t>(facet::kind_of(type)));
}

ElementType type_from_dlpack(int code, int bits, int lanes) {
  for (int position = 0; position < ElementTypes::size && lanes == 1; ++position) {
    const auto type = static_cast<ElementType>(position);
    if (dlpack_type_code(type) == code && static_cast<int>(size_of(type)) * 8 == bits) return type;
  }
  throw TypeError(message("Facet has no element type for DLPack's code ", code, " with ", bits,
                          " bits and ", lanes, " lanes; convert the tensor first"));
}

DlpackDevice dlpack_device(const Instance& instance) {
  const Location location(instance);
  const DlpackDevice device = dlpack_device_of(location);
  if (device.type != 0) return device;
  throw UnreachableError(
      message("Facet cannot name ", to_string(location), " in DLPack; copy the array to the host"));
}

Location location_from_dlpack(const Instance& instance, DlpackDevice device) {
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::shared, MemoryKind::pinned}) {
    const Location location(instance, kind);
    const DlpackDevice own = dlpack_device_of(location);
    const bool in_gpu = kind == MemoryKind::device && !is_host(instance);
    if (own.type != 0 && own.type == device.type && (!in_gpu || own.id == device.id)) {
      return {instance, kind};
    }
  }
  throw UnreachableError(message("the tensor is on DLPack's device ", device.id, " of type ",
                                 device.type, ", and not in ", to_string(Location(instance)),
                                 "; give an instance of its own device"));
}

}  // namespace facet::detail
