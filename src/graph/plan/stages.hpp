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

  /// A *pass* is a stage that runs as one program. These are its results for each element, and its
  /// filter. Another stage has no columns.
  std::vector<Node> columns{};
  std::optional<Node> condition{};

  /// Stored nodes that no later stage needs.
  std::vector<int> last_uses{};

  [[nodiscard]] bool is_pass() const { return !columns.empty(); }

  /// The columns and the condition.
  [[nodiscard]] std::vector<Node> targets() const;
};

struct Schedule {
  std::vector<Stage> stages;

  /// For each node, whether it is fused: computed anew in each pass that needs it, and never
  /// stored.
  std::vector<bool> fused;
};

/// `epoch_bound` is the result of `epoch_bound_nodes`. Throws `UnknownOperationError`.
Schedule schedule(const GraphData& graph, const Table& table, bool fuse,
                  const std::vector<bool>& epoch_bound);

/// The nodes that a pass computes to reach `targets`, and the stored nodes that it reads, in order.
template <class IsFused>
std::vector<Node> subgraph_of(const GraphData& graph, std::vector<Node> targets,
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
