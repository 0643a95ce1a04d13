#pragma once

#include <facet/ops/table.hpp>

#include <optional>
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

  /// Whether the pass only stores its root, which is a constant or an operation on elements.
  [[nodiscard]] bool is_elementwise() const { return is_pass() && columns[0] == root; }

  /// The columns and the condition.
  [[nodiscard]] std::vector<Node> targets() const;

  /// The nodes that its root is computed from.
  [[nodiscard]] std::vector<Node> operands(const GraphData& graph) const {
    return is_pass() && !is_elementwise() ? targets() : graph[root].operands;
  }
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

}  // namespace facet::detail
