#include <facet/array/array.hpp>
#include <facet/core/message.hpp>

#include <algorithm>
#include <exception>
#include <utility>

#include "core/overlap.hpp"
#include "storage.hpp"

namespace facet {
namespace {

using detail::message;

/// The bytes that elements span, counted from element 0.
struct ByteRange {
  std::int64_t begin = 0, end = 0;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end - begin); }
};

ByteRange byte_range_of(ElementType type, const Shape& shape, const ArrayStrides& strides) {
  if (std::ranges::count(shape, 0) > 0) return {};
  constexpr std::int64_t farthest = std::int64_t{1} << 55;  // Sums of bytes then fit 63 bits.
  ByteRange range{0, 1};
  for (int d = 0; d < shape.rank(); ++d) {
    std::int64_t step = 0;
    if (__builtin_mul_overflow(shape[d] - 1, strides[d], &step) || step >= farthest ||
        step <= -farthest) {
      throw ShapeError(message("the shape ", to_string(shape), " with the strides ",
                               to_string(strides), " spans more than can be addressed"));
    }
    (step < 0 ? range.begin : range.end) += step;
  }
  const auto bytes = static_cast<std::int64_t>(size_of(type));
  return {range.begin * bytes, range.end * bytes};
}

ByteRange byte_range_of(const Array& array) {
  return byte_range_of(array.type(), array.shape(), array.strides());
}

void check_aligned(const void* data, ElementType type, std::size_t alignment) {
  if (reinterpret_cast<std::uintptr_t>(data) % alignment == 0) return;
  throw ValueError(message("the ", name(type), " elements are not aligned to ", alignment,
                           " bytes; copy them to where they are"));
}

void check_axis(const Array& array, int axis) {
  if (axis >= 0 && axis < array.rank()) return;
  throw ShapeError(message("the ", to_string(array), " has no axis ", axis));
}

}  // namespace

detail::ArrayStorage::~ArrayStorage() {
  try {
    order->free_after_work(buffer);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed device does no work
  }
}

Array::Array(std::shared_ptr<detail::ArrayStorage> storage, ElementType type, const Shape& shape,
             Order order)
    : storage_(std::move(storage)),
      data_(static_cast<std::byte*>(storage_->buffer.data())),
      shape_(shape),
      strides_(contiguous_strides(shape, order)),
      size_(element_count(shape)),
      type_(type) {}

Array::Array(const Buffer& buffer, ElementType type, const Shape& shape, Order order)
    : Array([&] {
        const ArrayStrides strides = contiguous_strides(shape, order);
        const auto owner =
            std::make_shared<Buffer>(buffer.part(0, byte_range_of(type, shape, strides).size()));
        const void* constant = buffer.data();
        return buffer.writable()
                   ? wrap(buffer.location(), buffer.data(), type, shape, strides, owner)
                   : wrap(buffer.location(), constant, type, shape, strides, owner);
      }()) {}

Array Array::wrap(const Location& location, void* data, ElementType type, const Shape& shape,
                  const ArrayStrides& strides, std::shared_ptr<const void> owner) {
  const std::int64_t size = element_count(shape);
  if (strides.rank() != shape.rank()) {
    throw ShapeError(message("the shape ", to_string(shape), " and the strides ",
                             to_string(strides), " differ in rank"));
  }
  const ByteRange range = byte_range_of(type, shape, strides);
  if (data == nullptr && size > 0) throw ValueError("the array's elements are null");
  check_aligned(data, type, size_of(type) / (kind_of(type) == ElementKind::complex ? 2 : 1));
  auto* first = static_cast<std::byte*>(data);
  Array array(std::make_shared<detail::ArrayStorage>(
                  location, Buffer(location, first + range.begin, range.size(), std::move(owner))),
              type, shape, Order::row_major);
  array.data_ = first;
  array.strides_ = strides;
  array.storage_->order->lend(location.instance, true);
  return array;
}

Array Array::wrap(const Location& location, const void* data, ElementType type, const Shape& shape,
                  const ArrayStrides& strides, std::shared_ptr<const void> owner) {
  Array array = wrap(location, const_cast<void*>(data), type, shape, strides);
  Buffer& buffer = array.storage_->buffer;
  const void* constant = buffer.data();
  buffer = Buffer(location, constant, buffer.size(), std::move(owner));
  return array;
}

Array Array::allocate(const Location& location, ElementType type, const Shape& shape, Order order) {
  const std::size_t bytes = static_cast<std::size_t>(element_count(shape)) * size_of(type);
  return {
      std::make_shared<detail::ArrayStorage>(location, Buffer::allocate(location, "array", bytes)),
      type, shape, order};
}

const Location& Array::location() const { return storage_->location; }

bool Array::is_contiguous(Order order) const {
  std::int64_t stride = 1;
  for (int step = 0; step < rank() && size_ > 0; ++step) {
    const int d = order == Order::column_major ? step : rank() - 1 - step;
    if (shape_[d] != 1 && strides_[d] != stride) return false;
    stride *= shape_[d];
  }
  return true;
}

