#pragma once

#include <facet/array/array.hpp>
#include <facet/device/facts.hpp>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "array/storage.hpp"
#include "pool.hpp"

namespace facet::detail {

/// The instance and the memory pools that a context has on one of its devices.
class DeviceResources {
 public:
  DeviceResources(const Device& device, std::shared_ptr<DeferredFrees> frees)
      : device_(device), frees_(std::move(frees)) {}

  [[nodiscard]] const Device& device() const { return device_; }

  /// The first call makes the instance, since on a GPU other than Kokkos's that costs a GPU
  /// context.
  const Instance& instance();

  /// Whether an instance runs on this device.
  [[nodiscard]] bool runs(const Instance& instance) const;

  /// Takes memory from the pool, for work on `instance`. Throws `OutOfMemoryError` if there is none
  /// even after all spare memory has been freed.
  Array take(const Instance& instance, ElementType type, const Shape& shape, Order order);

  /// Queues a copy of an array from another device.
  Array fetch(const Instance& instance, const Array& array);

  void release_memory();

  [[nodiscard]] std::size_t pool_bytes() const { return own_->bytes() + pinned_->bytes(); }

 private:
  const Device& device_;
  std::shared_ptr<DeferredFrees> frees_;
  std::shared_ptr<Pool> own_ = std::make_shared<Pool>(MemoryKind::device);
  std::shared_ptr<Pool> pinned_ = std::make_shared<Pool>(MemoryKind::pinned);

  std::mutex mutex_;
  std::atomic<bool> has_instance_ = false;
  std::optional<Instance> instance_;
};

}  // namespace facet::detail
