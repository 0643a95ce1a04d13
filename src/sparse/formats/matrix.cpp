#include <facet/sparse/matrix.hpp>
#include <facet/sparse/views.hpp>

#include <array>
#include <cstdint>
#include <utility>

#include "elements.hpp"
#include "sparse/storage.hpp"

namespace facet::sparse {

using detail::buffer_name;
using detail::message;

Matrix::Matrix(const Descriptor& descriptor, Location location)
    : descriptor_(descriptor), location_(std::move(location)) {
  if (!descriptor.has_layout()) {
    throw ValueError(message("the ", to_string(descriptor), " has no layout, and so no buffers; ",
                             "convert a matrix to it, and use the result or its descriptor"));
  }
}

Matrix::Matrix(const Location& location, const Descriptor& descriptor)
    : Matrix(descriptor, location) {
  for (int index = 0; index < descriptor.buffers(); ++index) {
    buffers_.at(index) = Buffer::allocate(location, "sparse::matrix", descriptor.size(index));
  }
  for (const Buffer& buffer : buffers_) detail::clear(location.instance, buffer);
  detail::fence(location.instance, "facet::sparse::matrix");
}

Matrix Matrix::wrap(const Location& location, const Descriptor& descriptor,
                    const std::vector<void*>& handles) {
  Matrix matrix(descriptor, location);
  if (!handles.empty() && std::ssize(handles) != descriptor.buffers()) {
    throw ValueError(message("the ", to_string(descriptor), " takes ", descriptor.buffers(),
                             " handles, not ", handles.size()));
  }
  for (int index = 0; index < std::ssize(handles); ++index) {
    matrix.set_handle(handles[index], index);
  }
  return matrix;
}

const Buffer& Matrix::buffer(int index) const {
  (void)descriptor_.size(index);  // Throws if there is no such buffer.
  return buffers_[index];
}

void Matrix::set_buffer(const Buffer& buffer, int index) {
  const std::size_t size = descriptor_.size(index);
  if (!buffer) {
    buffers_[index] = {};
    return;
  }
  const auto what = [&] {
    return message("the ", buffer_name(descriptor_.encoding(), index), " of the ",
                   to_string(descriptor_));
  };
  if (buffer.size() < size) {
    throw ShapeError(message(what(), " need ", size, " bytes, and the buffer has ", buffer.size()));
  }
  const std::size_t alignment = size_of(descriptor_.type(index));
  if (reinterpret_cast<std::uintptr_t>(buffer.data()) % alignment != 0) {
    throw ValueError(message(what(), " must start at a multiple of ", alignment, " bytes"));
  }
  if (!reaches(location_.instance, buffer.location())) {
    throw UnreachableError(message(what(), " cannot be in ", to_string(buffer.location()),
                                   " while the matrix is in ", to_string(location_)));
  }
  buffers_[index] = buffer.part(0, size);
}

void Matrix::set_handle(void* handle, int index) {
  // Borrowing an owned buffer from itself would free it.
  if (handle == this->handle(index)) return;
  set_buffer(Buffer(location_, handle, descriptor_.size(index)), index);
}

const Buffer& Matrix::typed(ElementType type, int index) const {
  if (descriptor_.type(index) != type) {
    throw TypeError(message("the ", buffer_name(descriptor_.encoding(), index), " of the ",
                            to_string(descriptor_), " are ", name(descriptor_.type(index)),
                            ", not ", name(type)));
  }
  return buffers_[index];
}

Matrix copy(const Location& location, const Matrix& matrix) {
  Matrix result = Matrix::wrap(location, matrix.descriptor());
  for (int index = 0; index < matrix.descriptor().buffers(); ++index) {
    const Buffer& from = matrix.buffer(index);
    result.set_buffer(Buffer::allocate(location, "sparse::matrix", from.size()), index);
    copy_bytes(result.buffer(index), from);
  }
  return result;
}

const char* detail::buffer_name(Encoding encoding, int buffer) {
  constexpr std::array<std::array<const char*, 3>, 4> names{
      {{"values"},
       {"values", "column indices", "pointers"},
       {"values", "row indices", "column indices"},
       {"values", "offsets", "bits"}}};
  return names.at(static_cast<std::size_t>(encoding)).at(buffer);
}

void detail::check_usable(const Instance& instance, const Matrix& matrix) {
  const Descriptor& descriptor = matrix.descriptor();
  for (int index = 0; index < descriptor.buffers(); ++index) {
    if (descriptor.size(index) == 0) continue;
    const Buffer& buffer = matrix.buffer(index);
    const auto which = [&] {
      return message("buffer ", index, " (", buffer_name(descriptor.encoding(), index), ") of the ",
                     to_string(descriptor));
    };
    if (!buffer) throw MissingBufferError(which() + " is none; set its handle first");
    if (!reaches(instance, buffer.location())) {
      throw UnreachableError(message(which(), " is in ", to_string(buffer.location()),
                                     ", which this instance cannot reach; copy the matrix to ",
                                     to_string(Location(instance))));
    }
  }
}

void detail::check_buffer_view(const Descriptor& descriptor, int index, std::size_t length,
                               std::size_t stride) {
  const char* what = buffer_name(descriptor.encoding(), index);
  const std::size_t needed = descriptor.size(index) / size_of(descriptor.type(index));
  if (length != needed) {
    throw ShapeError(message("the ", to_string(descriptor), " needs ", needed, " ", what,
                             ", and the View has ", length));
  }
  if (length > 1 && stride != 1) {
    throw ShapeError(message("the View of ", what, " has the stride ", stride,
                             ", but a buffer has no gaps; copy it into a contiguous View"));
  }
}

void detail::require_encoding(const Descriptor& descriptor, Encoding encoding) {
  if (descriptor.encoding() != encoding) {
    throw TypeError(message("a ", name(encoding), " matrix is needed here; convert the ",
                            to_string(descriptor), " first"));
  }
}

void detail::check_crs(const Matrix& matrix, ElementType values, ElementType indices,
                       ElementType pointers) {
  const Descriptor& given = matrix.descriptor();
  require_encoding(given, Encoding::csr);
  if (given.type(0) != values || given.type(1) != indices || given.type(2) != pointers) {
    throw TypeError(message("this CrsMatrix has ", name(values), " values, ", name(indices),
                            " ordinals and offsets like ", name(pointers), "; convert the ",
                            to_string(given), " first"));
  }
  if (const int64_t most = std::max(given.rows(), given.columns()); !holds(indices, most)) {
    throw TypeError(message("a CrsMatrix counts rows and columns in its ordinals, and ",
                            name(indices), " cannot hold ", most, "; convert to wider indices"));
  }
  check_usable(matrix.location().instance, matrix);
}

}  // namespace facet::sparse
