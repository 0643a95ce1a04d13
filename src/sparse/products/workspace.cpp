#include "workspace.hpp"

#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "exec/events.hpp"
#include "sparse/storage.hpp"

namespace facet::sparse::detail {
namespace {

Buffer allocate_work_space(const Instance& instance, WorkSpaceSize size) {
  Buffer buffer = Buffer::allocate(instance, "sparse::work_space", size.bytes);
  if (size.zero_bytes > 0) clear(instance, buffer.part(0, size.zero_bytes));
  return buffer;
}

/// A product on the host is done when its call returns, so it borrows a work space for the call.
class HostWorkSpaces {
 public:
  HostWorkSpaces(const Instance& home, WorkSpaceSize size)
      : size_(size), idle_{allocate_work_space(home, size)} {}

  template <class Body>
  void use(const Instance& instance, const Body& body) {
    std::list<Buffer> own = take();
    if (own.empty()) own.push_back(allocate_work_space(instance, size_));
    body(static_cast<std::byte*>(own.front().data()));
    const std::scoped_lock lock(mutex_);
    idle_.splice(idle_.begin(), own);
  }

 private:
  /// One work space, or none if all are in use. Moving a list's node allocates nothing.
  std::list<Buffer> take() {
    std::list<Buffer> taken;
    const std::scoped_lock lock(mutex_);
    if (!idle_.empty()) taken.splice(taken.begin(), idle_, idle_.begin());
    return taken;
  }

  WorkSpaceSize size_;
  std::mutex mutex_;
  std::list<Buffer> idle_;
};

/// A product on a GPU outlasts its call, so each is queued behind the one before.
class GpuWorkSpace {
 public:
  GpuWorkSpace(const Instance& home, WorkSpaceSize size)
      : home_(home), buffer_(allocate_work_space(home, size)) {
    if (size.zero_bytes > 0) fence(home, "facet::sparse::work_space");
  }

  // An event costs as much as a small product, so one on the home instance is marked only when
  // another instance needs it. Other instances may be gone by the next call, and get theirs at
  // once.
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
  static std::shared_ptr<facet::detail::Marks> end_of(const Instance& instance) {
    auto end = facet::detail::mark(instance);
    if (!end) fence(instance, "facet::sparse::work_space");
    return end;
  }

  Instance home_;
  Buffer buffer_;
  std::mutex mutex_;
  bool last_at_home_ = false;
  std::shared_ptr<facet::detail::Marks> last_end_;
};

template <class WorkSpaces>
Multiplier sharing(const Instance& home, WorkSpaceSize size,
                   const MultiplierWithWorkSpace& multiply) {
  const auto shared = std::make_shared<WorkSpaces>(home, size);
  return [shared, multiply](const Instance& on, const Product& product) {
    shared->use(on, [&](std::byte* work_space) { multiply(on, product, work_space); });
  };
}

}  // namespace

Multiplier with_work_space(const Instance& home, WorkSpaceSize size,
                           const MultiplierWithWorkSpace& multiply) {
  if (size.bytes == 0) {
    return
        [multiply](const Instance& on, const Product& product) { multiply(on, product, nullptr); };
  }
  return is_host(home) ? sharing<HostWorkSpaces>(home, size, multiply)
                       : sharing<GpuWorkSpace>(home, size, multiply);
}

}  // namespace facet::sparse::detail
