#pragma once

#include <facet/array/array.hpp>
#include <facet/array/buffer.hpp>
#include <facet/array/event.hpp>

#include <memory>
#include <span>
#include <utility>

#include "work.hpp"

// The storage of an Array, and copies between Arrays.
namespace facet::detail {

/// What the copies and slices of an Array share: the memory, and the order of the work on it.
struct ArrayStorage {
  /// Storages that show the same memory are given the same `shared_order`.
  ArrayStorage(Location where, Buffer bytes,
               std::shared_ptr<WorkOrder> shared_order = std::make_shared<WorkOrder>())
      : location(std::move(where)), buffer(std::move(bytes)), order(std::move(shared_order)) {}
  ArrayStorage(const ArrayStorage&) = delete;
  ArrayStorage& operator=(const ArrayStorage&) = delete;
  ~ArrayStorage();

  Location location;
  Buffer buffer;
  const std::shared_ptr<WorkOrder> order;
};

/// Throws `ValueError` unless the array is `writable`.
void check_writable(const Array& array);

/// Throws `UnreachableError` unless kernels on `instance` can use the array.
void check_reaches(const Instance& instance, const Array& array);

/// The Arrays among the arguments of a fill.
std::span<const Array> arrays_in(const ColumnList& list);

/// The order in which a copy of the array is best laid out.
inline Order order_of(const Array& array) {
  return array.is_contiguous() || !array.is_contiguous(Order::column_major) ? Order::row_major
                                                                            : Order::column_major;
}

/// The instance that copies between two locations: that of a GPU's own memory, or else the host's.
Instance instance_for_copy(const Location& to, const Location& from);

/// Queues a copy between two buffers of one size, on their `instance_for_copy`. It orders no work.
void queue_copy(const Instance& instance, const Buffer& to, const Buffer& from);

/// Queues a copy into `to`, which is contiguous and has the type and shape of `from`.
Event transfer(const Array& to, const Array& from,
               const std::shared_ptr<DeferredFrees>& frees = {});

}  // namespace facet::detail
