#pragma once

#include <facet/array/buffer.hpp>
#include <facet/array/location.hpp>
#include <facet/array/mapping.hpp>
#include <facet/sparse/descriptor.hpp>
#include <facet/sparse/error.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace facet::sparse {

/// A descriptor and its buffers, each of which is owned, borrowed or none. A copy shares the data,
/// but has handles of its own. Functions that take a buffer's number throw `ValueError` if there is
/// no such buffer, and the constructors do so for a packed descriptor without a layout.
class Matrix {
 public:
  /// Allocates the buffers and fills them with zeros. Throws `OutOfMemoryError`.
  Matrix(const Location& location, const Descriptor& descriptor);

  /// Wraps the caller's memory, with one handle per buffer, of which any may be null. With no
  /// handles at all, every buffer is none. Reads nothing and copies nothing.
  static Matrix wrap(const Location& location, const Descriptor& descriptor,
                     const std::vector<void*>& handles = {});

  [[nodiscard]] const Descriptor& descriptor() const { return descriptor_; }
  [[nodiscard]] const Location& location() const { return location_; }
  [[nodiscard]] std::int64_t rows() const { return descriptor_.rows(); }
  [[nodiscard]] std::int64_t columns() const { return descriptor_.columns(); }
  [[nodiscard]] std::int64_t entries() const { return descriptor_.entries(); }

  [[nodiscard]] const Buffer& buffer(int index = 0) const;

  /// Replaces a buffer by the start of another, or by none. Throws `ShapeError` if it is too small,
  /// `ValueError` if it is misaligned, and `UnreachableError` if it is out of this device's reach.
  void set_buffer(const Buffer& buffer, int index = 0);

  /// Where a buffer starts; null if it is none.
  [[nodiscard]] void* handle(int index = 0) const { return buffer(index).data(); }

  /// Borrows `descriptor().size(index)` bytes at this location. Null makes the buffer none, and the
  /// present handle changes nothing. Throws `ValueError` if it is misaligned.
  void set_handle(void* handle, int index = 0);

  /// The host's access to a buffer; see `Mapping`. Throws `TypeError` unless it holds `T`.
  template <Element T>
  Mapping<T> map(int index = 0) const {
    return Mapping<T>(typed(element_type_of<T>, index));
  }

  /// A buffer as an unmanaged View; see `Buffer::view`. Throws `TypeError` unless it holds `T`.
  template <Element T, MemorySpace Memory>
  [[nodiscard]] auto view(int index = 0) const {
    return typed(element_type_of<T>, index).template view<T, Memory>();
  }

 private:
  Matrix(const Descriptor& descriptor, Location location);
  [[nodiscard]] const Buffer& typed(ElementType type, int index) const;

  Descriptor descriptor_;
  Location location_;
  std::array<Buffer, 3> buffers_;
};

/// The same bytes in new buffers at any location. Waits for the copy.
Matrix copy(const Location& location, const Matrix& matrix);

/// Checks the structure on the device, waits for the answer, and throws `StructureError` at the
/// first fault. Entries may be in any order, and may repeat. Like every computation, it throws
/// `MissingBufferError` or `UnreachableError` if it cannot use a buffer.
void validate(const Instance& instance, const Matrix& matrix);

}  // namespace facet::sparse
