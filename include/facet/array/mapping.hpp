#pragma once

#include <facet/array/buffer.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace facet {
namespace detail {

/// Waits for the work on `buffer`, and returns it if the host reaches it, or else a copy on the
/// host.
Buffer on_host(const Buffer& buffer);

}  // namespace detail

/// The host's access to a buffer, as a range of `T`, with no copy where the host reaches it. Writes
/// are in place once `unmap` or the destructor has run; a `const T` saves that copy back.
template <class T>
  requires std::is_trivially_copyable_v<T> || Element<T>
class [[nodiscard]] Mapping {
 public:
  /// Waits for the buffer's instance. An empty buffer maps to null. Throws `ValueError` if the
  /// buffer is read-only and `T` is not `const`.
  explicit Mapping(Buffer buffer) : buffer_(std::move(buffer)) {
    if constexpr (!std::is_const_v<T>) detail::check_writable(buffer_);
    host_ = detail::on_host(buffer_);
  }
  Mapping(Mapping&& other) noexcept
      : buffer_(std::exchange(other.buffer_, {})), host_(std::exchange(other.host_, {})) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  Mapping& operator=(Mapping&&) = delete;
  ~Mapping() { unmap(); }

  /// Leaves the range empty.
  void unmap() {
    if (!std::is_const_v<T> && host_.data() != buffer_.data()) copy_bytes(buffer_, host_);
    buffer_ = host_ = {};
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(host_.data()); }
  [[nodiscard]] std::size_t size() const { return host_.size() / sizeof(T); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }
  T& operator[](std::size_t i) const { return data()[i]; }

 private:
  Buffer buffer_;
  Buffer host_;
};

}  // namespace facet
