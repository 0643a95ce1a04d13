#pragma once

#include <facet/array/array.hpp>
#include <facet/array/buffer.hpp>
#include <facet/array/event.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

// How work on Arrays is ordered, and how their memory outlives it.
namespace facet::detail {

/// Whether a kernel may still be running when its launch returns.
bool queues_work(const Instance& instance);

/// Memory that its Arrays have left while a GPU still works on it.
class Retired {
 public:
  void keep(Buffer buffer, std::vector<Event> work);

  /// Notes the latest work of a call.
  void note(const Event& event);

  /// Lets go of the memory whose work is done. Freeing a View waits for all work on its GPU, so
  /// this does nothing while a call's work is still running, unless much has gathered.
  void sweep();

  /// Waits for the work, and lets go of all.
  void drain();

 private:
  struct Entry {
    Buffer buffer;
    std::vector<Event> work;
  };

  template <class Predicate>
  void release_while(const Predicate& is_finished);

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::atomic<bool> empty_ = true;
  std::size_t bytes_ = 0;
  std::vector<Event> latest_;  ///< of each instance that may be busy
};

/// The calls that are inside a `WorkOrder`, which they enter before they queue their work and leave
/// afterwards.
struct Holders {
  int readers = 0;
  int writers = 0;

  /// Whether they keep another thread from reading, or from writing.
  [[nodiscard]] bool exclude(bool writes) const { return writers > 0 || (writes && readers > 0); }
};

/// The order of the work on some memory. On the host it is a lock for one writing thread or many
/// reading ones, in which a thread never waits for itself. For a GPU it keeps the events of the
/// last write and of the reads since.
///
/// A function that waits for other threads throws `Error` if they in turn wait for this one.
class WorkOrder {
 public:
  /// False if another thread is in the way. Otherwise `instance` waits for the queued work that
  /// conflicts.
  [[nodiscard]] bool try_enter(const Instance& instance, bool writes);

  /// Waits for a moment at which `try_enter` would succeed.
  void wait_to_enter(bool writes);

  /// Leaves with no work queued.
  void withdraw(bool writes);

  /// Leaves, and notes the work that was queued since the entry.
  void leave(bool writes, const Event& event, const std::shared_ptr<Retired>& retired);

  /// Notes the first work on memory that no one else has yet.
  void initialise(const Event& event, const std::shared_ptr<Retired>& retired);

  /// The caller is going to queue work of its own on `instance`.
  void lend(const Instance& instance, bool writes);

  /// Waits for the work that has been queued.
  void wait();

  /// Whether `instance` could overwrite memory that no one else has, with no wait.
  bool is_free_for(const Instance& instance);

  /// Hands a buffer with unfinished work to the `Retired` of the last call. If that is gone, it
  /// waits for the work. Either way the caller may then drop the buffer.
  void retire(const Buffer& buffer);

 private:
  struct Loan {
    Instance instance;
    bool writes;
    std::thread::id thread;
  };

  [[nodiscard]] bool admits(bool writes) const;
  [[nodiscard]] std::unique_lock<std::mutex> lock_when_admitted(bool writes);
  [[nodiscard]] std::vector<Event> pending() const;
  void remove_holder(bool writes);
  void precede(const Instance& instance, bool writes);
  void settle_loan();
  void note(bool writes, const Event& event);

  std::mutex mutex_;
  std::condition_variable left_;
  Holders holders_;

  Event written_;
  std::vector<Event> read_;
  std::optional<Loan> loan_;
  std::weak_ptr<Retired> retired_;
};

/// One call's work on an instance: name the Arrays, `start`, queue the kernels, and `finish`. After
/// an exception, the destructor orders whatever was queued. A kernel may make calls of its own, so
/// the works of a thread nest, and each lives on that thread's stack.
class Work {
 public:
  explicit Work(const Instance& instance, std::shared_ptr<Retired> retired = {});
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work();

  /// Before `start`.
  void use(const Array& array, bool writes);

  /// After `start`: a new Array that this work writes first.
  void adopt(const Array& array);

  /// After `start`: any other memory that it writes.
  void keep(const std::shared_ptr<ArrayStorage>& storage);

  void start();
  Event finish();

  /// The calling thread's latest work that still lives, or null.
  static const Work* innermost();

  /// The entries into `order` of `work`, which may be null, and of the works around it.
  static Holders holders_among(const Work* work, const WorkOrder& order);

 private:
  struct Use {
    std::shared_ptr<ArrayStorage> storage;
    bool writes;
    bool entered;
    bool fresh;
  };

  [[nodiscard]] const Use* enter_all_or_none();
  [[nodiscard]] bool writes_what_is_used_by(const Work& inner) const;
  void release(const Event& event);

  const Instance& instance_;
  const Work* outer_;
  std::shared_ptr<Retired> retired_;
  std::vector<Use> uses_;
  std::shared_ptr<Marks> marks_;
  std::chrono::steady_clock::time_point started_;
  bool running_ = false;
};

}  // namespace facet::detail
