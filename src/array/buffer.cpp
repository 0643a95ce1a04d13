#include <facet/array/buffer.hpp>
#include <facet/array/mapping.hpp>
#include <facet/core/message.hpp>
#include <facet/device/allocate.hpp>

#include <cstring>
#include <memory>
#include <utility>
#include <variant>

#include "exec/loops.hpp"
#include "storage.hpp"

namespace facet {
namespace {

using detail::message;

bool host_reaches(const Location& location) {
  return location.memory != MemoryKind::device || detail::is_host(location.instance);
}

/// Calls `body(exec, Memory{})` with the location's instance and memory space.
template <class Body>
void visit_location(const Location& location, const Body& body) {
  const auto with = [&]<class Memory>(const auto& exec, std::type_identity<Memory>) {
    if constexpr (std::is_void_v<Memory>) {
      throw UnreachableError(message("this build of Kokkos lacks ", to_string(location)));
    } else {
      body(exec, Memory{});
    }
  };
  std::visit(
      [&]<class Exec>(const Exec& exec) {
        switch (location.memory) {
          case MemoryKind::device:
            return with(exec, std::type_identity<typename Exec::memory_space>{});
          case MemoryKind::shared:
            return with(exec, std::type_identity<detail::SharedSpace>{});
          case MemoryKind::pinned:
            return with(exec, std::type_identity<detail::PinnedSpace>{});
        }
      },
      location.instance);
}

template <class Exec>
void copy_on([[maybe_unused]] const Exec& exec, const Buffer& to, const Buffer& from) {
  if constexpr (detail::runs_on_host<Exec>) {
    std::memmove(to.data(), from.data(), to.size());
  } else {
    using Own = typename Exec::memory_space;
    using Host = Kokkos::HostSpace;
    if (host_reaches(to.location())) {
      Kokkos::deep_copy(exec, to.view<char, Host>(), from.view<const char, Own>());
    } else if (host_reaches(from.location())) {
      Kokkos::deep_copy(exec, to.view<char, Own>(), from.view<const char, Host>());
    } else {
      Kokkos::deep_copy(exec, to.view<char, Own>(), from.view<const char, Own>());
    }
  }
}

}  // namespace

Buffer::Buffer(Location location, void* data, std::size_t size, std::shared_ptr<const void> owner) {
  if (data == nullptr) return;
  location_ = std::move(location);
  owner_ = std::move(owner);
  data_ = data;
  size_ = size;
}

Buffer::Buffer(Location location, const void* data, std::size_t size,
               std::shared_ptr<const void> owner)
    : Buffer(std::move(location), const_cast<void*>(data), size, std::move(owner)) {
  writable_ = data == nullptr;
}

Buffer Buffer::allocate(const Location& location, const std::string& label, std::size_t size) {
  Buffer buffer;
  if (size == 0) return buffer;
  visit_location(location, [&]<class Memory>(const auto& exec, const Memory&) {
    using Bytes = Kokkos::View<char*, Memory>;
    auto bytes = std::make_shared<Bytes>(detail::allocate<Bytes>(exec, label, size));
    if (std::same_as<Memory, Kokkos::HostSpace>) {
      detail::prefer_huge_pages(location.instance, bytes->data(), size);
    }
    buffer = Buffer(location, bytes->data(), size, bytes);
  });
  return buffer;
}

const Location& Buffer::location() const {
  if (!location_) throw ValueError("a buffer that is none has no location");
  return *location_;
}

Buffer Buffer::part(std::size_t offset, std::size_t size) const {
  if (offset > size_ || size > size_ - offset) {
    throw ShapeError(
        message("a buffer of ", size_, " bytes has no ", size, " bytes from byte ", offset, " on"));
  }
  Buffer part = *this;
  part.data_ = static_cast<char*>(data_) + offset;
  part.size_ = size;
  return part;
}

void Buffer::check_view(MemoryKind kind, bool on_host, const char* space, bool writes) const {
  if (!location_) return;
  if (writes) detail::check_writable(*this);
  // Shared and pinned memory can stand in for the host's and the device's own, but not the reverse.
  const bool fits = location_->memory == MemoryKind::device
                        ? kind == MemoryKind::device && on_host == host_reaches(*location_)
                        : kind == MemoryKind::device || kind == location_->memory;
  if (!fits) {
    throw UnreachableError(message("a View in ", space, " memory cannot show a buffer in ",
                                   to_string(*location_), "; copy the data there first"));
  }
}

void copy_bytes(const Buffer& to, const Buffer& from) {
  if (to.size() != from.size()) {
    throw ShapeError(
        message("cannot copy ", from.size(), " bytes into a buffer of ", to.size(), " bytes"));
  }
  detail::check_writable(to);
  if (to.size() == 0) return;
  detail::fence(from.location().instance, "facet::copy_bytes");
  detail::fence(to.location().instance, "facet::copy_bytes");
  const Instance instance = detail::instance_for_copy(to.location(), from.location());
  detail::queue_copy(instance, to, from);
  if (!detail::is_host(instance)) detail::fence(instance, "facet::copy_bytes");
}

Instance detail::instance_for_copy(const Location& to, const Location& from) {
  if (!host_reaches(to)) return to.instance;
  if (!host_reaches(from)) return from.instance;
  return Kokkos::DefaultHostExecutionSpace();
}

void detail::queue_copy(const Instance& instance, const Buffer& to, const Buffer& from) {
  std::visit([&](const auto& exec) { copy_on(exec, to, from); }, instance);
}

void detail::check_fits(const Location& location, const std::string& label, std::size_t size) {
  visit_location(location, [&]<class Memory>(const auto&, const Memory&) {
    check_fits(location.instance,
               Allocation{"facet::" + label, Memory::name(), backing_of<Memory>, 1, {size}});
  });
}

void detail::check_writable(const Buffer& buffer) {
  if (!buffer.writable()) {
    throw ValueError("the buffer wraps const memory, so it can only be read: ask for a const type");
  }
}

Buffer detail::on_host(const Buffer& buffer) {
  if (!buffer) return {};
  if (host_reaches(buffer.location())) {
    fence(buffer.location().instance, "facet::map");
    return buffer;
  }
  Buffer host = Buffer::allocate(Kokkos::DefaultHostExecutionSpace(), "mapping", buffer.size());
  copy_bytes(host, buffer);
  return host;
}

}  // namespace facet
