#pragma once

#include <facet/graph/graph.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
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
  std::vector<Scalar> list{};  ///< The real numbers of a list, such as edges.
  std::vector<Node> operands{};
  NodeOptions options{};
  Origin origin{};

  /// A call reads its operands after this many of the graph's nodes have written to given outputs.
  int epoch = 0;

  /// One of these is set if the call can be a step of a program.
  std::optional<Opcode> opcode{};
  std::optional<ElementType> cast{};
  bool ends_in_natural = false;  ///< Its last operand is a whole constant that is not negative.

  /// Adds this operation on elements to a program. Throws as `Program::apply` does.
  Term add_to(Program& program, std::span<const Program::Argument> arguments) const;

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
  Node list(std::vector<Scalar> numbers);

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

  /// Whether the node converts its operands first, as arithmetic.hpp describes. The table's
  /// operation does not, so such a node has to run as a program.
  [[nodiscard]] bool widens(Node node, const std::function<ElementType(Node)>& type_of) const;

  /// If all operands but the constants are filtered by one condition, this replaces each by its
  /// unfiltered values, and returns the condition.
  std::optional<Node> strip_filters(std::vector<Node>& operands, const std::string& device) const;

  /// Adds a node, or finds the one that was added with the same key. An empty key is never found.
  Node add(NodeData node, const std::string& key = {});

  std::vector<NodeData> nodes;
  std::vector<Declaration> inputs;
  std::vector<std::string> output_names;
  std::set<std::string> taken_output_names;  ///< The same names, for a quick search.
  std::vector<Node> outputs;
  std::map<std::string, Node, std::less<>> names;
  std::map<std::string, Node> shared;
  int epoch = 0;  ///< The number of nodes that have been given outputs.
};

/// A text that is equal for two calls which give the same result in one epoch. It is empty for an
/// operation that might give another result when it is repeated.
std::string sharing_key(const NodeData& node);

std::optional<Opcode> opcode_named(std::string_view operation);
std::optional<Reduction> reduction_named(std::string_view operation);

Node parse_expression(GraphData& graph, std::string_view text, const std::string& device);

}  // namespace facet::detail
