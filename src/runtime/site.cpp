#include "site.hpp"

#include <facet/device/instance.hpp>

#include <algorithm>
#include <variant>

#include "device/backend/probe.hpp"

namespace facet::detail {

Turn::Turn(const Instance& instance) : instance_(instance) {
  const auto is_equal = [&](const Instance* other) { return *other == instance; };
  std::unique_lock lock(mutex);
  ended.wait(lock, [&] { return std::ranges::none_of(taken, is_equal); });
  taken.push_back(&instance);
}

Turn::~Turn() {
  const std::lock_guard lock(mutex);
  std::erase(taken, &instance_);
  ended.notify_all();
}

const Instance& Site::instance() {
  if (!has_instance_) {
    const std::lock_guard lock(mutex_);
    if (!instance_) instance_ = instance_of(device_);
    has_instance_ = true;
  }
  return *instance_;
}

bool Site::runs(const Instance& instance) const {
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

Array Site::take(const Instance& instance, ElementType type, const Shape& shape, Order order) {
  try {
    return own_->take(instance, instance, type, shape, order);
  } catch (const OutOfMemoryError&) {
    release_memory();
    return own_->take(instance, instance, type, shape, order);
  }
}

Array Site::fetch(const Instance& instance, const Array& array) {
  // A GPU reads the host's own memory only while the host waits, but pinned memory by itself.
  constexpr std::size_t most_staged = std::size_t{16} << 20U;
  const std::size_t bytes = static_cast<std::size_t>(array.size()) * size_of(array.type());
  const Order order = order_of(array);
  Array copy = take(instance, array.type(), array.shape(), order);
  if (is_host(array.location().instance) && bytes <= most_staged &&
      device_.aspects.has(Aspect::usm_host_allocations)) {
    const Array stage =
        pinned_->take(instance, array.location().instance, array.type(), array.shape(), order);
    transfer(stage, array, retired_);
    transfer(copy, stage, retired_);
  } else {
    transfer(copy, array, retired_);
  }
  return copy;
}

void Site::release_memory() {
  retired_->drain();
  own_->trim();
  pinned_->trim();
}

void Site::close() {
  retired_->drain();
  own_->close();
  pinned_->close();
}

}  // namespace facet::detail
