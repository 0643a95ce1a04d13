#pragma once

#include <facet/array/array.hpp>
#include <facet/array/buffer.hpp>
#include <facet/array/event.hpp>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>

// How work on Arrays is ordered, and how their memory outlives it.
namespace facet::detail {

/// Whether a kernel may still be running when its launch returns.
bool queues_work(const Instance& instance);

/// Holds the memory of dropped Arrays until the GPU has finished its work on them.
class DeferredFrees {
 public:
  /// Waits for the work, since the memory may be the caller's, whose release waits for nothing.
  ~DeferredFrees();

  void defer(Buffer buffer, std::vector<Event> work);

  /// Notes the latest work of a call.
  void note(const Event& event);

  /// Frees the memory whose work is done. Freeing a View waits for all work on its GPU, so
  /// this does nothing while a call's work is still running, unless much memory has gathered.
  void sweep();

  /// Waits for the work, and frees all the memory.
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
  std::vector<Event> latest_;  ///< the latest event of each instance that may be busy
};

/// Counts the calls that hold the lock of a `WorkOrder`. A call holds it while it queues its work.
struct LockHolders {
  int readers = 0;
  int writers = 0;

  /// Whether they keep another thread from reading, or from writing.
  [[nodiscard]] bool exclude(bool writes) const { return writers > 0 || (writes && readers > 0); }
};

/// The order of the work on some memory. Among host threads it is a recursive readers-writer lock.
/// For a GPU it also keeps the event of the last write, and those of the reads since then.
///
/// A function that waits for other threads throws `Error` if they in turn wait for this one.
class WorkOrder {
 public:
  /// Returns false if another thread holds a conflicting lock. Otherwise it locks, and makes
  /// `instance` wait for the queued work that conflicts.
  [[nodiscard]] bool try_lock(const Instance& instance, bool writes);

  /// Waits for a moment at which `try_lock` would succeed.
  void wait_until_lockable(bool writes);

  /// Unlocks when no work was queued.
  void unlock_unused(bool writes);

  /// Unlocks, and notes the event of the work that was queued under the lock.
  void unlock(bool writes, const Event& event, const std::shared_ptr<DeferredFrees>& frees);

  /// Notes the first work on memory that no one else has yet.
  void initialise(const Event& event, const std::shared_ptr<DeferredFrees>& frees);

  /// Makes `instance` wait for the work so far, and notes an `ExternalUse` on it.
  void lend(const Instance& instance, bool writes);

  /// Waits for the work that has been queued.
  void wait();

  /// Whether `instance` could overwrite memory that no one else has, with no wait.
  bool is_free_for(const Instance& instance);

  /// Hands a buffer with unfinished work to the `DeferredFrees` of the last call. If that is gone,
  /// it waits for the work. Either way the caller may then drop the buffer.
  void free_after_work(const Buffer& buffer);

 private:
  /// Work that the user queues through a View or a pointer. Facet cannot see where it ends, so the
  /// next use of the memory records an event on its instance.
  struct ExternalUse {
    Instance instance;
    bool writes;
    std::thread::id thread;
  };

  [[nodiscard]] bool admits(bool writes) const;
  [[nodiscard]] std::unique_lock<std::mutex> lock_when_admitted(bool writes);
  [[nodiscard]] std::vector<Event> pending() const;
  void remove_holder(bool writes);
  void precede(const Instance& instance, bool writes);
  void record_external_use();
  void note(bool writes, const Event& event);

  std::mutex mutex_;
  std::condition_variable unlocked_;
  LockHolders holders_;

  Event written_;
  std::vector<Event> read_;
  std::optional<ExternalUse> external_use_;
  std::weak_ptr<DeferredFrees> frees_;
};

/// One call's work on an instance: name the Arrays, `start`, queue the kernels, and `finish`. After
/// an exception, the destructor orders whatever was queued. A kernel may make calls of its own, so
/// the works of a thread nest, and each lives on that thread's stack.
class Work {
 public:
  explicit Work(const Instance& instance, std::shared_ptr<DeferredFrees> frees = {});
  Work(const Work&) = delete;
  Work& operator=(const Work&) = delete;
  ~Work();

  /// Names an Array that the work reads or writes. Call it before `start`.
  void use(const Array& array, bool writes);

  /// Names a new Array, which needs no lock because no one else has it. Call it after `start`.
  void adopt(const Array& array);

  /// Locks any other memory that the work writes. Call it after `start`.
  void keep(const std::shared_ptr<ArrayStorage>& storage);

  void start();
  Event finish();

  /// The calling thread's latest work that still lives, or null.
  static const Work* innermost();

  /// Counts the locks on `order` that `work`, which may be null, and the works around it hold.
  static LockHolders holders_among(const Work* work, const WorkOrder& order);

 private:
  struct Use {
    std::shared_ptr<ArrayStorage> storage;
    bool writes;
    bool locked;
    bool fresh;
  };

  [[nodiscard]] const Use* try_lock_all();
  [[nodiscard]] bool writes_what_is_used_by(const Work& inner) const;
  void release(const Event& event);

  const Instance& instance_;
  const Work* outer_;
  std::shared_ptr<DeferredFrees> frees_;
  std::vector<Use> uses_;
  std::shared_ptr<GpuEvent> gpu_event_;
  std::chrono::steady_clock::time_point started_;
  bool running_ = false;
};

/// Calls `body`, which queues kernels on `instance`, as one `Work` that reads and writes these
/// Arrays.
Event run_in_order(const Instance& instance, std::span<const Array> reads,
                   std::span<const Array> writes, const std::function<void()>& body,
                   const std::shared_ptr<DeferredFrees>& frees = {});

}  // namespace facet::detail
