#include <facet/array/event.hpp>
#include <facet/exec/dispatch.hpp>

#include <utility>
#include <variant>

#include "exec/events.hpp"
#include "work.hpp"

namespace facet {

bool detail::queues_work(const Instance& instance) {
  return std::visit([]<class Exec>(const Exec&) { return !is_synchronous<Exec>; }, instance);
}

Event Event::record(const Instance& instance) {
  if (!detail::queues_work(instance)) return {};
  auto gpu_event = detail::record_event(instance);
  if (!gpu_event) detail::fence(instance, "facet::event");
  return {std::move(gpu_event), {}};
}

bool Event::done() const { return !gpu_event_ || detail::is_complete(*gpu_event_); }

void Event::wait() const {
  if (gpu_event_) detail::synchronize(*gpu_event_);
}

void Event::precede(const Instance& instance) const {
  if (gpu_event_) detail::enqueue_wait(instance, *gpu_event_);
}

Event::Duration Event::elapsed() const {
  wait();
  return gpu_event_ ? Duration(detail::elapsed_seconds(*gpu_event_)) : elapsed_;
}

void detail::add_latest(std::vector<Event>& events, const Event& event) {
  // To query the back end costs more than to keep a few events that are done.
  const bool are_many = events.size() > 8;
  std::erase_if(events, [&](const Event& earlier) {
    return share_stream(*earlier.gpu_event_, *event.gpu_event_) || (are_many && earlier.done());
  });
  events.push_back(event);
}

}  // namespace facet
