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

/// What the copies and parts of an Array share: the memory, and the work on it.
struct ArrayStorage {
  ArrayStorage(Location where, Buffer bytes)
      : location(std::move(where)), buffer(std::move(bytes)) {}
  ArrayStorage(const ArrayStorage&) = delete;
  ArrayStorage& operator=(const ArrayStorage&) = delete;

  /// Hands unfinished work to the `Retired` of the last call, or waits for it if that is gone.
  ~ArrayStorage();

  /// Waits until no other thread writes, or for a writer, until none reads either. A thread may
  /// enter again. Then makes `instance` wait for the queued work that conflicts.
  void enter(const Instance& instance, bool writes);

  /// Notes the work that was queued since `enter`.
  void leave(bool writes, const Event& event, const std::shared_ptr<Retired>& retired);

  /// Notes the first work on memory that no one else has yet.
  void initialise(const Event& event, const std::shared_ptr<Retired>& retired);

  /// The caller is going to queue work of its own on `instance`.
  void lend(const Instance& instance, bool writes);

  /// Waits for the work that has been queued.
  void wait();

  /// Whether `instance` could overwrite the memory with no wait.
  bool is_free_for(const Instance& instance);

  Location location;
  Buffer buffer;

 private:
  struct Loan {
    Instance instance;
    bool writes;
    std::thread::id thread;
  };

  /// False if the memory may go only after a wait for the work on it.
  [[nodiscard]] bool retire() const;

  [[nodiscard]] std::vector<Event> pending() const;
  std::unique_lock<std::mutex> lock_after_writers();
  void precede(const Instance& instance, bool writes);
  void settle_loan();
  void note(bool writes, const Event& event);

  std::mutex mutex_;
  std::condition_variable left_;
  int readers_ = 0;
  int writer_depth_ = 0;
  std::thread::id writer_;

  Event written_;
  std::vector<Event> read_;
  std::optional<Loan> loan_;
  std::weak_ptr<Retired> retired_;
};

/// One call's work on an instance: name the Arrays, `start`, queue the kernels, and `finish`. After
/// an exception, the destructor orders whatever was queued.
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

 private:
  struct Use {
    std::shared_ptr<ArrayStorage> storage;
    bool writes;
    bool entered;
    bool fresh;
  };

  void release(const Event& event);

  const Instance& instance_;
  std::shared_ptr<Retired> retired_;
  std::vector<Use> uses_;
  std::shared_ptr<Marks> marks_;
  std::chrono::steady_clock::time_point started_;
  bool running_ = false;
};

/// Throws `ValueError` unless the array is `writable`.
void check_writable(const Array& array);

/// Throws `UnreachableError` unless kernels on `instance` can use the array.
void check_reaches(const Instance& instance, const Array& array);

/// The order in which a copy of the array is best laid out.
inline Order order_of(const Array& array) {
  return array.is_contiguous() || !array.is_contiguous(Order::column_major) ? Order::row_major
                                                                            : Order::column_major;
}

/// The instance that copies between two locations: that of a GPU's own memory, or else the host's.
Instance instance_for_copy(const Location& to, const Location& from);

/// Queues a copy on the `instance_for_copy` of two buffers of one size, and orders nothing.
void queue_copy(const Instance& instance, const Buffer& to, const Buffer& from);

/// Queues a copy into `to`, which is contiguous and has the type and shape of `from`.
Event transfer(const Array& to, const Array& from, const std::shared_ptr<Retired>& retired = {});

}  // namespace facet::detail
