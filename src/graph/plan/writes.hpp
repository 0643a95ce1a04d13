#pragma once

#include <facet/ops/table.hpp>

#include <cstdint>
#include <vector>

#include "graph/parse/nodes.hpp"

// Nodes take effect in the order in which they were added, so one that writes to given outputs ends
// an epoch. Most such writes, those of fills above all, reach nothing that another node reads.
// Which ones do is known only once the inputs have come.
namespace facet::detail {

/// The bytes that a graph's given outputs span.
class WrittenMemory {
 public:
  explicit WrittenMemory(const GraphData& graph);

  [[nodiscard]] bool overlaps(const Value& value) const;

 private:
  struct Span {
    std::uintptr_t begin, end;
  };

  static Span span_of(const Array& array);

  std::vector<Span> spans_;  ///< sorted, and apart from each other
};

/// For each node, whether it must run in its own epoch, since a write may change its operands.
/// `written_inputs` tells for each input whether it overlaps the `WrittenMemory`.
std::vector<bool> epoch_bound_nodes(const GraphData& graph, const Table& table,
                                    const std::vector<bool>& written_inputs);

/// Eliminates common subexpressions across epochs: where several calls give the same result, all
/// readers take the first. The nodes keep their numbers.
GraphData shared_across_epochs(GraphData graph, const std::vector<bool>& epoch_bound);

}  // namespace facet::detail
