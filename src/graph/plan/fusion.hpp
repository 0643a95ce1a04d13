#pragma once

#include <facet/ops/context.hpp>

#include <functional>
#include <string>
#include <vector>

#include "stages.hpp"

namespace facet::detail {

/// One call of a plan.
struct PlannedCall {
  std::string operation;
  std::vector<Node> arguments;
  CallOptions options;
  Node result;

  std::vector<Node> fused{};     ///< The operations on elements that it includes.
  std::vector<int> last_uses{};  ///< The spilled nodes that no later call needs.
};

/// The calls of a stage, given the types of the stored nodes that it reads. There is one call,
/// unless the pass is too long for one program. Throws `TypeError`, `ValueError` and `LimitError`.
std::vector<PlannedCall> calls_for(const GraphData& graph, const Schedule& schedule,
                                   const Stage& stage,
                                   const std::function<ElementType(Node)>& type_of);

}  // namespace facet::detail
