#pragma once

#include <facet/device/backend/spaces.hpp>

#include <chrono>
#include <memory>
#include <utility>
#include <vector>

namespace facet {

class Event;

namespace detail {

struct GpuEvent;
struct ArrayStorage;
class Work;
class WorkOrder;

/// Adds a GPU's event to a list, and removes the earlier events of its stream.
void add_latest(std::vector<Event>& events, const Event& event);

}  // namespace detail

/// The end of some work on an instance. It is cheap to copy, and any thread may use it. Where work
/// runs on the calling thread, or the back end has no events, it is done from the start. Its
/// functions throw `Error` if the device has failed.
class Event {
 public:
  using Duration = std::chrono::duration<double>;

  /// An event that is done.
  Event() = default;

  /// The end of all that has been queued on `instance`. A back end with no events fences it.
  static Event record(const Instance& instance);

  /// Polls, and does not block.
  [[nodiscard]] bool done() const;

  void wait() const;

  /// Makes later work on `instance` wait for this. On a GPU with events, the host goes on.
  void precede(const Instance& instance) const;

  /// Waits, and tells how long the call's work took once its dependencies were done. That is zero
  /// for an event from `record`.
  [[nodiscard]] Duration elapsed() const;

 private:
  friend class detail::Work;
  friend class detail::WorkOrder;
  friend void detail::add_latest(std::vector<Event>& events, const Event& event);

  Event(std::shared_ptr<const detail::GpuEvent> gpu_event, Duration elapsed)
      : gpu_event_(std::move(gpu_event)), elapsed_(elapsed) {}

  std::shared_ptr<const detail::GpuEvent> gpu_event_;
  Duration elapsed_{};
};

}  // namespace facet
