#pragma once

#include <facet/graph/graph.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scalar.hpp"

namespace facet::detail {

/// A place in an expression. A node that was not parsed has no text.
struct Origin {
  std::shared_ptr<const std::string> text;
  std::size_t position = 0;

  /// Returns `problem`, followed by the text with a mark under this place.
  [[nodiscard]] std::string marked(std::string_view problem) const;

  [[noreturn]] void refuse(std::string_view problem) const {
    throw ExpressionError(marked(problem), position);
  }
};

enum class NodeKind : std::uint8_t { input, constant, list, call };

struct NodeData {
  NodeKind kind;
  std::string name{};  ///< The name of the input or the operation.
  int input = -1;      ///< The position of an input among the inputs.
  Scalar constant{};
  NumberList list{};  ///< The real numbers of a list, such as edges.
  std::vector<Node> operands{};
  NodeOptions options{};
  Origin origin{};

  /// A call reads its operands after this many of the graph's nodes have written to given outputs.
  int epoch = 0;

  /// One of these is set if the call can be a step of a program.
  std::optional<Opcode> opcode{};
  std::optional<ElementType> cast{};

  [[nodiscard]] bool is_elementwise() const { return opcode || cast; }
  [[nodiscard]] bool is_filter() const {
    return kind == NodeKind::call && name == "filter" && operands.size() == 2 && is_plain();
  }
  [[nodiscard]] bool is_plain() const {
    return options.outputs.empty() && !options.attribute.has_value();
  }
};

struct Declaration {
  std::string name;
  std::optional<ElementType> type;
  std::optional<Shape> shape;
};

/// The nodes are in topological order: each comes after its operands.
struct GraphData {
  [[nodiscard]] const NodeData& operator[](Node node) const {
    return nodes[static_cast<std::size_t>(node.index)];
  }

  Node constant(const Scalar& value);

  /// Adds a call. If it replaces an earlier node, `moved_to` is the epoch of that node, and no
  /// further filter is moved.
  Node apply(std::string_view operation, std::vector<Node> operands, NodeOptions options,
             const Origin& origin, std::optional<int> moved_to = {});

  /// A node of type bool, which holds where `value` is not zero.
  Node condition(Node value, const std::string& device);

  /// Returns null unless the node is a constant.
  [[nodiscard]] const Scalar* if_constant(Node node) const {
    return (*this)[node].kind == NodeKind::constant ? &(*this)[node].constant : nullptr;
  }

  /// If all operands but the constants are filtered by one condition, this replaces each by its
  /// unfiltered values, and returns the condition.
  std::optional<Node> strip_filters(std::vector<Node>& operands, const std::string& device) const;

  /// Adds a node, or finds the one that was added with the same key. An empty key is never found.
  Node add(NodeData node, const std::string& key = {});

  std::vector<NodeData> nodes;
  std::vector<Declaration> inputs;
  std::vector<std::string> output_names;
  std::vector<Node> outputs;
  std::map<std::string, std::size_t, std::less<>> output_positions;
  std::map<std::string, Node, std::less<>> names;
  std::map<std::string, Node> shared;
  int epoch = 0;  ///< The number of nodes that have been given outputs.
};

/// A text that is equal for two calls which give the same result in one epoch. It is empty for an
/// operation that might give another result when it is repeated.
std::string sharing_key(const NodeData& node);

std::optional<Opcode> opcode_named(std::string_view operation);
std::optional<Reduction> reduction_named(std::string_view operation);

/// The nodes that are reached from `targets` through those that `descends` accepts, in order.
template <class Descends>
std::vector<Node> subgraph_of(const GraphData& graph, std::vector<Node> targets,
                              const Descends& descends) {
  std::set<Node> seen;
  while (!targets.empty()) {
    const Node node = targets.back();
    targets.pop_back();
    if (!seen.insert(node).second || !descends(node)) continue;
    targets.insert(targets.end(), graph[node].operands.begin(), graph[node].operands.end());
  }
  return {seen.begin(), seen.end()};
}

}  // namespace facet::detail
