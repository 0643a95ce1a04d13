#include "work.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "exec/events.hpp"
#include "storage.hpp"

namespace facet::detail {
namespace {

thread_local const Work* innermost_work = nullptr;

}  // namespace

Work::Work(const Instance& instance, std::shared_ptr<Retired> retired)
    : instance_(instance), outer_(innermost_work), retired_(std::move(retired)) {
  uses_.reserve(8);
  innermost_work = this;
}

Work::~Work() {
  try {
    if (running_) (void)finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error is on its way
  }
  innermost_work = outer_;
  if (uses_.empty()) return;
  // There is no event for these, and one that is done would take the place of their earlier work.
  try {
    if (queues_work(instance_)) fence(instance_, "facet::event");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed device does no work
  }
  release({});
}

void Work::use(const Array& array, bool writes) {
  // In the order of their addresses, so that of two threads that want the same, one gets all.
  const auto place = std::ranges::lower_bound(uses_, array.impl_storage(), {}, &Use::storage);
  if (place != uses_.end() && place->storage == array.impl_storage()) {
    place->writes = place->writes || writes;
  } else {
    uses_.insert(place, {array.impl_storage(), writes, false, false});
  }
}

void Work::adopt(const Array& array) { uses_.push_back({array.impl_storage(), true, false, true}); }

void Work::keep(const std::shared_ptr<ArrayStorage>& storage) {
  if (std::ranges::find(uses_, storage, &Use::storage) != uses_.end()) return;
  uses_.push_back({storage, true, false, false});
  while (!storage->order->try_enter(instance_, true)) storage->order->wait_to_enter(true);
  uses_.back().entered = true;
}

/// Returns the use that another thread is in the way of, or null.
auto Work::enter_all_or_none() -> const Use* {
  for (Use& use : uses_) {
    use.entered = use.storage->order->try_enter(instance_, use.writes);
    if (use.entered) continue;
    for (Use& earlier : uses_) {
      if (std::exchange(earlier.entered, false)) earlier.storage->order->withdraw(earlier.writes);
    }
    return &use;
  }
  return nullptr;
}

void Work::start() {
  // A work that holds nothing while it waits cannot keep the thread that it waits for from going
  // on.
  while (const Use* busy = enter_all_or_none()) busy->storage->order->wait_to_enter(busy->writes);
  marks_ = mark_start(instance_);
  if (!marks_) started_ = std::chrono::steady_clock::now();
  running_ = true;
}

Event Work::finish() {
  running_ = false;
  Event::Duration elapsed{};
  if (marks_) {
    mark_end(*marks_);
  } else {
    if (queues_work(instance_)) fence(instance_, "facet::event");
    elapsed = std::chrono::steady_clock::now() - started_;
  }
  Event event(std::move(marks_), elapsed);
  // The event of an outer write is going to take the place of this one, so it must come after it.
  for (const Work* outer = outer_; outer != nullptr && event.marks_; outer = outer->outer_) {
    if (outer->writes_what_is_used_by(*this)) event.precede(outer->instance_);
  }
  release(event);
  if (retired_ && event.marks_) retired_->note(event);
  return event;
}

void Work::release(const Event& event) {
  for (; !uses_.empty(); uses_.pop_back()) {
    Use& use = uses_.back();
    if (use.fresh) use.storage->order->initialise(event, retired_);
    if (std::exchange(use.entered, false)) use.storage->order->leave(use.writes, event, retired_);
  }
}

bool Work::writes_what_is_used_by(const Work& inner) const {
  return std::ranges::any_of(uses_, [&](const Use& own) {
    const auto is_same = [&](const Use& use) { return use.storage->order == own.storage->order; };
    return own.writes && std::ranges::any_of(inner.uses_, is_same);
  });
}

const Work* Work::innermost() { return innermost_work; }

Holders Work::holders_among(const Work* work, const WorkOrder& order) {
  Holders holders;
  for (; work != nullptr; work = work->outer_) {
    for (const Use& use : work->uses_) {
      if (use.entered && use.storage->order.get() == &order) {
        ++(use.writes ? holders.writers : holders.readers);
      }
    }
  }
  return holders;
}

}  // namespace facet::detail
