#pragma once

#include <facet/array/location.hpp>

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

namespace facet {

/// Bytes on a device that is known at run time: they are owned or borrowed. Copies share the bytes,
/// and a `const Buffer` leaves them writable, as with a View.
class Buffer {
 public:
  /// An empty buffer, whose data is null.
  Buffer() = default;

  /// Borrows the caller's memory, and keeps `owner` for as long as any copy lives. It reads
  /// nothing, and null gives an empty buffer. Memory given as `const` is never written.
  Buffer(Location location, void* data, std::size_t size, std::shared_ptr<const void> owner = {});
  Buffer(Location location, const void* data, std::size_t size,
         std::shared_ptr<const void> owner = {});

  /// Wraps all that a View spans, and keeps a managed one alive.
  template <ExecutionSpace Exec, ViewFor<Exec> View>
  Buffer(const Exec& exec, const View& view)
      : Buffer(Location(exec, memory_kind_of<typename View::memory_space>), view.data(),
               view.span() * sizeof(typename View::value_type), std::make_shared<View>(view)) {}

  /// Uninitialised bytes labelled "facet::" + `label`. Throws `OutOfMemoryError`, or
  /// `UnreachableError` if the back end has no such memory.
  static Buffer allocate(const Location& location, const std::string& label, std::size_t size);

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool writable() const { return writable_; }
  explicit operator bool() const { return data_ != nullptr; }

  /// Throws `ValueError` if the data is null.
  [[nodiscard]] const Location& location() const;

  /// `size` bytes from `offset` on, with the same owner. Throws `ShapeError` if there are fewer.
  [[nodiscard]] Buffer part(std::size_t offset, std::size_t size) const;

  /// An unmanaged View of the bytes. Throws `UnreachableError` if they are not in `Memory`, and
  /// `ValueError` if they are read-only and `T` is not `const`.
  template <Element T, MemorySpace Memory>
  [[nodiscard]] auto view() const {
    check_view(memory_kind_of<Memory>, std::same_as<Memory, Kokkos::HostSpace>, Memory::name(),
               !std::is_const_v<T>);
    return Kokkos::View<T*, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(static_cast<T*>(data_),
                                                                             size_ / sizeof(T));
  }

 private:
  void check_view(MemoryKind kind, bool on_host, const char* space, bool writes) const;

  std::optional<Location> location_;
  std::shared_ptr<const void> owner_;
  void* data_ = nullptr;
  std::size_t size_ = 0;
  bool writable_ = true;
};

/// Copies between any two locations, after the work on both, and waits for the copy. Throws
/// `ShapeError` if the sizes differ, and `ValueError` if `to` is read-only.
void copy_bytes(const Buffer& to, const Buffer& from);

namespace detail {

/// Throws `OutOfMemoryError` if `Buffer::allocate` could not succeed even with all memory free.
void check_fits(const Location& location, const std::string& label, std::size_t size);

void check_writable(const Buffer& buffer);

}  // namespace detail
}  // namespace facet
