#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/graph/graph.hpp>

#include <algorithm>
#include <utility>

#include "nodes.hpp"

namespace facet {
namespace {

using detail::GraphData;
using detail::message;
using detail::NodeKind;

void check_node(const GraphData& graph, Node node) {
  if (node.index < 0 || node.index >= std::ssize(graph.nodes)) {
    throw ValueError("the node belongs to another graph");
  }
  const detail::NodeData& data = graph[node];
  const bool has_one_output = data.kind != NodeKind::call || data.is_elementwise();
  if (node.output < 0 || (has_one_output && node.output > 0)) {
    throw ValueError(message("node ", node.index, " has no output ", node.output));
  }
}

Node node_of(GraphData& graph, const Graph::Operand& operand) {
  if (const auto* literal = std::get_if<Literal>(&operand)) return graph.constant({*literal});
  check_node(graph, std::get<Node>(operand));
  return std::get<Node>(operand);
}

void check_new_name(const GraphData& graph, const std::string& name) {
  if (!is_identifier(name)) {
    throw ValueError(message("'", name, "' is no name; use letters, underscores and after them ",
                             "digits, and no keyword"));
  }
  if (graph.names.contains(name)) throw ValueError(message("the name '", name, "' is taken"));
}

}  // namespace

Graph::Graph() : data_(std::make_unique<GraphData>()) {}

Graph::Graph(const Graph& other) : data_(std::make_unique<GraphData>(*other.data_)) {}

Graph& Graph::operator=(const Graph& other) {
  if (this != &other) data_ = std::make_unique<GraphData>(*other.data_);
  return *this;
}

Graph::~Graph() = default;

Node Graph::input(const std::string& name, std::optional<ElementType> type,
                  const std::optional<Shape>& shape) {
  check_new_name(*data_, name);
  if (shape && std::ranges::any_of(*shape, [](std::int64_t n) { return n < any_extent; })) {
    throw ShapeError(message("the shape ", to_string(*shape), " of '", name, "' is negative"));
  }
  const Node node = data_->add(
      {.kind = NodeKind::input, .name = name, .input = static_cast<int>(data_->inputs.size())});
  data_->inputs.push_back({name, type, shape});
  return define(name, node);
}

Node Graph::define(const std::string& name, const Operand& value) {
  check_new_name(*data_, name);
  return data_->names.emplace(name, node_of(*data_, value)).first->second;
}

Node Graph::apply(std::string_view operation, const std::vector<Operand>& operands,
                  NodeOptions options) {
  const detail::DefaultFloatMode mode;  // Constants are folded here.
  std::vector<Node> nodes;
  nodes.reserve(operands.size());
  for (const Operand& operand : operands) nodes.push_back(node_of(*data_, operand));
  return data_->apply(operation, std::move(nodes), std::move(options), {});
}

Node Graph::parse(std::string_view text, const std::string& device) {
  const detail::DefaultFloatMode mode;
  return detail::parse_expression(*data_, text, device);
}

void Graph::fill(const AnyHistogram& histogram, const std::vector<Operand>& columns,
                 std::optional<Node> where) {
  if (where) {
    const detail::DefaultFloatMode mode;
    where = data_->condition(node_of(*data_, *where), {});
  }
  std::vector<Operand> filtered = columns;
  for (Operand& column : filtered) {
    if (where) column = apply("filter", {column, *where});
  }
  apply("fill", filtered, {.outputs = {histogram}});
}

void Graph::output(const std::string& name, const Operand& value) {
  if (data_->taken_output_names.contains(name)) {
    throw ValueError(message("the graph has an output '", name, "' already"));
  }
  data_->outputs.push_back(node_of(*data_, value));
  data_->output_names.push_back(name);
  data_->taken_output_names.insert(name);
}

std::vector<std::string> Graph::inputs() const {
  std::vector<std::string> names;
  names.reserve(data_->inputs.size());
  for (const detail::Declaration& input : data_->inputs) names.push_back(input.name);
  return names;
}

bool Graph::is_elementwise(Node node) const {
  check_node(*data_, node);
  std::vector<bool> needed(data_->nodes.size());
  needed[node.index] = true;
  for (int i = node.index; i >= 0; --i) {
    const detail::NodeData& data = (*data_)[{i}];
    if (!needed[i] || data.kind == NodeKind::input || data.kind == NodeKind::constant) continue;
    if (!data.is_elementwise()) return false;
    for (const Node operand : data.operands) needed[operand.index] = true;
  }
  return true;
}

}  // namespace facet
