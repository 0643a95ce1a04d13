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
std::vector<bool> tied_to_epoch(const GraphData& graph, const Table& table,
                                const std::vector<bool>& written_inputs);

/// The graph with the same numbers for its nodes, in which the first of several calls that give the
/// same result in different epochs serves for all.
GraphData shared_across_epochs(GraphData graph, const std::vector<bool>& tied);

}  // namespace facet::detail
