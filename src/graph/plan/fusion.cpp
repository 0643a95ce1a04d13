#include "fusion.hpp"

#include <facet/ops/histogram.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "expression/bytecode.hpp"

namespace facet::detail {
namespace {

Term apply_node(Program& program, const NodeData& node,
                const std::vector<Program::Argument>& terms) {
  try {
    return node.add_to(program, terms);
  } catch (const TypeError& error) {
    throw TypeError(node.origin.marked(error.what()));
  } catch (const ValueError& error) {
    throw ValueError(node.origin.marked(error.what()));
  }
}

/// Gives a program the ending of `root`, and makes it the attribute of the right operation.
void end_in(const NodeData& root, Program& program, const std::vector<Term>& columns,
            PlannedCall& call) {
  const auto reduction = reduction_named(root.name);
  if (reduction) program.reduce(*reduction, columns[0]);
  for (const Term& column : reduction ? std::span<const Term>() : columns) program.output(column);
  const bool bins = root.name.starts_with("histogram");
  check_slots(program, !reduction && !bins && root.name != "fill");
  call.operation = bins ? "evaluate_histogram" : root.name == "fill" ? "evaluate_fill" : "evaluate";
  call.options.outputs = root.options.outputs;
  call.options.attribute = program;
  if (!bins) return;
  const auto* binning = std::any_cast<Binning>(&root.options.attribute);
  call.options.attribute = BinnedProgram{program, root.name == "histogram" ? 1U : 2U,
                                         binning != nullptr ? *binning : Binning{}};
}

PlannedCall plain_call(const GraphData& graph, Node node) {
  const NodeData& data = graph[node];
  return {data.name,
          data.operands,
          {.outputs = data.options.outputs, .attribute = data.options.attribute},
          node};
}

class Fusion {
 public:
  Fusion(const GraphData& graph, const Schedule& schedule,
         const std::function<ElementType(Node)>& type_of)
      : graph_(graph), schedule_(schedule), type_of_(type_of) {}

  std::vector<PlannedCall> calls_for(const Stage& stage) {
    try {
      return {pass(stage)};
    } catch (const LimitError&) {
      // From the inputs on, each node must fit in a program, so its operands are stored if need be.
      for (const Node node : cone(stage)) {
        if (is_fused(node)) (void)fitted({node, {node}});
      }
      PlannedCall last = fitted(stage);
      calls_.push_back(std::move(last));
    }
    std::set<int> needed_later;
    for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) {
      for (const Node node : call->arguments) {
        if (parts_.contains(node) && needed_later.insert(node.index).second) {
          call->spent.push_back(node.index);
        }
      }
    }
    return std::move(calls_);
  }

 private:
  [[nodiscard]] bool is_fused(Node node) const {
    return schedule_.fused[node.index] && graph_[node].is_elementwise() && !parts_.contains(node);
  }

  [[nodiscard]] std::vector<Node> cone(const Stage& stage) const {
    return cone_of(graph_, stage.targets(),
                   [&](Node node) { return node == stage.root || is_fused(node); });
  }

  /// Throws `LimitError` if it does not fit in a program.
  [[nodiscard]] PlannedCall pass(const Stage& stage) const {
    PlannedCall call{.operation = {}, .arguments = {}, .options = {}, .result = stage.root};
    Program program;
    std::map<Node, Program::Argument> terms;
    for (const Node node : cone(stage)) {
      const NodeData& data = graph_[node];
      if (data.kind == NodeKind::constant) {
        terms.emplace(node, data.constant.in(program));
      } else if (node == stage.root || is_fused(node)) {
        std::vector<Program::Argument> operands;
        operands.reserve(data.operands.size());
        for (const Node operand : data.operands) operands.push_back(terms.at(operand));
        terms.emplace(node, apply_node(program, data, operands));
        call.fused.push_back(node);
      } else {
        terms.emplace(node,
                      program.input(parts_.contains(node) ? parts_.at(node) : type_of_(node)));
        call.arguments.push_back(node);
      }
    }
    const auto term_of = [&](Node node) {
      const auto* literal = std::get_if<Literal>(&terms.at(node));
      return literal != nullptr ? program.constant(*literal, literal->type())
                                : std::get<Term>(terms.at(node));
    };
    if (stage.condition) program.filter(term_of(*stage.condition));
    std::vector<Term> columns;
    columns.reserve(stage.columns.size());
    for (const Node column : stage.columns) columns.push_back(term_of(column));
    end_in(graph_[stage.root], program, columns, call);
    return call;
  }

  /// The pass, after calls that store its largest operands until the rest fits.
  PlannedCall fitted(const Stage& stage) {
    for (;;) {
      try {
        return pass(stage);
      } catch (const LimitError&) {
        std::vector<Node> operands =
            stage.columns[0] == stage.root ? graph_[stage.root].operands : stage.targets();
        std::erase_if(operands, [&](Node node) { return !is_fused(node); });
        if (operands.empty() && graph_[stage.root].name != "fill") throw;
        if (operands.empty()) return stored_fill(stage);
        const Node part =
            std::ranges::max(operands, {}, [&](Node node) { return cone({node, {node}}).size(); });
        PlannedCall call = fitted({part, {part}});
        parts_.emplace(part, std::any_cast<Program&>(call.options.attribute).output_types()[0]);
        calls_.push_back(std::move(call));
      }
    }
  }

  /// A fill with more columns than a program has room for, of which none is still fused.
  PlannedCall stored_fill(const Stage& stage) {
    const NodeData& root = graph_[stage.root];
    for (const Node operand : stage.condition ? root.operands : std::vector<Node>()) {
      if (graph_[operand].is_filter())
        calls_.push_back(pass({operand, {graph_[operand].operands[0]}, stage.condition}));
    }
    return plain_call(graph_, stage.root);
  }

  const GraphData& graph_;
  const Schedule& schedule_;
  const std::function<ElementType(Node)>& type_of_;
  std::map<Node, ElementType> parts_;  ///< Fused nodes that had to be stored after all.
  std::vector<PlannedCall> calls_;
};

}  // namespace

std::vector<PlannedCall> calls_for(const GraphData& graph, const Schedule& schedule,
                                   const Stage& stage,
                                   const std::function<ElementType(Node)>& type_of) {
  if (!stage.is_pass() && graph.widens(stage.root, type_of)) {
    return Fusion(graph, schedule, type_of).calls_for({stage.root, {stage.root}});
  }
  const auto is_fused = [&](Node node) {
    return node == stage.root || schedule.fused[node.index] || graph.if_constant(node) != nullptr;
  };
  if (stage.condition || std::ranges::any_of(stage.columns, is_fused)) {
    return Fusion(graph, schedule, type_of).calls_for(stage);
  }
  return {plain_call(graph, stage.root)};
}

}  // namespace facet::detail
