#include <facet/ops/histogram.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "expression/bytecode.hpp"
#include "graph/parse/arithmetic.hpp"
#include "plan.hpp"

namespace facet::detail {
namespace {

bool ends_in_natural(const GraphData& graph, const NodeData& node) {
  const Scalar* last = graph.if_constant(node.operands.back());
  return last != nullptr && last->is_natural();
}

/// Whether the node converts its operands first, as arithmetic.hpp describes. The table's
/// operation does not, so such a node has to run as a program.
bool widens(const GraphData& graph, const NodeData& node, const TypeOf& type_of) {
  if (!node.opcode) return false;
  std::vector<ElementType> types;
  try {
    for (const Node operand : node.operands) {
      const Scalar* constant = graph.if_constant(operand);
      types.push_back(constant != nullptr ? constant->own_type() : type_of(operand));
    }
  } catch (const TypeError&) {
    return false;  // An operand is no array, and a user's kernel may take it.
  }
  return widened_type(*node.opcode, types, ends_in_natural(graph, node)).has_value();
}

Term apply_node(Program& program, const GraphData& graph, const NodeData& node,
                const std::vector<Program::Argument>& terms) {
  try {
    if (node.cast) return program.cast(std::get<Term>(terms[0]), *node.cast);
    return apply_widened(program, *node.opcode, terms, ends_in_natural(graph, node));
  } catch (const TypeError& error) {
    throw TypeError(node.origin.marked(error.what()));
  } catch (const ValueError& error) {
    throw ValueError(node.origin.marked(error.what()));
  }
}

/// Ends a program with the store, reduction or histogram of `root`, and makes `call` evaluate it.
void end_in(const NodeData& root, Program& program, const std::vector<Term>& columns,
            PlannedCall& call) {
  const auto reduction = reduction_named(root.name);
  for (const Term& column : columns) {
    reduction ? program.reduce(*reduction, column) : program.output(column);
  }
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
  Fusion(const GraphData& graph, const Schedule& schedule, const TypeOf& type_of)
      : graph_(graph), schedule_(schedule), type_of_(type_of) {}

  std::vector<PlannedCall> calls_for(const Stage& stage) {
    try {
      return {pass(stage)};
    } catch (const LimitError&) {
      // The pass is too long. From the inputs on, operands are spilled until each node fits.
      for (const Node node : subgraph(stage)) {
        if (is_fused(node)) (void)spill_until_fit({node, {node}});
      }
      PlannedCall last = spill_until_fit(stage);
      calls_.push_back(std::move(last));
    }
    std::set<int> needed_later;
    for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) {
      for (const Node node : call->arguments) {
        if (spilled_.contains(node) && needed_later.insert(node.index).second) {
          call->last_uses.push_back(node.index);
        }
      }
    }
    return std::move(calls_);
  }

 private:
  [[nodiscard]] bool is_fused(Node node) const {
    return schedule_.fused[node.index] && graph_[node].is_elementwise() && !spilled_.contains(node);
  }

  [[nodiscard]] std::vector<Node> subgraph(const Stage& stage) const {
    return subgraph_of(graph_, stage.targets(),
                       [&](Node node) { return node == stage.root || is_fused(node); });
  }

  /// The stage as one call. Throws `LimitError` if it does not fit in a program.
  [[nodiscard]] PlannedCall pass(const Stage& stage) const {
    PlannedCall call{.operation = {}, .arguments = {}, .options = {}, .result = stage.root};
    Program program;
    std::map<Node, Program::Argument> terms;
    for (const Node node : subgraph(stage)) {
      const NodeData& data = graph_[node];
      if (data.kind == NodeKind::constant) {
        terms.emplace(node, data.constant.in(program));
      } else if (node == stage.root || is_fused(node)) {
        std::vector<Program::Argument> operands;
        operands.reserve(data.operands.size());
        for (const Node operand : data.operands) operands.push_back(terms.at(operand));
        terms.emplace(node, apply_node(program, graph_, data, operands));
        call.fused.push_back(node);
      } else {
        terms.emplace(node,
                      program.input(spilled_.contains(node) ? spilled_.at(node) : type_of_(node)));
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

  /// Adds calls that store the stage's largest operands, until the rest fits in one pass. Returns
  /// that pass.
  PlannedCall spill_until_fit(const Stage& stage) {
    for (;;) {
      try {
        return pass(stage);
      } catch (const LimitError&) {
        std::vector<Node> operands = stage.operands(graph_);
        std::erase_if(operands, [&](Node node) { return !is_fused(node); });
        if (operands.empty() && graph_[stage.root].name != "fill") throw;
        if (operands.empty()) return unfused_fill(stage);
        const Node operand = std::ranges::max(
            operands, {}, [&](Node node) { return subgraph({node, {node}}).size(); });
        PlannedCall call = spill_until_fit({operand, {operand}});
        spilled_.emplace(operand,
                         std::any_cast<Program&>(call.options.attribute).output_types()[0]);
        calls_.push_back(std::move(call));
      }
    }
  }

  /// Plans a plain call for a fill whose columns, all stored, are more than a program has room for.
  PlannedCall unfused_fill(const Stage& stage) {
    for (const Node operand : graph_[stage.root].operands) {
      if (stage.condition && graph_[operand].is_filter())
        calls_.push_back(pass({operand, {graph_[operand].operands[0]}, stage.condition}));
    }
    return plain_call(graph_, stage.root);
  }

  const GraphData& graph_;
  const Schedule& schedule_;
  const TypeOf& type_of_;
  std::map<Node, ElementType> spilled_;  ///< Fused nodes that had to be stored after all.
  std::vector<PlannedCall> calls_;
};

}  // namespace

std::vector<PlannedCall> calls_for(const GraphData& graph, const Schedule& schedule,
                                   const Stage& stage, const TypeOf& type_of) {
  Fusion fusion(graph, schedule, type_of);
  if (!stage.is_pass() && widens(graph, graph[stage.root], type_of)) {
    return fusion.calls_for({stage.root, {stage.root}});
  }
  const auto is_fused = [&](Node node) {
    return node == stage.root || schedule.fused[node.index] || graph.if_constant(node) != nullptr;
  };
  if (stage.condition || std::ranges::any_of(stage.columns, is_fused))
    return fusion.calls_for(stage);
  return {plain_call(graph, stage.root)};
}

}  // namespace facet::detail
