#pragma once

#include <facet/array/array.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "array/storage.hpp"

namespace facet::detail {

/// A caching allocator for one memory space of one device. A storage comes back when its last Array
/// goes. It can then serve the same instance at once, and other instances when its work is done.
/// The pool holds at most twice its peak use, plus 64 MiB. A storage that outlives it is freed.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  explicit Pool(MemoryKind memory) : memory_(memory) {}

  /// Gives an Array of the instance `home`, which `writer` can overwrite without waiting. Throws
  /// `OutOfMemoryError`.
  Array take(const Instance& home, const Instance& writer, ElementType type, const Shape& shape,
             Order order);

  /// Frees the spare storages, after the work on them.
  void trim();

  [[nodiscard]] std::size_t bytes() const;

 private:
  using OwnedStorage = std::unique_ptr<ArrayStorage>;

  OwnedStorage find_spare(const Instance& writer, std::size_t size);
  void give_back(OwnedStorage storage) noexcept;

  MemoryKind memory_;
  mutable std::mutex mutex_;
  std::map<std::size_t, std::vector<OwnedStorage>> spare_;  ///< by size
  std::size_t spare_bytes_ = 0, used_bytes_ = 0, peak_bytes_ = 0;
};

}  // namespace facet::detail
