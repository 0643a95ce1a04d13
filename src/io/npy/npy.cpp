#include <facet/array/shape.hpp>
#include <facet/core/limits.hpp>
#include <facet/core/message.hpp>
#include <facet/io/npy.hpp>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "header.hpp"

namespace facet::io {
namespace {

using facet::detail::message;

/// Whether the elements come in the same sequence in C and in Fortran order.
bool orders_agree(const detail::NpyHeader& header) {
  return header.size <= 1 ||
         std::find(header.shape.begin(), header.shape.end(), header.size) != header.shape.end();
}

/// Fills `piece` with the elements of a strided array from position `first` on, counted in `order`.
template <class T>
void gather(std::span<const std::int64_t> shape, std::span<const std::int64_t> strides,
            const char* array, Order order, std::int64_t first, std::span<char> piece) {
  if (piece.empty()) return;
  struct Walk {
    std::int64_t extent, step, index;
  };
  // The axes, from the one that varies fastest in the piece.
  std::array<Walk, limits::rank> all{};
  const std::span<Walk> axes(all.data(), shape.size());
  std::int64_t offset = 0;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const std::size_t axis = order == Order::fortran ? k : axes.size() - 1 - k;
    axes[k] = {shape[axis], strides[axis] * std::int64_t{sizeof(T)}, first % shape[axis]};
    first /= shape[axis];
    offset += axes[k].index * axes[k].step;
  }
  for (std::size_t filled = 0; filled < piece.size(); filled += sizeof(T)) {
    std::memcpy(piece.data() + filled, array + offset, sizeof(T));
    for (Walk& axis : axes) {
      offset += axis.step;
      if (++axis.index < axis.extent) break;
      offset -= std::exchange(axis.index, 0) * axis.step;
    }
  }
}

/// Reverses the bytes of each number. The real and imaginary parts keep their places.
template <class T>
void swap_bytes(std::span<char> piece) {
  constexpr std::size_t width = sizeof(T) / (facet::detail::is_complex<T> ? 2 : 1);
  for (std::size_t start = 0; start < piece.size(); start += width) {
    std::array<char, width> word{};
    std::memcpy(word.data(), piece.data() + start, width);
    for (std::size_t byte = 0; byte < width; ++byte) piece[start + byte] = word[width - 1 - byte];
  }
}

/// To NumPy any byte but 0 is true, whereas a C++ `bool` must be 0 or 1.
bool are_valid_bools(std::string_view bytes) {
  unsigned char bits = 0;
  for (const char byte : bytes) bits |= static_cast<unsigned char>(byte);
  return bits <= 1;
}

}  // namespace

void detail::pack(ElementType type, std::span<const std::int64_t> shape,
                  std::span<const std::int64_t> strides, const void* from, void* to, Order order) {
  const std::span piece(static_cast<char*>(to),
                        static_cast<std::size_t>(*array_bytes(type, shape)));
  visit(type, [&]<class T>(std::type_identity<T>) {
    gather<T>(shape, strides, static_cast<const char*>(from), order, 0, piece);
  });
}

NpyFile::NpyFile(std::filesystem::path path)
    : file_(std::move(path)), header_(detail::read_npy_header(file_)) {
  header_.swapped = header_.swapped && size_of(type()) > 1;
  if (orders_agree(header_)) header_.order = Order::c;
}

const void* NpyFile::read(std::int64_t first, std::int64_t count, Order order) {
  if (first < 0 || count < 0 || count > size() - first) {
    throw ShapeError(message(path().string(), ": cannot read ", count, " elements from position ",
                             first, " on, since there are ", size()));
  }
  file_.require_unchanged();
  const std::size_t width = size_of(type());
  const auto stored = file_.contents().substr(header_.offset);
  const auto source = stored.substr(static_cast<std::size_t>(first) * width,
                                    static_cast<std::size_t>(count) * width);
  const bool reordered = order != header_.order && !orders_agree(header_);
  // A reordered piece may touch every page, and the next one would have to map them all again.
  file_.evict(std::exchange(in_use_, reordered ? std::string_view{} : source));

  const bool is_bool = type() == ElementType::boolean;
  const bool aligned = reinterpret_cast<std::uintptr_t>(source.data()) % width == 0;
  if (!reordered && !header_.swapped && aligned && (!is_bool || are_valid_bools(source))) {
    return source.data();
  }

  const auto piece = allocate(source.size());
  if (!reordered) std::copy(source.begin(), source.end(), piece.begin());
  visit(type(), [&]<class T>(std::type_identity<T>) {
    if (reordered) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the shape gives the size
      gather<T>(shape(), contiguous_strides(Shape(shape()), header_.order), stored.data(), order,
                first, piece);
    }
    if (header_.swapped) swap_bytes<T>(piece);
  });
  if (is_bool) {
    for (char& byte : piece) byte = static_cast<char>(byte != 0);
  }
  return piece.data();
}

void NpyFile::require_type(ElementType wanted) const {
  if (wanted == type()) return;
  throw TypeError(message(path().string(), " holds ", name(type()), ", not ", name(wanted)));
}

std::span<char> NpyFile::allocate(std::size_t bytes) {
  try {
    buffer_.resize(bytes / sizeof(buffer_[0]) + 1);
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(message(path().string(), ": no memory to rearrange ", bytes,
                                   " bytes; read it in smaller pieces"));
  }
  return {reinterpret_cast<char*>(buffer_.data()), bytes};
}

void write_npy(const std::filesystem::path& path, ElementType type,
               std::span<const std::int64_t> shape, const void* data, Order order) {
  OutputFile file(path);
  write_npy(file, type, shape, data, order);
}

void write_npy(OutputFile& file, ElementType type, std::span<const std::int64_t> shape,
               const void* data, Order order) {
  detail::check_rank(file.path(), shape.size());
  const auto bytes = detail::array_bytes(type, shape);
  if (!bytes) {
    throw ShapeError(message(file.path().string(), ": the shape ", to_string(Shape(shape)),
                             " is negative or too large"));
  }
  file.write(detail::format_npy_header(type, shape, order));
  file.write({static_cast<const char*>(data), static_cast<std::size_t>(*bytes)});
  file.commit();
}

}  // namespace facet::io
