#pragma once

// Exchange with other libraries, with no copy. Only this header needs DLPack's, in any version from
// 0.6 on, and no other includes it. `Managed` is `DLManagedTensor`, or from DLPack 1.0 on,
// `DLManagedTensorVersioned`.

#include <facet/array/array.hpp>
#include <facet/array/detail/dlpack_codes.hpp>
#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

#include <dlpack/dlpack.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace facet {

template <class Managed>
concept ManagedTensor = std::same_as<decltype(Managed::dl_tensor), DLTensor>;

namespace detail {

template <class Managed>
concept VersionedTensor = requires(Managed tensor) { tensor.version.major; };

inline constexpr std::uint64_t dlpack_read_only = 1;

template <class Managed>
struct ExportedTensor {
  Array array;
  Shape shape;
  ArrayStrides strides;
  Managed managed{};
};

}  // namespace detail

/// A tensor that keeps the Array alive until its deleter is called. `consumer` is the instance on
/// which the other library goes on: as for `Array::view`, it waits for the work on the Array. The
/// tensor names the consumer's device, also for shared and pinned memory, since PyTorch refuses
/// DLPack's own device types for those.
/// Throws `UnreachableError`, and `ValueError` for a read-only Array unless `Managed` can say so.
template <ManagedTensor Managed = DLManagedTensor>
[[nodiscard]] Managed* to_dlpack(const Instance& consumer, const Array& array) {
  using Exported = detail::ExportedTensor<Managed>;
  const detail::DlpackDevice device = detail::dlpack_device(consumer);
  array.lend(consumer, array.writable() || !detail::VersionedTensor<Managed>);

  auto* exported = new Exported{array, array.shape(), array.strides()};
  Managed& managed = exported->managed;
  managed.dl_tensor = {array.data(),
                       {static_cast<DLDeviceType>(device.type), device.id},
                       array.rank(),
                       {detail::dlpack_type_code(array.type()),
                        static_cast<std::uint8_t>(8 * size_of(array.type())), 1},
                       &exported->shape[0],
                       &exported->strides[0],
                       0};
  managed.manager_ctx = exported;
  managed.deleter = [](Managed* self) { delete static_cast<Exported*>(self->manager_ctx); };
  if constexpr (detail::VersionedTensor<Managed>) {
    managed.version = {1, 0};
    managed.flags = array.writable() ? 0 : detail::dlpack_read_only;
  }
  return &managed;
}

/// Takes over a tensor whose producer has ordered its work before that of `instance`, and calls its
/// deleter when the Array and all work on it are gone. Throws `TypeError`, `UnreachableError` if it
/// is not on the instance's device, and what `Array::wrap` throws; the caller then still owns it.
template <ManagedTensor Managed>
[[nodiscard]] Array from_dlpack(const Instance& instance, Managed* managed) {
  if (managed == nullptr) throw ValueError("the DLPack tensor is null");
  bool read_only = false;
  if constexpr (detail::VersionedTensor<Managed>) {
    if (managed->version.major != 1) {
      throw ValueError(detail::message("Facet reads DLPack 1, and not ", managed->version.major));
    }
    read_only = (managed->flags & detail::dlpack_read_only) != 0;
  }
  const DLTensor& tensor = managed->dl_tensor;
  if (tensor.ndim < 0 || (tensor.ndim > 0 && tensor.shape == nullptr)) {
    throw ShapeError(detail::message("the DLPack tensor has no shape for its rank ", tensor.ndim));
  }
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  const Shape shape(std::span<const std::int64_t>(tensor.shape, rank));
  const ArrayStrides strides =
      tensor.strides == nullptr ? contiguous_strides(shape)
                                : ArrayStrides(std::span<const std::int64_t>(tensor.strides, rank));
  const ElementType type =
      detail::type_from_dlpack(tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes);
  const Location location = detail::location_from_dlpack(
      instance, {static_cast<std::int32_t>(tensor.device.device_type), tensor.device.device_id});

  void* data = static_cast<char*>(tensor.data) + (tensor.data != nullptr ? tensor.byte_offset : 0);
  const auto release = [](Managed* self) {
    if (self->deleter != nullptr) self->deleter(self);
  };
  // The owner gets the tensor only when nothing can throw any more.
  const auto owner =
      std::make_shared<std::unique_ptr<Managed, void (*)(Managed*)>>(nullptr, release);
  Array array =
      read_only ? Array::wrap(location, static_cast<const void*>(data), type, shape, strides, owner)
                : Array::wrap(location, data, type, shape, strides, owner);
  owner->reset(managed);
  return array;
}

}  // namespace facet
