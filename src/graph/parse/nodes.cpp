#include "nodes.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <utility>

#include "expression/opcodes.hpp"

namespace facet::detail {
namespace {

bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

/// The epoch of all the filters among `operands`, if they have the same.
std::optional<int> epoch_of_filters(const GraphData& graph, const std::vector<Node>& operands) {
  std::optional<int> epoch;
  for (const Node operand : operands) {
    if (!graph[operand].is_filter()) continue;
    if (epoch && *epoch != graph[operand].epoch) return std::nullopt;
    epoch = graph[operand].epoch;
  }
  return epoch;
}

}  // namespace

std::string sharing_key(const NodeData& node) {
  const bool is_pure =
      node.is_elementwise() || node.is_filter() || (reduction_named(node.name) && node.is_plain());
  if (!is_pure) return {};
  std::string key = message(node.name, " ", node.cast ? name(*node.cast) : "");
  for (const Node operand : node.operands) key += message(operand.index, ".", operand.output, " ");
  return message(key, "on ", node.options.device);
}

std::string Origin::marked(std::string_view problem) const {
  if (!text) return std::string(problem);
  constexpr std::size_t reach = 60;
  std::size_t begin = position - std::min(position, reach);
  std::size_t end = std::min(position + reach, text->size());
  while (begin < position && is_utf8_continuation((*text)[begin])) ++begin;
  while (end < text->size() && is_utf8_continuation((*text)[end])) ++end;
  std::string before = message(begin > 0 ? "..." : "", text->substr(begin, position - begin));
  const auto column = before.size() - std::ranges::count_if(before, is_utf8_continuation);
  std::string line =
      message(before, text->substr(position, end - position), end < text->size() ? "..." : "");
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return message(problem, "\n  ", line, "\n  ", std::string(column, ' '), "^");
}

std::optional<Opcode> opcode_named(std::string_view operation) {
  for (int position = 0; position < opcode_count; ++position) {
    if (const auto opcode = static_cast<Opcode>(position); name(opcode) == operation) return opcode;
  }
  return std::nullopt;
}

std::optional<Reduction> reduction_named(std::string_view operation) {
  using enum Reduction;
  for (const Reduction reduction : {sum, min, max, mean}) {
    if (name(reduction) == operation) return reduction;
  }
  return std::nullopt;
}

Node GraphData::add(NodeData node, const std::string& key) {
  if (const auto found = shared.find(key); found != shared.end()) return found->second;
  const Node added{static_cast<int>(nodes.size())};
  nodes.push_back(std::move(node));
  if (!key.empty()) shared.emplace(key, added);
  return added;
}

Node GraphData::constant(const Scalar& value) {
  return add({.kind = NodeKind::constant, .constant = value}, to_string(value));
}

Node GraphData::condition(Node value, const std::string& device) {
  const NodeData& data = (*this)[value];
  const bool is_bool =
      data.cast == ElementType::boolean ||
      (data.opcode && opcodes::info(*data.opcode).is(opcodes::comparison | opcodes::logical));
  return is_bool ? value : apply("cast", {value}, {device, ElementType::boolean}, {});
}

std::optional<Node> GraphData::strip_filters(std::vector<Node>& operands,
                                             const std::string& device) const {
  std::optional<Node> condition;
  for (const Node operand : operands) {
    const NodeData& node = (*this)[operand];
    if (node.kind == NodeKind::constant) continue;
    const bool is_same_device = node.options.device.empty() || node.options.device == device;
    if (!node.is_filter() || operand.output != 0 || !is_same_device) return std::nullopt;
    if (condition && node.operands[1] != *condition) return std::nullopt;
    condition = node.operands[1];
  }
  for (Node& operand : operands) {
    if ((*this)[operand].is_filter()) operand = (*this)[operand].operands[0];
  }
  return condition;
}

Node GraphData::apply(std::string_view operation, std::vector<Node> operands, NodeOptions options,
                      const Origin& origin, std::optional<int> moved_to) {
  NodeData node{.kind = NodeKind::call,
                .name = std::string(operation),
                .operands = std::move(operands),
                .options = std::move(options),
                .origin = origin,
                .epoch = moved_to.value_or(epoch)};
  const auto opcode = opcode_named(operation);
  if (opcode && node.is_plain() && std::ssize(node.operands) == arity(*opcode))
    node.opcode = opcode;
  const auto* type = std::any_cast<ElementType>(&node.options.attribute);
  if (operation == "cast" && type != nullptr && node.options.outputs.empty() &&
      node.operands.size() == 1) {
    node.cast = *type;
  }
  if (node.is_elementwise()) {
    std::vector<Scalar> constants;
    for (const Node operand : node.operands) {
      if (const Scalar* constant = if_constant(operand)) constants.push_back(*constant);
    }
    if (constants.size() == node.operands.size()) {
      return constant(node.cast ? fold_cast(constants[0], *node.cast) : fold(*opcode, constants));
    }
    // No operation traps, so f(x[m]) equals f(x)[m], and the filter can move to the end of its
    // chain. Of nested filters only the last one moves, because a pass has one condition.
    const auto earlier = moved_to ? std::nullopt : epoch_of_filters(*this, node.operands);
    if (const auto condition =
            earlier ? strip_filters(node.operands, node.options.device) : std::nullopt) {
      const Node whole = apply(operation, node.operands, node.options, origin, earlier);
      return apply("filter", {whole, *condition}, {node.options.device}, origin, earlier);
    }
  }
  if (node.opcode == Opcode::power && (*this)[node.operands[1]].opcode == Opcode::negative) {
    // In 10**-k an unsigned k would wrap around, so it is made real before it is negated.
    const NodeOptions same_device{node.options.device};
    const Node k = (*this)[node.operands[1]].operands[0];
    const int negated = (*this)[node.operands[1]].epoch;
    const Node real = apply("multiply", {k, constant({1.0})}, same_device, origin, negated);
    node.operands[1] = apply("negative", {real}, same_device, origin, negated);
  }
  // Nodes are shared within an epoch. Only a plan knows which inputs are written, and shares more.
  std::string key = sharing_key(node);
  if (!key.empty()) key += message(" in ", node.epoch);
  const bool writes = !node.options.outputs.empty();
  const Node added = add(std::move(node), key);
  if (writes) ++epoch;
  return added;
}

}  // namespace facet::detail
