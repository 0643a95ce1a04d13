#pragma once

#include "axis_data.hpp"
#include "range.hpp"

#include <mutex>
#include <utility>
#include <vector>

namespace facet::detail {

/// The buckets that replace a binary search over stored edges.
struct BucketTable {
  Lookup lookup{};  ///< Lacks what `with_indices` adds.
  std::vector<std::uint32_t> buckets;
};

BucketTable make_bucket_table(std::span<const double> edges);

/// Edges that are stored as doubles, and found through a bucket table.
class StoredEdges : public AxisData {
 public:
  StoredEdges(AxisKind of_kind, std::string_view called, std::vector<double> edges)
      : AxisData(of_kind, called, std::ssize(edges) - 1), edges_(std::move(edges)) {}

  Exact edge(std::int64_t i) const final { return {edges_[static_cast<std::size_t>(i)]}; }
  HostTables tables() const final { return {edges_, table().buckets}; }
  Axis coarsened(const Axis& coarse) const override { return coarse.impl_as_kind(kind); }

  Lookup lookup(const AxisOptions& options) const final {
    return with_indices(table().lookup, bins, edges_.front(), edges_.back(), options);
  }

 private:
  /// The table is built on first use, which comes after a histogram has checked its limits.
  const BucketTable& table() const {
    std::call_once(table_built_, [&] { table_ = make_bucket_table(edges_); });
    return table_;
  }

  std::vector<double> edges_;
  mutable std::once_flag table_built_;
  mutable BucketTable table_;
};

/// Computes the edges of a range by calling `edge(i)` for each i in turn. Throws unless they rise.
template <class Edge>
std::vector<double> tabulate(std::int64_t bins, double lower, double upper, const Edge& edge) {
  // The first few edges show most ranges that are too narrow, before memory is taken for all.
  constexpr std::int64_t few = 256;
  std::vector<double> edges{edge(0)};
  for (std::int64_t i = 1; i <= bins; ++i) {
    if (i == few) edges.reserve(static_cast<std::size_t>(bins) + 1);
    const double next = edge(i);
    if (!(edges.back() < next)) refuse_narrow(bins, lower, upper);
    edges.push_back(next);
  }
  return edges;
}

}  // namespace facet::detail
