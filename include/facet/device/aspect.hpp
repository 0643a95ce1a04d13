#pragma once

#include <facet/device/error.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace facet {

/// A trait that a device has or lacks, named as in SYCL.
enum class Aspect : std::uint8_t {
  cpu,
  gpu,
  accelerator,
  custom,
  fp16,
  fp64,
  atomic64,
  usm_device_allocations,
  usm_host_allocations,
  usm_shared_allocations,
  usm_system_allocations,
  usm_system_allocator = usm_system_allocations,
  usm_atomic_host_allocations,
  usm_atomic_shared_allocations,
  queue_profiling,
  image,
  online_compiler,
  online_linker,
  emulated,
  host_debuggable
};

inline constexpr int aspect_count = static_cast<int>(Aspect::host_debuggable) + 1;

/// The enumerator's name, such as "fp64".
std::string_view name(Aspect aspect);

/// The aspect of that name, in any case and with any blanks around it. Throws `UnknownAspectError`.
Aspect parse_aspect(std::string_view text);

/// An `Aspect`, or its name.
template <class T>
concept AspectLike = std::same_as<T, Aspect> || std::convertible_to<const T&, std::string_view>;

namespace detail {

/// One entry of a list of aspects, in which values and names may mix.
struct AspectEntry {
  constexpr AspectEntry(Aspect value) : aspect(value) {}
  template <std::convertible_to<std::string_view> Text>
  AspectEntry(const Text& text) : aspect(parse_aspect(text)) {}

  Aspect aspect;
};

}  // namespace detail

/// A set of aspects. It converts from one aspect, a braced list or a container, of values or names.
struct Aspects {
  /// Public so that a set can be a template argument.
  std::uint32_t bits = 0;

  constexpr Aspects() = default;

  /// nvcc hands a template argument to the host compiler in this form.
  constexpr explicit Aspects(std::uint32_t mask) : bits(mask) {}

  template <AspectLike One>
  constexpr Aspects(const One& one) {
    set(detail::AspectEntry(one).aspect);
  }

  constexpr Aspects(std::initializer_list<detail::AspectEntry> list) {
    for (const auto entry : list) set(entry.aspect);
  }

  template <class Container>
    requires AspectLike<typename Container::value_type>
  constexpr Aspects(const Container& container) {
    for (const auto& one : container) set(detail::AspectEntry(one).aspect);
  }

  /// Adds the aspect, or removes it.
  constexpr void set(Aspect aspect, bool present = true) {
    const std::uint32_t bit = 1U << static_cast<unsigned>(aspect);
    bits = present ? bits | bit : bits & ~bit;
  }

  /// Whether all of `others` are in the set.
  [[nodiscard]] constexpr bool has(Aspects others) const { return (others.bits & ~bits) == 0; }

  [[nodiscard]] constexpr bool empty() const { return bits == 0; }

  /// The members, in the order of `Aspect`.
  [[nodiscard]] std::vector<Aspect> list() const;

  constexpr bool operator==(const Aspects&) const = default;
};

constexpr Aspects operator|(Aspects left, Aspects right) {
  left.bits |= right.bits;
  return left;
}

constexpr Aspects operator|(Aspect left, Aspect right) { return {left, right}; }

constexpr Aspects operator&(Aspects left, Aspects right) {
  left.bits &= right.bits;
  return left;
}

/// Those of `left` that are not in `right`.
constexpr Aspects operator-(Aspects left, Aspects right) {
  left.bits &= ~right.bits;
  return left;
}

/// The members' names, such as "gpu, fp64".
std::string to_string(Aspects aspects);

}  // namespace facet
