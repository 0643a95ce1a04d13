#pragma once

#include <facet/exec/dispatch.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <vector>

namespace facet::detail {

/// Lets one thread at a time use a GPU instance, whatever its context. Kokkos's reductions and
/// scans on a CUDA instance share one workspace and one place for their result, and take no lock.
class InstanceLock {
 public:
  /// Waits until no other lock holds an equal instance. A host instance needs no lock.
  explicit InstanceLock(const Instance& instance) {
    if (is_host(instance)) return;
    const auto is_equal = [&](const Instance* other) { return *other == instance; };
    std::unique_lock lock(mutex);
    unlocked.wait(lock, [&] { return std::ranges::none_of(locked, is_equal); });
    instance_ = locked.emplace_back(&instance);
  }
  InstanceLock(const InstanceLock&) = delete;
  InstanceLock& operator=(const InstanceLock&) = delete;

  ~InstanceLock() {
    if (instance_ == nullptr) return;
    const std::lock_guard lock(mutex);
    std::erase(locked, instance_);
    unlocked.notify_all();
  }

 private:
  static inline std::mutex mutex;
  static inline std::condition_variable unlocked;
  static inline std::vector<const Instance*> locked;

  const Instance* instance_ = nullptr;
};

}  // namespace facet::detail
