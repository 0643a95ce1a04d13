#include <facet/core/error.hpp>

#include <algorithm>
#include <exception>
#include <iterator>
#include <new>
#include <utility>

#include "exec/events.hpp"
#include "work.hpp"

namespace facet::detail {
namespace {

/// A thread that waits to lock a `WorkOrder`. Only a kernel that makes calls of its own waits while
/// it holds other locks, so only such kernels can deadlock.
class Waiter {
 public:
  /// Throws `Error` if the wait would close a cycle of waiting threads.
  Waiter(const WorkOrder& order, bool writes) : order_(order), writes_(writes) {
    const std::lock_guard lock(mutex);
    if (would_deadlock()) {
      throw Error(
          "kernels on several threads each wait for an Array that the call of another one holds; "
          "give a call all the Arrays that its kernel reads as inputs, and all that it writes as "
          "outputs");
    }
    all.push_back(this);
  }
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() {
    const std::lock_guard lock(mutex);
    std::erase(all, this);
  }

 private:
  [[nodiscard]] bool waits_for(const Waiter& other) const {
    return Work::holders_among(other.work_, order_).exclude(writes_);
  }

  [[nodiscard]] bool would_deadlock() const {
    std::vector<const Waiter*> reached{this};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      const Waiter& waiter = *reached[i];
      if (i > 0 && waiter.waits_for(*this)) return true;
      for (const Waiter* other : all) {
        if (waiter.waits_for(*other) && std::ranges::count(reached, other) == 0) {
          reached.push_back(other);
        }
      }
    }
    return false;
  }

  static inline std::mutex mutex;
  static inline std::vector<const Waiter*> all;

  const Work* work_ = Work::innermost();  ///< It does not change while its thread waits.
  const WorkOrder& order_;
  bool writes_;
};

}  // namespace

DeferredFrees::~DeferredFrees() {
  try {
    drain();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed device does no work
  }
}

void DeferredFrees::defer(Buffer buffer, std::vector<Event> work) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({std::move(buffer), std::move(work)});
  bytes_ += entries_.back().buffer.size();
  empty_ = false;
}

void DeferredFrees::note(const Event& event) {
  const std::lock_guard lock(mutex_);
  add_latest(latest_, event);
}

template <class Predicate>
void DeferredFrees::release_while(const Predicate& is_finished) {
  std::vector<Entry> released;  // These are freed after the unlock, since an owner may be an Array.
  const std::lock_guard lock(mutex_);
  const auto end = std::find_if_not(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return std::all_of(entry.work.begin(), entry.work.end(), is_finished);
  });
  released.assign(std::make_move_iterator(entries_.begin()), std::make_move_iterator(end));
  entries_.erase(entries_.begin(), end);
  for (const Entry& entry : released) bytes_ -= entry.buffer.size();
  empty_ = entries_.empty();
}

void DeferredFrees::sweep() {
  if (empty_) return;
  const auto is_done = [](const Event& event) { return event.done(); };
  std::unique_lock lock(mutex_);
  const bool is_full = entries_.size() > 1024 || bytes_ > std::size_t{256} << 20U;
  if (!is_full && !std::ranges::all_of(latest_, is_done)) return;
  lock.unlock();
  release_while(is_done);
}

void DeferredFrees::drain() {
  release_while([](const Event& event) { return event.wait(), true; });
}

bool WorkOrder::admits(bool writes) const {
  if (!holders_.exclude(writes)) return true;
  const LockHolders own = Work::holders_among(Work::innermost(), *this);
  const LockHolders others{holders_.readers - own.readers, holders_.writers - own.writers};
  return !others.exclude(writes);
}

std::unique_lock<std::mutex> WorkOrder::lock_when_admitted(bool writes) {
  std::unique_lock lock(mutex_);
  if (admits(writes)) return lock;
  const Waiter waiter(*this, writes);
  unlocked_.wait(lock, [&] { return admits(writes); });
  return lock;
}

bool WorkOrder::try_lock(const Instance& instance, bool writes) {
  const std::lock_guard lock(mutex_);
  if (!admits(writes)) return false;
  precede(instance, writes);
  ++(writes ? holders_.writers : holders_.readers);
  return true;
}

void WorkOrder::wait_until_lockable(bool writes) { lock_when_admitted(writes).unlock(); }

void WorkOrder::remove_holder(bool writes) {
  --(writes ? holders_.writers : holders_.readers);
  unlocked_.notify_all();
}

void WorkOrder::unlock_unused(bool writes) {
  const std::lock_guard lock(mutex_);
  remove_holder(writes);
}

void WorkOrder::unlock(bool writes, const Event& event,
                       const std::shared_ptr<DeferredFrees>& frees) {
  const std::lock_guard lock(mutex_);
  remove_holder(writes);
  // The event covers what the call's own kernel did with a View.
  if (external_use_ && external_use_->thread == std::this_thread::get_id()) external_use_.reset();
  if (frees && event.gpu_event_) frees_ = frees;
  note(writes, event);
}

void WorkOrder::initialise(const Event& event, const std::shared_ptr<DeferredFrees>& frees) {
  external_use_.reset();
  if (frees && event.gpu_event_) frees_ = frees;
  note(true, event);
}

void WorkOrder::lend(const Instance& instance, bool writes) {
  // This does not wait for readers, since a kernel may take a View of its input that is not const.
  const auto lock = lock_when_admitted(false);
  precede(instance, writes);
  if (queues_work(instance)) {
    external_use_ = ExternalUse{instance, writes, std::this_thread::get_id()};
  }
}

std::vector<Event> WorkOrder::pending() const {
  std::vector<Event> events = read_;
  if (written_.gpu_event_) events.push_back(written_);
  return events;
}

void WorkOrder::wait() {
  auto lock = lock_when_admitted(false);
  record_external_use();
  const std::vector<Event> events = pending();
  lock.unlock();
  for (const Event& event : events) event.wait();
}

bool WorkOrder::is_free_for(const Instance& instance) {
  record_external_use();
  const auto comes_first = [&](const Event& event) {
    return !event.gpu_event_ || is_on_stream_of(*event.gpu_event_, instance) || event.done();
  };
  return comes_first(written_) && std::ranges::all_of(read_, comes_first);
}

void WorkOrder::note(bool writes, const Event& event) {
  if (writes) {
    written_ = event;
    read_.clear();
  } else if (event.gpu_event_) {
    add_latest(read_, event);
  }
}

void WorkOrder::record_external_use() {
  if (!external_use_) return;
  note(external_use_->writes, Event::record(external_use_->instance));
  external_use_.reset();
}

void WorkOrder::precede(const Instance& instance, bool writes) {
  record_external_use();
  written_.precede(instance);
  if (!writes) return;
  for (const Event& event : read_) event.precede(instance);
}

void WorkOrder::free_after_work(const Buffer& buffer) {
  std::unique_lock lock(mutex_);
  try {
    if (const auto frees = frees_.lock()) {
      std::vector<Event> events = pending();
      lock.unlock();
      std::erase_if(events, [](const Event& event) { return event.done(); });
      if (!events.empty()) frees->defer(buffer, std::move(events));
      return;
    }
  } catch (const std::bad_alloc&) {
    if (!lock) lock.lock();
  }
  written_.wait();
  for (const Event& event : read_) event.wait();
}

}  // namespace facet::detail
