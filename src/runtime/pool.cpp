#include "pool.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <utility>

namespace facet::detail {
namespace {

/// Rounds up to one of sixteen sizes per power of two, so that similar lengths share a size.
std::size_t size_class_of(std::size_t bytes) {
  const std::size_t unit = std::max<std::size_t>(std::bit_floor(bytes) / 16, 256);
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace

Pool::OwnedStorage Pool::find_spare(const Instance& writer, std::size_t size) {
  const auto found = spare_.find(size);
  if (found == spare_.end()) return nullptr;
  std::vector<OwnedStorage>& storages = found->second;
  // The storage that came back last is the likeliest to be in cache.
  for (auto storage = storages.end(); storage != storages.begin();) {
    if (!(*--storage)->order->is_free_for(writer)) continue;
    OwnedStorage taken = std::move(*storage);
    storages.erase(storage);
    spare_bytes_ -= size;
    return taken;
  }
  return nullptr;
}

Array Pool::take(const Instance& home, const Instance& writer, ElementType type, const Shape& shape,
                 Order order) {
  const std::size_t size =
      size_class_of(static_cast<std::size_t>(element_count(shape)) * size_of(type));
  std::unique_lock lock(mutex_);
  OwnedStorage storage = find_spare(writer, size);
  if (storage) {
    storage->location.instance = home;
  } else {
    constexpr std::size_t slack = std::size_t{64} << 20U;
    const std::size_t needed = used_bytes_ + size;
    const bool holds_too_much = needed + spare_bytes_ > 2 * std::max(peak_bytes_, needed) + slack;
    lock.unlock();
    if (holds_too_much) trim();
    const Location location(home, memory_);
    storage = std::make_unique<ArrayStorage>(location, Buffer::allocate(location, "pool", size));
    lock.lock();
  }
  used_bytes_ += size;
  peak_bytes_ = std::max(peak_bytes_, used_bytes_);
  lock.unlock();
  auto deleter = [origin = weak_from_this()](ArrayStorage* last) {
    OwnedStorage unused(last);
    if (const auto pool = origin.lock()) pool->give_back(std::move(unused));
  };
  return {std::shared_ptr<ArrayStorage>(storage.release(), std::move(deleter)), type, shape, order};
}

void Pool::give_back(OwnedStorage storage) noexcept {
  const std::size_t size = storage->buffer.size();
  const std::lock_guard lock(mutex_);
  used_bytes_ -= size;
  try {
    spare_[size].push_back(std::move(storage));
    spare_bytes_ += size;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the storage is freed instead
  }
}

void Pool::trim() {
  std::unique_lock lock(mutex_);
  const auto spare = std::exchange(spare_, {});
  spare_bytes_ = 0;
  lock.unlock();
  for (const auto& entry : spare) {
    for (const OwnedStorage& storage : entry.second) storage->order->wait();
  }
}

std::size_t Pool::bytes() const {
  const std::lock_guard lock(mutex_);
  return used_bytes_ + spare_bytes_;
}

}  // namespace facet::detail
