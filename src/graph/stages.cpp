#include "stages.hpp"

#include <facet/ops/error.hpp>

#include <algorithm>

namespace facet::detail {
namespace {

bool is_builtin(const Table& table, std::string_view operation, const Origin& origin) {
  try {
    return std::ranges::all_of(table.kernels(operation), &Kernel::builtin);
  } catch (const UnknownOperationError& error) {
    throw UnknownOperationError(origin.marked(error.what()));
  }
}

/// Whether a pass can end in the node. A call that is wrong is left to say so itself.
bool is_ending(const NodeData& node) {
  const std::size_t count = node.operands.size();
  if (reduction_named(node.name)) return node.is_plain() && count == 1;
  if (node.name == "fill") return !node.options.attribute.has_value() && count > 0;
  const auto* binning = std::any_cast<Binning>(&node.options.attribute);
  if (binning != nullptr ? binning->bins.empty() : node.options.attribute.has_value()) return false;
  const std::size_t axes = node.name == "histogram" ? 1 : node.name == "histogram2d" ? 2 : 0;
  return axes > 0 && (count == axes || count == axes + 1);
}

/// The node as a pass, if it can be one.
Stage stage_for(const GraphData& graph, Node root, const Table& table, bool fuse) {
  const NodeData& node = graph[root];
  if (node.kind == NodeKind::constant) return {root, {root}};
  if (!is_builtin(table, node.name, node.origin) || !fuse) return {root};
  if (node.is_elementwise()) return {root, {root}};
  if (node.is_filter()) return {root, {node.operands[0]}, node.operands[1]};
  if (!is_ending(node)) return {root};
  Stage stage{root, node.operands};
  if (is_builtin(table, "filter", node.origin)) {
    stage.condition = graph.unfilter(stage.columns, node.options.device);
  }
  return stage;
}

std::vector<Node> operands_of(const GraphData& graph, const Stage& stage) {
  const bool is_own_column = stage.is_pass() && stage.columns[0] == stage.root;
  return stage.is_pass() && !is_own_column ? stage.targets() : graph[stage.root].operands;
}

/// Fills in `spent`.
void free_early(const GraphData& graph, Schedule& schedule) {
  std::vector<bool> needed_later(graph.nodes.size());
  for (const Node output : graph.outputs) needed_later[output.index] = true;
  for (auto stage = schedule.stages.rbegin(); stage != schedule.stages.rend(); ++stage) {
    std::vector<Node> used = cone_of(graph, operands_of(graph, *stage),
                                     [&](Node node) { return schedule.fused[node.index]; });
    used.push_back(stage->root);
    for (const Node node : used) {
      if (needed_later[node.index] || schedule.fused[node.index]) continue;
      needed_later[node.index] = true;
      stage->spent.push_back(node.index);
    }
  }
}

}  // namespace

std::vector<Node> Stage::targets() const {
  std::vector<Node> all = columns;
  if (condition) all.push_back(*condition);
  return all;
}

Schedule schedule(const GraphData& graph, const Table& table, bool fuse) {
  const std::size_t count = graph.nodes.size();
  Schedule result{{}, std::vector<bool>(count)};
  std::vector<bool> needed(count);
  std::vector<bool> stored(count);
  for (const Node output : graph.outputs) stored[output.index] = true;

  for (int i = static_cast<int>(count) - 1; i >= 0; --i) {
    const NodeData& node = graph[{i}];
    const bool runs = needed[i] || stored[i] || !node.options.outputs.empty();
    if (!runs || node.kind == NodeKind::input || node.kind == NodeKind::list) continue;
    Stage stage = stage_for(graph, {i}, table, fuse);
    for (const Node operand : operands_of(graph, stage)) {
      const NodeData& other = graph[operand];
      const bool is_literal = other.kind == NodeKind::constant && !other.constant.type;
      const bool goes_along =
          other.options.device.empty() || other.options.device == node.options.device;
      (is_literal || (stage.is_pass() && goes_along) ? needed : stored)[operand.index] = true;
    }
    result.fused[i] = !stored[i] && stage.is_pass() && stage.columns[0] == stage.root;
    if (!result.fused[i]) result.stages.push_back(std::move(stage));
  }
  std::ranges::reverse(result.stages);
  free_early(graph, result);
  return result;
}

}  // namespace facet::detail
