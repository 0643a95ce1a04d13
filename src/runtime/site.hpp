#pragma once

#include <facet/array/array.hpp>
#include <facet/device/facts.hpp>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "array/storage.hpp"
#include "pool.hpp"

namespace facet::detail {

/// Lets one thread at a time have each instance, whatever its context. Kokkos's reductions and
/// scans on a CUDA instance share its work space and the place of their result, and take no lock.
class Turn {
 public:
  /// Waits until no other turn has an equal instance.
  explicit Turn(const Instance& instance);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  static inline std::mutex mutex;
  static inline std::condition_variable ended;
  static inline std::vector<const Instance*> taken;

  const Instance& instance_;
};

/// What a context has on one of its devices.
class Site {
 public:
  Site(const Device& device, std::shared_ptr<Retired> retired)
      : device_(device), retired_(std::move(retired)) {}

  [[nodiscard]] const Device& device() const { return device_; }

  /// Made at its first use, since it costs a context on a GPU other than Kokkos's own.
  const Instance& instance();

  /// Whether an instance runs on this device.
  [[nodiscard]] bool runs(const Instance& instance) const;

  /// Memory for work on `instance`. Throws `OutOfMemoryError` if there is none even after all
  /// that is spare has been freed.
  Array take(const Instance& instance, ElementType type, const Shape& shape, Order order);

  /// Queues a copy of an array from another device.
  Array fetch(const Instance& instance, const Array& array);

  void release_memory();
  void close();

  [[nodiscard]] std::size_t pool_bytes() const { return own_->bytes() + pinned_->bytes(); }

 private:
  const Device& device_;
  std::shared_ptr<Retired> retired_;
  std::shared_ptr<Pool> own_ = std::make_shared<Pool>(MemoryKind::device);
  std::shared_ptr<Pool> pinned_ = std::make_shared<Pool>(MemoryKind::pinned);

  std::mutex mutex_;
  std::atomic<bool> has_instance_ = false;
  std::optional<Instance> instance_;
};

}  // namespace facet::detail
