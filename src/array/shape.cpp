#include <facet/array/shape.hpp>
#include <facet/core/error.hpp>
#include <facet/core/message.hpp>

namespace facet {

using detail::message;

void Shape::refuse_rank() {
  throw LimitError(message("an array has at most ", limits::rank, " dimensions"));
}

std::string to_string(const Shape& shape) {
  return message("(", detail::join_text(shape, ", "), shape.rank() == 1 ? ",)" : ")");
}

std::int64_t element_count(const Shape& shape) {
  // So many elements of 16 bytes still have a size that fits 63 bits.
  constexpr std::int64_t most = std::int64_t{1} << 58;
  std::int64_t product = 1;
  bool empty = false;
  for (const std::int64_t extent : shape) {
    if (extent < 0) throw ShapeError(message("the shape ", to_string(shape), " is negative"));
    empty = empty || extent == 0;
    if (extent > 0 && (__builtin_mul_overflow(product, extent, &product) || product > most)) {
      throw OutOfMemoryError(
          message("an array of shape ", to_string(shape), " is more than can be addressed"));
    }
  }
  return empty ? 0 : product;
}

ArrayStrides contiguous_strides(const Shape& shape, Order order) {
  (void)element_count(shape);
  ArrayStrides strides = shape;
  std::int64_t stride = 1;
  for (int step = 0; step < shape.rank(); ++step) {
    const int d = order == Order::column_major ? step : shape.rank() - 1 - step;
    strides[d] = stride;
    stride *= std::max<std::int64_t>(shape[d], 1);
  }
  return strides;
}

Shape broadcast(const Shape& left, const Shape& right) {
  const bool left_is_longer = left.rank() >= right.rank();
  Shape result = left_is_longer ? left : right;
  const Shape& shorter = left_is_longer ? right : left;
  for (int d = 0; d < shorter.rank(); ++d) {
    std::int64_t& extent = result[result.rank() - shorter.rank() + d];
    if (extent == 1) extent = shorter[d];
    if (extent != shorter[d] && shorter[d] != 1) {
      throw ShapeError(message("the shapes ", to_string(left), " and ", to_string(right),
                               " do not broadcast: from the last, extents must be equal or 1"));
    }
  }
  return result;
}

}  // namespace facet
