#pragma once

#include <facet/array/array.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "array/storage.hpp"

namespace facet::detail {

/// Blocks of one memory space of one device. A block comes back when its last Array goes, and
/// serves the next call on the same instance at once, and other instances when its work is done.
/// The pool holds at most twice the most that was ever in use at one time, and 64 MiB.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  explicit Pool(MemoryKind memory) : memory_(memory) {}

  /// Memory of `home`, which `writer` can overwrite with no wait. Throws `OutOfMemoryError`.
  Array take(const Instance& home, const Instance& writer, ElementType type, const Shape& shape,
             Order order);

  /// Frees the spare blocks, after the work on them.
  void trim();

  /// From now on, a block that comes back is freed.
  void close();

  [[nodiscard]] std::size_t bytes() const;

 private:
  using Block = std::unique_ptr<ArrayStorage>;

  Block find_spare(const Instance& writer, std::size_t size);
  void give_back(Block block) noexcept;

  MemoryKind memory_;
  mutable std::mutex mutex_;
  std::map<std::size_t, std::vector<Block>> spare_;  ///< by size
  std::size_t spare_bytes_ = 0, used_bytes_ = 0, peak_bytes_ = 0;
  bool closed_ = false;
};

}  // namespace facet::detail
