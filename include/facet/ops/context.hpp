#pragma once

#include <facet/array/array.hpp>
#include <facet/array/event.hpp>
#include <facet/device/facts.hpp>
#include <facet/ops/placement.hpp>
#include <facet/ops/table.hpp>
#include <facet/ops/value.hpp>

#include <any>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace facet {

struct ContextOptions {
  /// The job, replica and task in its devices' names.
  Process process{};

  bool soft_placement = false;

  /// Gets a line for each placement and each copy between devices, from one thread at a time. It
  /// must not call the context.
  std::function<void(std::string_view)> log{};
};

struct CallOptions {
  /// A device name or filter.
  std::string_view device{};

  /// Runs on this instance, in place of the context's own; `device` must then be empty.
  std::optional<Instance> instance{};

  /// The work starts when these are done.
  std::vector<Event> after{};

  /// Values that receive the first outputs. They must be within reach of the chosen device.
  std::vector<Value> outputs{};

  /// What the operation takes besides its inputs, such as the `ElementType` of a cast.
  std::any attribute{};
};

struct Result {
  std::vector<Value> outputs;
  Event event;
  const Device* device;  ///< The context's device on which the call ran.

  /// Throws `ValueError` if there is no such output, and `TypeError` if it is no Array.
  [[nodiscard]] const Array& array(std::size_t index = 0) const&;
  [[nodiscard]] Array array(std::size_t index = 0) && { return array(index); }
};

struct ContextStatistics {
  std::uint64_t placements = 0;  ///< How many placements were not found in the cache.
  std::size_t pool_bytes = 0;    ///< The size of the pools, in use or spare.
};

/// Runs operations by name, on the devices of this process. It owns an instance of each, the table,
/// the cache of placements, and a pool of memory. Any number of threads may use it at once. Destroy
/// it and its Arrays before `Kokkos::finalize`. The Arrays may outlive it.
class Context {
 public:
  /// Throws `InitializationError` unless Kokkos is running.
  explicit Context(ContextOptions options = {}, Table table = Table::builtin());
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Waits for the work on memory that only the context still holds.
  ~Context();

  /// The context's devices, best first.
  [[nodiscard]] std::span<const Device> devices() const;

  /// The context's instance of the best device that matches. Throws as `find_device` does.
  [[nodiscard]] Instance instance(std::string_view request = {}) const;

  /// Another instance of that device, whose work on a GPU may overlap that of all others.
  [[nodiscard]] Instance new_instance(std::string_view request = {}) const;

  /// The table as it is now.
  [[nodiscard]] std::shared_ptr<const Table> table() const;

  /// As `Table::add`. Calls that have begun keep their kernels.
  void add(std::string_view operation, Kernel kernel);

  /// Places the operation, copies the inputs that are out of that device's reach, and queues it.
  /// On a host space it has run when this returns. The caller may drop its arguments at once.
  /// Throws what `place`, `Table::kernels` and the kernel throw, `TypeError` for another attribute,
  /// `ValueError` for too many outputs or read-only ones, and `UnreachableError`.
  Result call(std::string_view operation, std::span<const Value> inputs,
              const CallOptions& options = {});

  Result call(std::string_view operation, std::initializer_list<Value> inputs,
              const CallOptions& options = {}) {
    return call(operation, std::span(inputs.begin(), inputs.size()), options);
  }

  /// Frees what the pool holds in reserve, and arguments that their caller has dropped. It waits
  /// for the work on them.
  void release_memory();

  [[nodiscard]] ContextStatistics statistics() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace facet
