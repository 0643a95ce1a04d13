#pragma once

#include <facet/ops/table.hpp>

#include <optional>
#include <set>
#include <vector>

#include "graph/parse/nodes.hpp"

// Which nodes of a graph are stored, and which are fused into others. No types are needed for that.
namespace facet::detail {

/// The work that gives one stored node.
struct Stage {
  Node root;

  /// If it is a pass of the evaluator: what that works out for each element, and its filter.
  std::vector<Node> columns{};
  std::optional<Node> condition{};

  /// Stored nodes that no later stage needs.
  std::vector<int> spent{};

  [[nodiscard]] bool is_pass() const { return !columns.empty(); }

  /// The columns and the condition.
  [[nodiscard]] std::vector<Node> targets() const;
};

struct Schedule {
  std::vector<Stage> stages;

  /// For each node: it is worked out anew in each pass that needs it, and never stored.
  std::vector<bool> fused;
};

/// `tied` is the result of `tied_to_epoch`. Throws `UnknownOperationError`.
Schedule schedule(const GraphData& graph, const Table& table, bool fuse,
                  const std::vector<bool>& tied);

/// All that a pass goes through to reach `targets`, in order, with the nodes at which it stops.
template <class IsFused>
std::vector<Node> cone_of(const GraphData& graph, std::vector<Node> targets,
                          const IsFused& is_fused) {
  std::set<Node> seen;
  while (!targets.empty()) {
    const Node node = targets.back();
    targets.pop_back();
    if (!seen.insert(node).second || !is_fused(node)) continue;
    targets.insert(targets.end(), graph[node].operands.begin(), graph[node].operands.end());
  }
  return {seen.begin(), seen.end()};
}

}  // namespace facet::detail
