#include "storage.hpp"

#include <algorithm>
#include <exception>
#include <iterator>
#include <new>
#include <utility>
#include <variant>

#include "../exec/events.hpp"

namespace facet {
namespace {

bool queues_work(const Instance& instance) {
  return std::visit([]<class Exec>(const Exec&) { return !detail::is_synchronous<Exec>; },
                    instance);
}

}  // namespace

Event Event::record(const Instance& instance) {
  if (!queues_work(instance)) return {};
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

namespace detail {

void add_latest(std::vector<Event>& events, const Event& event) {
  // Asking the back end costs more than keeping a few that are done.
  const bool are_many = events.size() > 8;
  std::erase_if(events, [&](const Event& earlier) {
    return share_queue(*earlier.marks_, *event.marks_) || (are_many && earlier.done());
  });
  events.push_back(event);
}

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

ArrayStorage::~ArrayStorage() {
  try {
    if (retire()) return;
    written_.wait();
    for (const Event& event : read_) event.wait();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed device does no work
  }
}

bool ArrayStorage::retire() const {
  const auto retired = retired_.lock();
  if (!retired) return false;
  try {
    std::vector<Event> events = pending();
    std::erase_if(events, [](const Event& event) { return event.done(); });
    if (!events.empty()) retired->keep(buffer, std::move(events));
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void ArrayStorage::note(bool writes, const Event& event) {
  if (writes) {
    written_ = event;
    read_.clear();
  } else if (event.marks_) {
    add_latest(read_, event);
  }
}

void ArrayStorage::settle_loan() {
  if (!loan_) return;
  note(loan_->writes, Event::record(loan_->instance));
  loan_.reset();
}

void ArrayStorage::precede(const Instance& instance, bool writes) {
  settle_loan();
  written_.precede(instance);
  if (!writes) return;
  for (const Event& event : read_) event.precede(instance);
}

std::unique_lock<std::mutex> ArrayStorage::lock_after_writers() {
  std::unique_lock lock(mutex_);
  left_.wait(lock, [&] { return writer_depth_ == 0 || writer_ == std::this_thread::get_id(); });
  return lock;
}

void ArrayStorage::enter(const Instance& instance, bool writes) {
  const std::thread::id self = std::this_thread::get_id();
  std::unique_lock lock(mutex_);
  left_.wait(lock, [&] { return writer_depth_ > 0 ? writer_ == self : !writes || readers_ == 0; });
  precede(instance, writes);
  if (writes) writer_ = self;
  ++(writes ? writer_depth_ : readers_);
}

void ArrayStorage::leave(bool writes, const Event& event, const std::shared_ptr<Retired>& retired) {
  const std::lock_guard lock(mutex_);
  --(writes ? writer_depth_ : readers_);
  left_.notify_all();
  // The event covers what the call's own kernel did with a View.
  if (loan_ && loan_->thread == std::this_thread::get_id()) loan_.reset();
  if (retired && event.marks_) retired_ = retired;
  note(writes, event);
}

void ArrayStorage::initialise(const Event& event, const std::shared_ptr<Retired>& retired) {
  loan_.reset();
  if (retired && event.marks_) retired_ = retired;
  note(true, event);
}

void ArrayStorage::lend(const Instance& instance, bool writes) {
  // Not after readers: a kernel may well take a View of its input that is not const.
  const auto lock = lock_after_writers();
  precede(instance, writes);
  if (queues_work(instance)) loan_ = Loan{instance, writes, std::this_thread::get_id()};
}

std::vector<Event> ArrayStorage::pending() const {
  std::vector<Event> events = read_;
  if (written_.marks_) events.push_back(written_);
  return events;
}

void ArrayStorage::wait() {
  auto lock = lock_after_writers();
  settle_loan();
  const std::vector<Event> events = pending();
  lock.unlock();
  for (const Event& event : events) event.wait();
}

bool ArrayStorage::is_free_for(const Instance& instance) {
  settle_loan();
  const auto comes_first = [&](const Event& event) {
    return !event.marks_ || is_on(*event.marks_, instance) || event.done();
  };
  return comes_first(written_) && std::ranges::all_of(read_, comes_first);
}

Work::Work(const Instance& instance, std::shared_ptr<Retired> retired)
    : instance_(instance), retired_(std::move(retired)) {
  uses_.reserve(8);
}

Work::~Work() {
  try {
    if (running_) (void)finish();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error is on its way
  }
  if (uses_.empty()) return;
  // There is no event for these, and one that is done would take the place of their earlier work.
  try {
    if (queues_work(instance_)) fence(instance_, "facet::event");
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed device does no work
  }
  release({});
}

void Work::use(const Array& array, bool writes) {
  // In the order of their addresses, so that two threads never wait for each other.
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
  storage->enter(instance_, true);
  uses_.back().entered = true;
}

void Work::start() {
  for (Use& use : uses_) {
    use.storage->enter(instance_, use.writes);
    use.entered = true;
  }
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
  release(event);
  if (retired_ && event.marks_) retired_->note(event);
  return event;
}

void Work::release(const Event& event) {
  for (; !uses_.empty(); uses_.pop_back()) {
    Use& use = uses_.back();
    if (use.fresh) use.storage->initialise(event, retired_);
    if (std::exchange(use.entered, false)) use.storage->leave(use.writes, event, retired_);
  }
}

}  // namespace detail
}  // namespace facet
