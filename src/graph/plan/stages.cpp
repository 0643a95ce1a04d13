#include "stages.hpp"

#include <facet/core/limits.hpp>
#include <facet/ops/error.hpp>

#include <algorithm>
#include <compare>
#include <optional>
#include <utility>

namespace facet::detail {
namespace {

bool is_builtin(const Table& table, std::string_view operation, const Origin& origin) {
  try {
    return std::ranges::all_of(table.kernels(operation), &Kernel::builtin);
  } catch (const UnknownOperationError& error) {
    throw UnknownOperationError(origin.marked(error.what()));
  }
}

/// Whether a pass can end in the node. A malformed call stays unfused, and reports its own error.
bool can_end_pass(const NodeData& node) {
  const std::size_t count = node.operands.size();
  if (reduction_named(node.name)) return node.is_plain() && count == 1;
  if (node.name == "fill") return !node.options.attribute.has_value() && count > 0;
  const auto* binning = std::any_cast<Binning>(&node.options.attribute);
  if (binning != nullptr ? binning->bins.empty() : node.options.attribute.has_value()) return false;
  const std::size_t axes = node.name == "histogram" ? 1 : node.name == "histogram2d" ? 2 : 0;
  return axes > 0 && (count == axes || count == axes + 1);
}

/// The stage that gives the node. It is a pass if the evaluator can compute the node.
Stage stage_for(const GraphData& graph, Node root, const Table& table, bool fuse,
                const std::vector<bool>& epoch_bound) {
  const NodeData& node = graph[root];
  if (node.kind == NodeKind::constant) return {root, {root}};
  if (!is_builtin(table, node.name, node.origin) || !fuse) return {root};
  if (node.is_elementwise()) return {root, {root}};
  if (node.is_filter()) return {root, {node.operands[0]}, node.operands[1]};
  if (!can_end_pass(node)) return {root};
  Stage stage{root, node.operands};
  const auto must_run_earlier = [&](Node operand) {
    return epoch_bound[operand.index] && graph[operand].epoch < node.epoch;
  };
  if (is_builtin(table, "filter", node.origin) &&
      std::ranges::none_of(node.operands, must_run_earlier)) {
    stage.condition = graph.strip_filters(stage.columns, node.options.device);
  }
  return stage;
}

/// A node's place in a run. Each epoch ends in its write.
struct Position {
  int epoch;
  bool writes;
  int node;

  auto operator<=>(const Position&) const = default;
};

/// The first and the last of the stages that need a node.
struct Readers {
  Position first, last;
};

/// What the later nodes ask of a node.
struct Demand {
  bool stored = false;
  std::optional<Readers> readers;

  void add(const Readers& more) {
    const Readers known = readers.value_or(more);
    readers = Readers{std::min(known.first, more.first), std::max(known.last, more.last)};
  }
};

/// Whether a pass that gives `root` may fit in one program. With its conversions it still may not.
bool may_fit_program(const GraphData& graph, const Schedule& schedule, Node root) {
  const auto is_fused = [&](Node node) { return schedule.fused[node.index]; };
  int steps = 0;
  int constants = 0;
  int inputs = 0;
  for (const Node node : subgraph_of(graph, {root}, is_fused)) {
    ++(graph.if_constant(node) != nullptr ? constants : is_fused(node) ? steps : inputs);
  }
  return steps <= limits::program_steps && constants <= limits::program_constants &&
         inputs < limits::program_arrays;
}

/// Stores a node that several passes need wherever the chain that leads to it outgrows a program.
/// Otherwise each of those passes would plan and work out the whole chain for itself.
void cut_shared_chains(const GraphData& graph, const std::vector<Demand>& demands,
                       Schedule& schedule) {
  for (int i = 0; i < std::ssize(demands); ++i) {
    if (schedule.fused[i] && demands[i].readers->first != demands[i].readers->last) {
      schedule.fused[i] = may_fit_program(graph, schedule, {i});
    }
  }
}

/// Notes in each stage the stored nodes that can be freed after it.
void find_last_uses(const GraphData& graph, Schedule& schedule) {
  std::vector<bool> needed_later(graph.nodes.size());
  for (const Node output : graph.outputs) needed_later[output.index] = true;
  for (auto stage = schedule.stages.rbegin(); stage != schedule.stages.rend(); ++stage) {
    std::vector<Node> used = subgraph_of(graph, stage->operands(graph),
                                         [&](Node node) { return schedule.fused[node.index]; });
    used.push_back(stage->root);
    for (const Node node : used) {
      if (needed_later[node.index] || schedule.fused[node.index]) continue;
      needed_later[node.index] = true;
      stage->last_uses.push_back(node.index);
    }
  }
}

}  // namespace

std::vector<Node> Stage::targets() const {
  std::vector<Node> all = columns;
  if (condition) all.push_back(*condition);
  return all;
}

Schedule schedule(const GraphData& graph, const Table& table, bool fuse,
                  const std::vector<bool>& epoch_bound) {
  const std::size_t count = graph.nodes.size();
  Schedule result{{}, std::vector<bool>(count)};
  std::vector<Demand> demands(count);
  std::vector<Position> positions(count);
  for (const Node output : graph.outputs) demands[output.index].stored = true;

  for (int i = static_cast<int>(count) - 1; i >= 0; --i) {
    const NodeData& node = graph[{i}];
    const Demand& demand = demands[i];
    const bool runs = demand.readers || demand.stored || !node.options.outputs.empty();
    if (!runs || node.kind == NodeKind::input || node.kind == NodeKind::list) continue;
    Stage stage = stage_for(graph, {i}, table, fuse, epoch_bound);
    result.fused[i] = stage.is_elementwise() && !demand.stored &&
                      !(epoch_bound[i] && demand.readers->last.epoch > node.epoch);
    const Position own{node.epoch, !node.options.outputs.empty(), i};
    const Readers readers = result.fused[i] ? *demand.readers : Readers{own, own};
    positions[i] = readers.first;
    for (const Node operand : stage.operands(graph)) {
      const NodeData& other = graph[operand];
      const bool is_literal = other.kind == NodeKind::constant && !other.constant.type;
      const bool is_same_device =
          other.options.device.empty() || other.options.device == node.options.device;
      demands[operand.index].add(readers);
      if (!is_literal && !(stage.is_pass() && is_same_device)) demands[operand.index].stored = true;
    }
    result.stages.push_back(std::move(stage));
  }
  cut_shared_chains(graph, demands, result);
  std::erase_if(result.stages, [&](const Stage& stage) { return result.fused[stage.root.index]; });

  // A node at a cut runs just before its first reader, so that few are stored at one time.
  std::ranges::sort(result.stages, {}, [&](const Stage& stage) {
    return std::pair(positions[stage.root.index], stage.root.index);
  });
  find_last_uses(graph, result);
  return result;
}

}  // namespace facet::detail
