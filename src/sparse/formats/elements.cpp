#include "elements.hpp"

#include <array>

namespace facet::sparse::detail {
namespace {

Elements contiguous(void* data, ElementType type) {
  return {static_cast<std::byte*>(data), static_cast<int>(size_of(type)), type};
}

/// Copies one element into `room`.
Elements fetch(const Field& field, int64_t i, Wide& room) {
  const Elements& elements = field.elements;
  const auto offset = elements.data - static_cast<std::byte*>(field.buffer.data());
  const std::size_t size = size_of(elements.type);
  copy_bytes(Buffer(Kokkos::DefaultHostExecutionSpace(), &room, size),
             field.buffer.part(offset + i * elements.stride, size));
  return contiguous(&room, elements.type);
}

}  // namespace

Field Field::allocate(const Location& location, const char* label, ElementType type,
                      int64_t count) {
  const Buffer buffer = Buffer::allocate(location, label, count * size_of(type));
  return {buffer, contiguous(buffer.data(), type), true};
}

Field Field::of(const Matrix& matrix, int buffer) {
  return {matrix.buffer(buffer), elements_of(matrix, buffer)};
}

int64_t Field::index_on_host(int64_t i) const {
  Wide room;
  return fetch(*this, i, room).index(0);
}

Wide Field::number_on_host(int64_t i) const {
  Wide room;
  return fetch(*this, i, room).number(0);
}

Elements elements_of(const Matrix& matrix, int buffer) {
  return contiguous(matrix.handle(buffer), matrix.descriptor().type(buffer));
}

const char* buffer_name(Encoding encoding, int buffer) {
  constexpr std::array<std::array<const char*, 3>, 4> names{
      {{"values"},
       {"values", "column indices", "pointers"},
       {"values", "row indices", "column indices"},
       {"values", "offsets", "bits"}}};
  return names.at(static_cast<std::size_t>(encoding)).at(buffer);
}

void check_usable(const Instance& instance, const Matrix& matrix) {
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

}  // namespace facet::sparse::detail
