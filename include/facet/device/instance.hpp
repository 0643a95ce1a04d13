#pragma once

#include <facet/device/backend/spaces.hpp>
#include <facet/device/facts.hpp>

#include <Kokkos_Core.hpp>
#include <concepts>
#include <variant>

namespace facet {

/// Settings with which `Kokkos::initialize` starts on `device`. Throws `InitializationError` where
/// Kokkos would abort: its GPU back end needs a GPU, even for work on the host.
Kokkos::InitializationSettings initialization_settings(const Device& device);

/// The device that an instance of any enabled space runs on, with that instance's concurrency.
Device device_of(const Instance& instance);

/// The default instance of the device's space. For a GPU other than Kokkos's own, a new instance
/// whose stream lasts as long as any copy of it; drop those before `Kokkos::finalize`. Throws
/// `InitializationError` unless Kokkos is running, and `NoDeviceError` for an absent device.
Instance instance_of(const Device& device);

namespace detail {

/// Fences a new instance at the end of a visit, since the next visit gets another stream.
class Visit {
 public:
  explicit Visit(const Device& device) : instance_(instance_of(device)) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  [[nodiscard]] const Instance& instance() const { return instance_; }

 private:
  Instance instance_;
};

template <class Body, class List>
inline constexpr bool takes_each = false;
template <class Body, class... Spaces>
inline constexpr bool takes_each<Body, TypeList<Spaces...>> =
    (std::invocable<Body&, const Spaces&> && ...);

}  // namespace detail

/// Calls `body(exec)` with `instance_of(device)` as its own type, and returns the result, whose
/// type must be the same for all enabled spaces. Work of successive visits runs in order: only on a
/// GPU other than Kokkos's own does that take a fence.
template <std::same_as<Device> Where, class Body>  // Checked first, as in the other `visit`.
  requires detail::takes_each<Body, ExecutionSpaces>
auto visit(const Where& device, Body&& body) {
  const detail::Visit scope(device);
  return std::visit(body, scope.instance());
}

}  // namespace facet