bool Array::writable() const {
  for (int d = 0; d < rank() && size_ > 0; ++d) {
    if (shape_[d] > 1 && strides_[d] == 0) return false;
  }
  return storage_->buffer.writable();
}

Buffer Array::buffer() const {
  const ByteRange range = byte_range_of(*this);
  void* first = data_ + range.begin;
  if (storage_->buffer.writable()) return {location(), first, range.size(), storage_};
  return {location(), static_cast<const void*>(first), range.size(), storage_};
}

Array Array::slice(int axis, std::int64_t begin, std::int64_t end, std::int64_t step) const {
  check_axis(*this, axis);
  const std::int64_t extent = shape_[axis];
  const bool fits = step > 0 ? 0 <= begin && begin <= end && end <= extent
                             : step < 0 && -1 <= end && end <= begin && begin < extent;
  if (!fits) {
    throw ShapeError(message("axis ", axis, " of the ", to_string(*this), " has no slice from ",
                             begin, " to ", end, " in steps of ", step));
  }
  const std::int64_t count = begin == end ? 0 : (end - begin - (step > 0 ? 1 : -1)) / step + 1;
  Array result = *this;
  result.shape_[axis] = count;
  result.size_ = element_count(result.shape_);
  if (count > 1) result.strides_[axis] *= step;
  if (result.size_ > 0) result.data_ += begin * strides_[axis] * std::int64_t(size_of(type_));
  return result;
}

Array Array::at(int axis, std::int64_t index) const {
  check_axis(*this, axis);
  if (index < 0 || index >= shape_[axis]) {
    throw ShapeError(message("axis ", axis, " of the ", to_string(*this), " has no index ", index));
  }
  Array result = slice(axis, index, index + 1);
  result.shape_ = result.strides_ = {};
  for (int d = 0; d < rank(); ++d) {
    if (d == axis) continue;
    result.shape_.push_back(shape_[d]);
    result.strides_.push_back(strides_[d]);
  }
  return result;
}

Array Array::transposed() const {
  Array result = *this;
  for (int d = 0; d < rank(); ++d) {
    result.shape_[d] = shape_[rank() - 1 - d];
    result.strides_[d] = strides_[rank() - 1 - d];
  }
  return result;
}

Array Array::reshaped(const Shape& shape) const {
  if (element_count(shape) != size_ || !is_contiguous()) {
    throw ShapeError(message("the ", to_string(*this), " with strides ", to_string(strides_),
                             " cannot take the shape ", to_string(shape),
                             ": that needs as many elements, contiguous in row-major order"));
  }
  Array result = *this;
  result.shape_ = shape;
  result.strides_ = contiguous_strides(shape);
  return result;
}

void Array::check_type(ElementType wanted) const {
  if (wanted == type_) return;
  throw TypeError(message("the ", to_string(*this), " cannot be read as ", name(wanted),
                          "; ask for ", name(type_), ", or cast it"));
}

void Array::check_view(ElementType wanted, std::size_t alignment, int wanted_rank,
                       std::optional<Order> order) const {
  check_type(wanted);
  check_aligned(data_, type_, alignment);
  if (wanted_rank != rank()) {
    throw ShapeError(
        message("a View of rank ", wanted_rank, " cannot show the ", to_string(*this)));
  }
  const auto is_negative = [](std::int64_t stride) { return stride < 0; };
  if (order ? !is_contiguous(*order) : std::ranges::any_of(strides_, is_negative)) {
    throw ShapeError(message("a View of this layout cannot show the ", to_string(*this),
                             " with strides ", to_string(strides_),
                             "; LayoutStride takes any that are not negative"));
  }
}

void Array::lend(const Instance& instance, bool for_writing) const {
  detail::check_reaches(instance, *this);
  if (for_writing) detail::check_writable(*this);
  storage_->order->lend(instance, for_writing);
}

void Array::wait() const { storage_->order->wait(); }

std::string to_string(const Array& array) {
  return message(name(array.type()), " array of shape ", to_string(array.shape()));
}

bool may_overlap(const Array& left, const Array& right) {
  const ByteRange a = byte_range_of(left);
  const ByteRange b = byte_range_of(right);
  return detail::bytes_overlap(static_cast<const std::byte*>(left.data()) + a.begin, a.size(),
                               static_cast<const std::byte*>(right.data()) + b.begin, b.size());
}

void detail::check_writable(const Array& array) {
  if (array.writable()) return;
  throw ValueError(message("the ", to_string(array),
                           " can only be read: its memory is const, or a stride is 0"));
}

void detail::check_reaches(const Instance& instance, const Array& array) {
  if (reaches(instance, array.location())) return;
  throw UnreachableError(message("the ", to_string(array), " is in ", to_string(array.location()),
                                 ", out of reach of kernels that use ",
                                 to_string(Location(instance)), "; copy it there first"));
}

}  // namespace facet
