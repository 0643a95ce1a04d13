#include <facet/core/error.hpp>

#include <algorithm>
#include <iterator>
#include <new>
#include <utility>

#include "exec/events.hpp"
#include "work.hpp"

namespace facet::detail {
namespace {

/// A thread that waits to enter an order. Only a kernel that makes calls of its own waits while it
/// is inside other orders, so only such kernels can wait for each other in a ring.
class Waiter {
 public:
  /// Throws `Error` if the wait would close a ring.
  Waiter(const WorkOrder& order, bool writes) : order_(order), writes_(writes) {
    const std::lock_guard lock(mutex);
    if (would_close_ring()) {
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

  [[nodiscard]] bool would_close_ring() const {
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

void Retired::keep(Buffer buffer, std::vector<Event> work) {
  const std::lock_guard lock(mutex_);
  entries_.push_back({std::move(buffer), std::move(work)});
  bytes_ += entries_.back().buffer.size();
  empty_ = false;
}

void Retired::note(const Event& event) {
  const std::lock_guard lock(mutex_);
  add_latest(latest_, event);
}

template <class Predicate>
void Retired::release_while(const Predicate& is_finished) {
  std::vector<Entry> released;  // Their owners go after the lock, since they may be Arrays too.
  const std::lock_guard lock(mutex_);
  const auto end = std::find_if_not(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return std::all_of(entry.work.begin(), entry.work.end(), is_finished);
  });
  released.assign(std::make_move_iterator(entries_.begin()), std::make_move_iterator(end));
  entries_.erase(entries_.begin(), end);
  for (const Entry& entry : released) bytes_ -= entry.buffer.size();
  empty_ = entries_.empty();
}

void Retired::sweep() {
  if (empty_) return;
  const auto is_done = [](const Event& event) { return event.done(); };
  std::unique_lock lock(mutex_);
  const bool is_full = entries_.size() > 1024 || bytes_ > std::size_t{256} << 20U;
  if (!is_full && !std::ranges::all_of(latest_, is_done)) return;
  lock.unlock();
  release_while(is_done);
}

void Retired::drain() {
  release_while([](const Event& event) { return event.wait(), true; });
}

bool WorkOrder::admits(bool writes) const {
  if (!holders_.exclude(writes)) return true;
  const Holders own = Work::holders_among(Work::innermost(), *this);
  const Holders others{holders_.readers - own.readers, holders_.writers - own.writers};
  return !others.exclude(writes);
}

std::unique_lock<std::mutex> WorkOrder::lock_when_admitted(bool writes) {
  std::unique_lock lock(mutex_);
  if (admits(writes)) return lock;
  const Waiter waiter(*this, writes);
  left_.wait(lock, [&] { return admits(writes); });
  return lock;
}

bool WorkOrder::try_enter(const Instance& instance, bool writes) {
  const std::lock_guard lock(mutex_);
  if (!admits(writes)) return false;
  precede(instance, writes);
  ++(writes ? holders_.writers : holders_.readers);
  return true;
}

void WorkOrder::wait_to_enter(bool writes) { lock_when_admitted(writes).unlock(); }

void WorkOrder::remove_holder(bool writes) {
  --(writes ? holders_.writers : holders_.readers);
  left_.notify_all();
}

void WorkOrder::withdraw(bool writes) {
  const std::lock_guard lock(mutex_);
  remove_holder(writes);
}

void WorkOrder::leave(bool writes, const Event& event, const std::shared_ptr<Retired>& retired) {
  const std::lock_guard lock(mutex_);
  remove_holder(writes);
  // The event covers what the call's own kernel did with a View.
  if (loan_ && loan_->thread == std::this_thread::get_id()) loan_.reset();
  if (retired && event.marks_) retired_ = retired;
  note(writes, event);
}

void WorkOrder::initialise(const Event& event, const std::shared_ptr<Retired>& retired) {
  loan_.reset();
  if (retired && event.marks_) retired_ = retired;
  note(true, event);
}

void WorkOrder::lend(const Instance& instance, bool writes) {
  // Not after readers: a kernel may well take a View of its input that is not const.
  const auto lock = lock_when_admitted(false);
  precede(instance, writes);
  if (queues_work(instance)) loan_ = Loan{instance, writes, std::this_thread::get_id()};
}

std::vector<Event> WorkOrder::pending() const {
  std::vector<Event> events = read_;
  if (written_.marks_) events.push_back(written_);
  return events;
}

void WorkOrder::wait() {
  auto lock = lock_when_admitted(false);
  settle_loan();
  const std::vector<Event> events = pending();
  lock.unlock();
  for (const Event& event : events) event.wait();
}

bool WorkOrder::is_free_for(const Instance& instance) {
  settle_loan();
  const auto comes_first = [&](const Event& event) {
    return !event.marks_ || is_on(*event.marks_, instance) || event.done();
  };
  return comes_first(written_) && std::ranges::all_of(read_, comes_first);
}

void WorkOrder::note(bool writes, const Event& event) {
  if (writes) {
    written_ = event;
    read_.clear();
  } else if (event.marks_) {
    add_latest(read_, event);
  }
}

void WorkOrder::settle_loan() {
  if (!loan_) return;
  note(loan_->writes, Event::record(loan_->instance));
  loan_.reset();
}

void WorkOrder::precede(const Instance& instance, bool writes) {
  settle_loan();
  written_.precede(instance);
  if (!writes) return;
  for (const Event& event : read_) event.precede(instance);
}

void WorkOrder::retire(const Buffer& buffer) {
  std::unique_lock lock(mutex_);
  try {
    if (const auto retired = retired_.lock()) {
      std::vector<Event> events = pending();
      lock.unlock();
      std::erase_if(events, [](const Event& event) { return event.done(); });
      if (!events.empty()) retired->keep(buffer, std::move(events));
      return;
    }
  } catch (const std::bad_alloc&) {
    if (!lock) lock.lock();
  }
  written_.wait();
  for (const Event& event : read_) event.wait();
}

}  // namespace facet::detail
