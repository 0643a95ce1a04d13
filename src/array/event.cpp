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
  auto marks = detail::mark(instance);
  if (!marks) detail::fence(instance, "facet::event");
  return {std::move(marks), {}};
}

bool Event::done() const { return !marks_ || detail::has_passed(*marks_); }

void Event::wait() const {
  if (marks_) detail::wait_for(*marks_);
}

void Event::precede(const Instance& instance) const {
  if (marks_) detail::enqueue_wait(instance, *marks_);
}

Event::Duration Event::elapsed() const {
  wait();
  return marks_ ? Duration(detail::seconds_of(*marks_)) : elapsed_;
}

void detail::add_latest(std::vector<Event>& events, const Event& event) {
  // Asking the back end costs more than keeping a few that are done.
  const bool are_many = events.size() > 8;
  std::erase_if(events, [&](const Event& earlier) {
    return share_queue(*earlier.marks_, *event.marks_) || (are_many && earlier.done());
  });
  events.push_back(event);
}

}  // namespace facet
