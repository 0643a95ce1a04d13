#include "axis_data.hpp"

#include <vector>

namespace facet::detail {
namespace {

/// Complex edges, or 64-bit integers that doubles would round. Each is stored as two doubles.
class WideEdges final : public AxisData {
 public:
  WideEdges(std::span<const Exact> edges, ElementType type)
      : AxisData(AxisKind::edges, "explicit", std::ssize(edges) - 1) {
    edge_type = type;
    mapping = mapping_number<ExactSearch>(KeyMappings{});
    pairs_.reserve(2 * edges.size());
    for (const Exact edge : edges) {
      pairs_.push_back(edge.major);
      pairs_.push_back(edge.minor);
    }
  }

  Exact edge(std::int64_t i) const override { return {pairs_[2 * i], pairs_[2 * i + 1]}; }
  HostTables tables() const override { return {pairs_}; }
  Axis coarsened(const Axis& coarse) const override { return coarse; }

  /// The keys of `ExactSearch` are positions, so the first bin holds those from 1 to 2.
  Lookup lookup(const AxisOptions& options) const override {
    return uniform_lookup(bins, 1, static_cast<double>(bins + 1), 1, options);
  }

 private:
  std::vector<double> pairs_;
};

}  // namespace

std::shared_ptr<const AxisData> wide_edges(std::span<const Exact> edges, ElementType type) {
  return std::make_shared<WideEdges>(edges, type);
}

}  // namespace facet::detail
