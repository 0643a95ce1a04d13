#include "writes.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

namespace facet::detail {

auto WrittenMemory::span_of(const Array& array) -> Span {
  const Buffer bytes = array.buffer();
  const auto begin = reinterpret_cast<std::uintptr_t>(bytes.data());
  return {begin, begin + bytes.size()};
}

WrittenMemory::WrittenMemory(const GraphData& graph) {
  std::vector<Span> all;
  for (const NodeData& node : graph.nodes) {
    for (const Value& output : node.options.outputs) {
      for (const Array& part : output.parts()) all.push_back(span_of(part));
    }
  }
  std::ranges::sort(all, {}, &Span::begin);
  for (const Span span : all) {
    if (!spans_.empty() && span.begin <= spans_.back().end) {
      spans_.back().end = std::max(spans_.back().end, span.end);
    } else {
      spans_.push_back(span);
    }
  }
}

bool WrittenMemory::overlaps(const Value& value) const {
  return !spans_.empty() && std::ranges::any_of(value.parts(), [&](const Array& part) {
    const Span span = span_of(part);
    const auto next = std::ranges::upper_bound(spans_, span.begin, {}, &Span::end);
    return next != spans_.end() && next->begin < span.end;
  });
}

std::vector<bool> epoch_bound_nodes(const GraphData& graph, const Table& table,
                                    const std::vector<bool>& written_inputs) {
  std::vector<bool> epoch_bound(graph.nodes.size());
  if (graph.epoch == 0) return epoch_bound;

  // A built-in kernel gives new memory or its given outputs, but a user's may give any Array.
  std::set<std::string> users_operations;
  for (const std::string& operation : table.operations()) {
    if (!std::ranges::all_of(table.kernels(operation), &Kernel::builtin)) {
      users_operations.insert(operation);
    }
  }
  const auto may_change = [&](Node node) -> bool {
    const NodeData& data = graph[node];
    if (data.kind == NodeKind::input) return written_inputs[data.input];
    return !data.options.outputs.empty() || users_operations.contains(data.name);
  };
  for (std::size_t i = 0; i < epoch_bound.size(); ++i) {
    epoch_bound[i] = std::ranges::any_of(graph.nodes[i].operands, may_change);
  }
  return epoch_bound;
}

GraphData shared_across_epochs(GraphData graph, const std::vector<bool>& epoch_bound) {
  if (graph.epoch == 0) return graph;
  std::vector<int> first(graph.nodes.size());
  std::unordered_map<std::string, int> first_with_key;
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    NodeData& node = graph.nodes[i];
    for (Node& operand : node.operands) operand.index = first[operand.index];
    std::string key = node.kind == NodeKind::call && !epoch_bound[i] ? sharing_key(node) : "";
    first[i] = key.empty() ? i : first_with_key.emplace(std::move(key), i).first->second;
    // A node that has taken a filter's place may have an earlier epoch than one before it.
    int& epoch = graph.nodes[first[i]].epoch;
    epoch = std::min(epoch, node.epoch);
  }
  for (Node& output : graph.outputs) output.index = first[output.index];
  return graph;
}

}  // namespace facet::detail
