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

  /// `problem`, and then the text with a mark under the place.
  [[nodiscard]] std::string marked(std::string_view problem) const;

  [[noreturn]] void refuse(std::string_view problem) const {
    throw ExpressionError(marked(problem), position);
  }
};

enum class NodeKind : std::uint8_t { input, constant, list, call };

struct NodeData {
  NodeKind kind;
  std::string name{};  ///< of the input or the operation
  int input = -1;      ///< its number among the inputs
  Scalar constant{};
  std::vector<Scalar> list{};  ///< of real numbers, such as edges
  std::vector<Node> operands{};
  NodeOptions options{};
  Origin origin{};

  /// A call reads its operands after this many of the graph's nodes have written to given outputs.
  int epoch = 0;

  /// One is set for a call that a program can make.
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

/// A node comes after its operands.
struct GraphData {
  [[nodiscard]] const NodeData& operator[](Node node) const {
    return nodes[static_cast<std::size_t>(node.index)];
  }

  Node constant(const Scalar& value);
  Node list(std::vector<Scalar> numbers);

  /// A node that takes the place of an earlier one is `moved_to` that one's epoch, and itself moves
  /// no filter.
  Node apply(std::string_view operation, std::vector<Node> operands, NodeOptions options,
             const Origin& origin, std::optional<int> moved_to = {});

  /// A node of type bool, which holds where `value` is not zero.
  Node condition(Node value, const std::string& device);

  /// Null unless the node is a constant.
  [[nodiscard]] const Scalar* if_constant(Node node) const {
    return (*this)[node].kind == NodeKind::constant ? &(*this)[node].constant : nullptr;
  }

  /// Whether the node converts its operands first, as arithmetic.hpp describes. The table's
  /// operation does not, so such a node has to run as a program.
  [[nodiscard]] bool widens(Node node, const std::function<ElementType(Node)>& type_of) const;

  /// If all of `operands` but the constants are filtered by one condition: replaces each by what
  /// it filters, and returns that.
  std::optional<Node> unfilter(std::vector<Node>& operands, const std::string& device) const;

  /// Adds a node, or finds the one that was added with the same key. An empty key is never found.
  Node add(NodeData node, const std::string& key = {});

  std::vector<NodeData> nodes;
  std::vector<Declaration> inputs;
  std::vector<std::string> output_names;
  std::set<std::string> taken_output_names;  ///< the same names, for a quick search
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
