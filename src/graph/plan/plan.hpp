#pragma once

#include <facet/graph/executor.hpp>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "stages.hpp"

namespace facet::detail {

/// One call of a plan.
struct PlannedCall {
  std::string operation;
  std::vector<Node> arguments;
  CallOptions options;
  Node result;

  std::vector<Node> fused{};     ///< The operations on elements that it includes.
  std::vector<int> last_uses{};  ///< The spilled nodes that no later call needs.
};

using TypeOf = std::function<ElementType(Node)>;

/// The calls of a stage, given the types of the stored nodes that it reads. There is one call,
/// unless the pass is too long for one program. Throws `TypeError`, `ValueError` and `LimitError`.
std::vector<PlannedCall> calls_for(const GraphData& graph, const Schedule& schedule,
                                   const Stage& stage, const TypeOf& type_of);

/// The calls that run a graph on inputs of certain types, ranks and devices. What a user's kernel
/// gives is known only once it has run, so each stage is typed when a run first reaches it.
class Plan {
 public:
  /// The options must outlive the plan. `epoch_bound` is the result of `epoch_bound_nodes`.
  Plan(const GraphData& graph, const ExecutorOptions& options, std::shared_ptr<const Table> table,
       const std::vector<bool>& epoch_bound);

  /// Any number of threads may call it at once.
  RunResult run(Context& context, std::span<const Value> inputs);

  [[nodiscard]] const Table* table() const { return table_.get(); }

  /// A line for each call, and one for each operation in it.
  [[nodiscard]] std::string describe() const;

 private:
  struct TypedStage {
    std::atomic<bool> ready = false;
    std::vector<PlannedCall> calls;
    std::atomic<const Device*> device = nullptr;  ///< where the stage's last call ran
  };

  /// The outputs of each stored node, for one run.
  using Results = std::vector<std::vector<Value>>;

  [[nodiscard]] Value value_of(Node node, std::span<const Value> inputs,
                               const Results& results) const;
  void type_stage(std::size_t index, std::span<const Value> inputs, const Results& results);
  [[nodiscard]] std::string name_of(Node node) const;

  const GraphData graph_;
  const ExecutorOptions& options_;
  std::shared_ptr<const Table> table_;
  std::shared_ptr<const RunResult::Positions> positions_;
  Schedule schedule_;
  std::map<int, Array> lists_;

  std::mutex mutex_;  ///< guards `type_stage`
  std::vector<TypedStage> typed_;
};

}  // namespace facet::detail
