#pragma once

#include <facet/array/array.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/device/facts.hpp>
#include <facet/ops/value.hpp>

#include <any>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace facet {
namespace detail {
struct CallFrame;
}

struct OutputOptions {
  Order order = Order::row_major;  ///< The order of a new Array.

  /// The kernel copes with a caller's output that shares memory with its inputs.
  bool may_overlap = false;
};

/// What a kernel is given. The inputs are within reach of the instance, which already waits for
/// the work on them and for the call's events. The kernel queues its own work there, and need not
/// fence. It gets its outputs first, so that an error comes before anything is changed.
class Call {
 public:
  explicit Call(detail::CallFrame& frame) : frame_(frame) {}

  [[nodiscard]] std::string_view operation() const;
  [[nodiscard]] const Device& device() const;
  [[nodiscard]] const Instance& instance() const;

  [[nodiscard]] std::span<const Value> inputs() const;

  /// An input as an Array: a literal becomes one of rank 0, with the type that it was placed by.
  /// Throws `TypeError` for a composite, and `ValueError` if there is no such input.
  [[nodiscard]] Array input(std::size_t index);

  /// The call's attribute, or null if it gave none.
  template <class T>
  [[nodiscard]] const T* attribute() const {
    return std::any_cast<T>(&any_attribute());
  }

  /// The outputs that the caller gave, which are the call's first outputs.
  [[nodiscard]] std::span<const Value> given_outputs() const;

  /// The next output: the caller's if it gave one, and else uninitialised memory from the pool.
  /// Throws `TypeError`, `ShapeError` and `OverlapError` if the caller's does not fit, and
  /// `OutOfMemoryError`.
  Array output(ElementType type, const Shape& shape, const OutputOptions& options = {});

  /// Makes a value the next output. Its parts are the caller's, or come from `scratch` or `keep`.
  void add_output(Value value);

  /// Uninitialised memory from the pool, which lasts at least until the work is done.
  [[nodiscard]] Array scratch(ElementType type, const Shape& shape, Order order = Order::row_major);

  /// Keeps an Array that the kernel has made by itself until the work is done, and orders its later
  /// uses after that.
  void keep(const Array& array);

  /// Keeps anything else until the work is done, such as a View.
  void keep(const std::shared_ptr<const void>& owner);

 private:
  [[nodiscard]] const std::any& any_attribute() const;

  detail::CallFrame& frame_;
};

}  // namespace facet
