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

void Graph::fill(const AnyHistogram& histogram, const std::vector<Operand>& columns,
                 std::optional<Node> where) {
  std::vector<Operand> filtered = columns;
  if (where) {
    const detail::DefaultFloatMode mode;
    const Node condition = data_->condition(node_of(*data_, *where), {});
    for (Operand& column : filtered) column = apply("filter", {column, condition});
  }
  apply("fill", filtered, {.outputs = {histogram}});
}

void Graph::output(const std::string& name, const Operand& value) {
  if (data_->output_positions.contains(name)) {
    throw ValueError(message("the graph has an output '", name, "' already"));
  }
  data_->outputs.push_back(node_of(*data_, value));
  data_->output_names.push_back(name);
  data_->output_positions.emplace(name, data_->outputs.size() - 1);
}

std::vector<std::string> Graph::inputs() const {
  std::vector<std::string> names;
  names.reserve(data_->inputs.size());
  for (const detail::Declaration& input : data_->inputs) names.push_back(input.name);
  return names;
}

bool Graph::is_elementwise(Node node) const {
  check_node(*data_, node);
  const auto is_step = [&](Node one) { return (*data_)[one].is_elementwise(); };
  return std::ranges::all_of(detail::subgraph_of(*data_, {node}, is_step), [&](Node one) {
    const NodeKind kind = (*data_)[one].kind;
    return is_step(one) || kind == NodeKind::input || kind == NodeKind::constant;
  });
}

}  // namespace facet
