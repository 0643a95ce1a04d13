#include "device_resources.hpp"

#include <facet/device/instance.hpp>

#include <variant>

#include "device/backend/probe.hpp"

namespace facet::detail {

const Instance& DeviceResources::instance() {
  if (!has_instance_) {
    const std::lock_guard lock(mutex_);
    if (!instance_) instance_ = instance_of(device_);
    has_instance_ = true;
  }
  return *instance_;
}

bool DeviceResources::runs(const Instance& instance) const {
  return std::visit(
      [&]<class Exec>(const Exec&) {
        if constexpr (runs_on_host<Exec>) {
          const int index = std::same_as<Exec, Kokkos::DefaultHostExecutionSpace> ? 0 : 1;
          return device_.kind == DeviceKind::cpu && device_.index == index;
        } else {
          return device_.kind == DeviceKind::gpu && device_.ordinal == ordinal_of(instance);
        }
      },
      instance);
}

Array DeviceResources::take(const Instance& instance, ElementType type, const Shape& shape,
                            Order order) {
  try {
    return own_->take(instance, instance, type, shape, order);
  } catch (const OutOfMemoryError&) {
    release_memory();
    return own_->take(instance, instance, type, shape, order);
  }
}

Array DeviceResources::fetch(const Instance& instance, const Array& array) {
  // A copy from pageable memory blocks the host, so a small Array is staged in pinned memory.
  constexpr std::size_t most_staged = std::size_t{16} << 20U;
  const std::size_t bytes = static_cast<std::size_t>(array.size()) * size_of(array.type());
  const Order order = order_of(array);
  Array copy = take(instance, array.type(), array.shape(), order);
  if (is_host(array.location().instance) && bytes <= most_staged &&
      device_.aspects.has(Aspect::usm_host_allocations)) {
    const Array stage =
        pinned_->take(instance, array.location().instance, array.type(), array.shape(), order);
    transfer(stage, array, frees_);
    transfer(copy, stage, frees_);
  } else {
    transfer(copy, array, frees_);
  }
  return copy;
}

void DeviceResources::release_memory() {
  frees_->drain();
  own_->trim();
  pinned_->trim();
}

}  // namespace facet::detail
