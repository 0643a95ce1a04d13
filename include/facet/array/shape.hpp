#pragma once

#include <facet/core/limits.hpp>
#include <facet/core/order.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace facet {

/// A number for each dimension of an array: its extents, or its strides in elements. A scalar
/// has no numbers.
class Shape {
 public:
  Shape() = default;

  /// Throws `LimitError` for more than `limits::rank` numbers, as `push_back` does.
  Shape(std::initializer_list<std::int64_t> numbers)
      : Shape(std::span(numbers.begin(), numbers.size())) {}

  explicit Shape(std::span<const std::int64_t> numbers) {
    for (const std::int64_t number : numbers) push_back(number);
  }

  void push_back(std::int64_t number) {
    if (rank_ == limits::rank) refuse_rank();
    (*this)[rank_++] = number;
  }

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] const std::int64_t* begin() const { return numbers_.data(); }
  [[nodiscard]] const std::int64_t* end() const { return begin() + rank_; }
  std::int64_t operator[](int d) const { return numbers_[static_cast<std::size_t>(d)]; }
  std::int64_t& operator[](int d) { return numbers_[static_cast<std::size_t>(d)]; }

  bool operator==(const Shape& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

 private:
  [[noreturn]] static void refuse_rank();

  std::array<std::int64_t, limits::rank> numbers_{};
  int rank_ = 0;
};

using ArrayStrides = Shape;

/// As NumPy prints it: "()", "(3,)", "(2, 3)".
std::string to_string(const Shape& shape);

/// The number of elements. Throws `ShapeError` for a negative extent, and `OutOfMemoryError` if
/// they are more than could be addressed.
std::int64_t element_count(const Shape& shape);

/// The strides of an array with no gaps. Throws as `element_count` does.
ArrayStrides contiguous_strides(const Shape& shape, Order order = Order::row_major);

/// The shape to which both broadcast by NumPy's rule. Throws `ShapeError` if there is none.
Shape broadcast(const Shape& left, const Shape& right);

}  // namespace facet
