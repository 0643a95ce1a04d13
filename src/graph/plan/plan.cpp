#include "plan.hpp"

#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>

#include <algorithm>
#include <utility>

#include "writes.hpp"

namespace facet::detail {

Plan::Plan(const GraphData& graph, const ExecutorOptions& options,
           std::shared_ptr<const Table> table, const std::vector<bool>& epoch_bound)
    : graph_(shared_across_epochs(graph, epoch_bound)),
      options_(options),
      table_(std::move(table)),
      positions_(std::make_shared<RunResult::Positions>(graph.output_positions)),
      schedule_(schedule(graph_, *table_, options.fuse, epoch_bound)),
      typed_(schedule_.stages.size()) {
  for (int i = 0; i < std::ssize(graph.nodes); ++i) {
    if (graph[{i}].kind != NodeKind::list) continue;
    const auto on_host = [](const auto& values) {
      return Array::from_values(Kokkos::DefaultHostExecutionSpace(), values);
    };
    lists_.emplace(i, std::visit(on_host, graph[{i}].list));
  }
}

Value Plan::value_of(Node node, std::span<const Value> inputs, const Results& results) const {
  const NodeData& data = graph_[node];
  if (data.kind == NodeKind::input) return inputs[data.input];
  if (data.kind == NodeKind::list) return lists_.at(node.index);
  const std::vector<Value>& outputs = results[node.index];
  if (node.output < std::ssize(outputs)) return outputs[node.output];
  throw ValueError(data.origin.marked(
      message(data.name, " gave ", outputs.size(), " outputs, so no output ", node.output)));
}

void Plan::type_stage(std::size_t index, std::span<const Value> inputs, const Results& results) {
  const std::lock_guard lock(mutex_);
  TypedStage& typed = typed_[index];
  if (typed.ready) return;
  const Stage& stage = schedule_.stages[index];
  typed.calls = calls_for(graph_, schedule_, stage, [&](Node node) {
    return value_of(node, inputs, results).array().type();
  });
  const std::string& own = graph_[stage.root].options.device;
  for (PlannedCall& call : typed.calls) {
    call.options.device = own.empty() ? options_.device : own;
    if (own.empty()) call.options.instance = options_.instance;
  }
  typed.ready = true;
}

RunResult Plan::run(Context& context, std::span<const Value> inputs) {
  RunResult run;
  Results results(graph_.nodes.size());
  std::vector<Value> arguments;
  for (std::size_t i = 0; i < typed_.size(); ++i) {
    if (!typed_[i].ready) type_stage(i, inputs, results);
    for (const PlannedCall& call : typed_[i].calls) {
      arguments.reserve(call.arguments.size());
      for (const Node node : call.arguments) {
        const Scalar* constant = graph_.if_constant(node);
        arguments.push_back(constant != nullptr && !constant->type
                                ? Value(constant->value)
                                : value_of(node, inputs, results));
      }
      Result result = context.call(call.operation, arguments, call.options);
      arguments.clear();
      results[call.result.index] = std::move(result.outputs);
      run.events_.push_back(std::move(result.event));
      typed_[i].device.store(result.device, std::memory_order_relaxed);
      for (const int node : call.last_uses) results[node].clear();
    }
    for (const int node : schedule_.stages[i].last_uses) results[node].clear();
  }
  run.positions_ = positions_;
  run.values_.reserve(graph_.outputs.size());
  for (const Node output : graph_.outputs) run.values_.push_back(value_of(output, inputs, results));
  return run;
}

std::string Plan::name_of(Node node) const {
  const NodeData& data = graph_[node];
  if (data.kind == NodeKind::input) return data.name;
  if (data.kind == NodeKind::constant) return to_string(data.constant);
  if (data.kind == NodeKind::list) return message("[", lists_.at(node.index).size(), " numbers]");
  return message("%", node.index, node.output > 0 ? message(".", node.output) : "");
}

std::string Plan::describe() const {
  const DefaultFloatMode mode;  // for the text of constants
  std::string text;
  const auto add_line = [&](Node node, const std::vector<Node>& operands, const std::string& end) {
    const NodeData& data = graph_[node];
    const std::string list = join_text(operands, ", ", [&](Node one) { return name_of(one); });
    text += message("  ", name_of(node), " = ", data.cast ? name(*data.cast) : data.name, "(", list,
                    ")", end, "\n");
  };
  for (std::size_t i = 0; i < typed_.size() && typed_[i].device != nullptr && typed_[i].ready;
       ++i) {
    const Stage& stage = schedule_.stages[i];
    for (const PlannedCall& call : typed_[i].calls) {
      const bool is_pass = call.operation != graph_[call.result].name;
      text += message(is_pass ? "fused pass on " : "call on ", typed_[i].device.load()->name, "\n");
      for (const Node node : call.fused) add_line(node, graph_[node].operands, "");
      if (std::ranges::count(call.fused, call.result) > 0) continue;
      if (graph_[call.result].kind == NodeKind::constant) {
        text += message("  ", name_of(call.result), "\n");
      } else {
        add_line(call.result, is_pass ? stage.columns : call.arguments,
                 stage.condition ? " where " + name_of(*stage.condition) : "");
      }
    }
  }
  for (std::size_t k = 0; k < graph_.outputs.size(); ++k) {
    text += message("output ", graph_.output_names[k], " = ", name_of(graph_.outputs[k]), "\n");
  }
  return text;
}

}  // namespace facet::detail
