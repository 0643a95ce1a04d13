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

Work::Work(const Instance& instance, std::shared_ptr<DeferredFrees> frees)
    : instance_(instance), outer_(innermost_work), frees_(std::move(frees)) {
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
  // These uses have no event. An empty one would hide their earlier work, so the host waits for it.
  try {
    if (queues_work(instance_)) fence(instance_, "facet::event");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed device does no work
  }
  release({});
}

void Work::use(const Array& array, bool writes) {
  // The uses are sorted by address, so that if two threads want the same Arrays, one gets them all.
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
  while (!storage->order->try_lock(instance_, true)) storage->order->wait_until_lockable(true);
  uses_.back().locked = true;
}

/// Takes all locks and returns null, or takes none and returns a use that another thread blocks.
auto Work::try_lock_all() -> const Use* {
  for (Use& use : uses_) {
    use.locked = use.storage->order->try_lock(instance_, use.writes);
    if (use.locked) continue;
    for (Use& earlier : uses_) {
      if (std::exchange(earlier.locked, false)) {
        earlier.storage->order->unlock_unused(earlier.writes);
      }
    }
    return &use;
  }
  return nullptr;
}

void Work::start() {
  // The work holds no lock while it waits, so it cannot block the thread that it waits for.
  while (const Use* busy = try_lock_all()) busy->storage->order->wait_until_lockable(busy->writes);
  gpu_event_ = record_start(instance_);
  if (!gpu_event_) started_ = std::chrono::steady_clock::now();
  running_ = true;
}

Event Work::finish() {
  running_ = false;
  Event::Duration elapsed{};
  if (gpu_event_) {
    record_end(*gpu_event_);
  } else {
    if (queues_work(instance_)) fence(instance_, "facet::event");
    elapsed = std::chrono::steady_clock::now() - started_;
  }
  Event event(std::move(gpu_event_), elapsed);
  // The event of an outer write will replace this event, so the outer instance must wait for it.
  for (const Work* outer = outer_; outer != nullptr && event.gpu_event_; outer = outer->outer_) {
    if (outer->writes_what_is_used_by(*this)) event.precede(outer->instance_);
  }
  release(event);
  if (frees_ && event.gpu_event_) frees_->note(event);
  return event;
}

void Work::release(const Event& event) {
  for (; !uses_.empty(); uses_.pop_back()) {
    Use& use = uses_.back();
    if (use.fresh) use.storage->order->initialise(event, frees_);
    if (std::exchange(use.locked, false)) use.storage->order->unlock(use.writes, event, frees_);
  }
}

bool Work::writes_what_is_used_by(const Work& inner) const {
  return std::ranges::any_of(uses_, [&](const Use& own) {
    const auto is_same = [&](const Use& use) { return use.storage->order == own.storage->order; };
    return own.writes && std::ranges::any_of(inner.uses_, is_same);
  });
}

const Work* Work::innermost() { return innermost_work; }

LockHolders Work::holders_among(const Work* work, const WorkOrder& order) {
  LockHolders holders;
  for (; work != nullptr; work = work->outer_) {
    for (const Use& use : work->uses_) {
      if (use.locked && use.storage->order.get() == &order) {
        ++(use.writes ? holders.writers : holders.readers);
      }
    }
  }
  return holders;
}

Event run_in_order(const Instance& instance, std::span<const Array> reads,
                   std::span<const Array> writes, const std::function<void()>& body,
                   const std::shared_ptr<DeferredFrees>& frees) {
  Work work(instance, frees);
  for (const Array& array : reads) work.use(array, false);
  for (const Array& array : writes) work.use(array, true);
  work.start();
  body();
  return work.finish();
}

}  // namespace facet::detail
