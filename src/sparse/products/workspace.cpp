#include <list>
#include <memory>
#include <mutex>

#include "exec/events.hpp"
#include "product.hpp"
#include "sparse/storage.hpp"

namespace facet::sparse::detail {
namespace {

Buffer allocate_workspace(const Instance& instance, WorkspaceSize size) {
  Buffer buffer = Buffer::allocate(instance, "sparse::workspace", size.bytes);
  if (size.zero_bytes > 0) clear(instance, buffer.part(0, size.zero_bytes));
  return buffer;
}

/// A product on the host is done when its call returns, so it borrows a workspace for the call.
class HostWorkspaces {
 public:
  HostWorkspaces(const Instance& home, WorkspaceSize size)
      : size_(size), idle_{allocate_workspace(home, size)} {}

  template <class Body>
  void use(const Instance& instance, const Body& body) {
    std::list<Buffer> own;  // Moving a node from one list to another allocates nothing.
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) own.splice(own.begin(), idle_, idle_.begin());
    lock.unlock();
    if (own.empty()) own.push_back(allocate_workspace(instance, size_));
    body(static_cast<std::byte*>(own.front().data()));
    lock.lock();
    idle_.splice(idle_.begin(), own);
  }

 private:
  WorkspaceSize size_;
  std::mutex mutex_;
  std::list<Buffer> idle_;
};

/// A product on a GPU outlasts its call, so each is queued behind the one before.
class GpuWorkspace {
 public:
  GpuWorkspace(const Instance& home, WorkspaceSize size)
      : home_(home), buffer_(allocate_workspace(home, size)) {
    if (size.zero_bytes > 0) fence(home, "facet::sparse::workspace");
  }

  // Recording an event costs as much as a small product, so the home instance records one only when
  // another instance must wait for it. Any other instance may be destroyed before the next call,
  // and so records its event at once.
  template <class Body>
  void use(const Instance& instance, const Body& body) {
    const std::scoped_lock lock(mutex_);
    const bool at_home = instance == home_;
    if (last_at_home_ && !at_home) last_end_ = end_of(home_);
    if (last_end_) facet::detail::enqueue_wait(instance, *last_end_);
    body(static_cast<std::byte*>(buffer_.data()));
    last_end_ = at_home ? nullptr : end_of(instance);
    last_at_home_ = at_home;
  }

 private:
  /// Marks the end of the instance's work so far. A back end that has no events waits for it.
  static std::shared_ptr<facet::detail::GpuEvent> end_of(const Instance& instance) {
    auto end = facet::detail::record_event(instance);
    if (!end) fence(instance, "facet::sparse::workspace");
    return end;
  }

  Instance home_;
  Buffer buffer_;
  std::mutex mutex_;
  bool last_at_home_ = false;
  std::shared_ptr<facet::detail::GpuEvent> last_end_;
};

template <class Workspaces>
Multiplier sharing(const Instance& home, WorkspaceSize size,
                   const MultiplierWithWorkspace& multiply) {
  const auto shared = std::make_shared<Workspaces>(home, size);
  return [shared, multiply](const Instance& on, const Product& product) {
    shared->use(on, [&](std::byte* workspace) { multiply(on, product, workspace); });
  };
}

}  // namespace

Multiplier with_workspace(const Instance& home, WorkspaceSize size,
                          const MultiplierWithWorkspace& multiply) {
  if (size.bytes == 0) {
    return
        [multiply](const Instance& on, const Product& product) { multiply(on, product, nullptr); };
  }
  return is_host(home) ? sharing<HostWorkspaces>(home, size, multiply)
                       : sharing<GpuWorkspace>(home, size, multiply);
}

}  // namespace facet::sparse::detail
