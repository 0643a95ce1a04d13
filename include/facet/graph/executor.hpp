#pragma once

#include <facet/array/event.hpp>
#include <facet/graph/graph.hpp>
#include <facet/graph/limits.hpp>
#include <facet/ops/context.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace facet {

namespace detail {
class Plan;
}

struct ExecutorOptions {
  /// As in `CallOptions`, for the nodes that ask for no device of their own.
  std::string device{};
  std::optional<Instance> instance{};

  /// If this is false, each operation is a call of its own.
  bool fuse = true;

  /// The most plans in the cache. The least recently used one makes room for a new one.
  std::size_t plans = 64;

  /// The most runs that may wait for inputs.
  std::size_t waiting_runs = limits::waiting_runs;
};

/// The outputs of a run. On a GPU their work may still be queued; as ever, each use of an Array
/// waits for it.
class RunResult {
 public:
  /// Throws `ValueError` if the graph has no such output.
  [[nodiscard]] const Value& operator[](std::string_view name) const;

  /// The same, and `TypeError` if it is no Array.
  [[nodiscard]] Array array(std::string_view name) const { return (*this)[name].array(); }

  /// All outputs, in the graph's order.
  [[nodiscard]] const std::vector<Value>& values() const { return values_; }

  /// An event for each call that the run made.
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }

  /// Blocks until all its work is done.
  void wait() const;

 private:
  friend class detail::Plan;

  using Positions = std::map<std::string, std::size_t, std::less<>>;

  std::shared_ptr<const Positions> positions_;  ///< of the outputs, by name
  std::vector<Value> values_;
  std::vector<Event> events_;
};

struct PlanReport {
  std::uint64_t hits;  ///< Runs that found it in the cache.
  std::string text;    ///< Its inputs, and for each call what is fused in it and where it ran.
};

struct ExecutorStatistics {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;  ///< Plans that were built.
  std::size_t plans = 0;     ///< Plans that are in the cache now.
};

/// Runs a copy of a graph in a context, which must outlive it. It builds a plan for each
/// combination of the inputs' types, ranks and devices, and of which of them the graph writes to.
/// Any number of threads may use it at once.
class Executor {
 public:
  /// Throws `UnknownOperationError`.
  Executor(Context& context, const Graph& graph, ExecutorOptions options = {});
  Executor(Executor&& other) noexcept;
  Executor& operator=(Executor&& other) noexcept;

  /// Cancels the runs that wait.
  ~Executor();

  /// Gives a run one input, and returns the run's future, which is the same for all its inputs. The
  /// last input starts the run on the calling thread, and frees its number for another. What goes
  /// wrong from then on comes through the future.
  ///
  /// Throws `InputError`, `TypeError` and `ShapeError` for an input that is unknown, repeated or
  /// not as declared, and `LimitError` if too many runs wait. The run then stays as it was.
  std::shared_future<RunResult> feed(std::int64_t run, std::string_view name, Value value);

  /// A run with all its inputs, in the order of their declarations. Its errors are thrown.
  RunResult run(std::span<const Value> inputs);
  RunResult run(std::initializer_list<Value> inputs) {
    return run(std::span(inputs.begin(), inputs.size()));
  }

  /// The number of inputs that a run holds while it waits for the others.
  [[nodiscard]] std::size_t held(std::int64_t run) const;

  /// The number of runs that wait.
  [[nodiscard]] std::size_t waiting() const;

  /// Frees a waiting run's inputs, and ends its future in `CancelledError`. False if none waits.
  bool cancel(std::int64_t run);

  [[nodiscard]] ExecutorStatistics statistics() const;

  /// The cached plans, with the most recently used first.
  [[nodiscard]] std::vector<PlanReport> plans() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace facet
