#include "explicit.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <cmath>

namespace facet {

using detail::message;
using detail::number_text;

std::shared_ptr<const detail::AxisData> detail::explicit_edges(std::span<const Exact> edges,
                                                               ElementType type) {
  const auto has_remainder = [](Exact edge) { return edge.minor != 0; };
  if (type == ElementType::c128 || std::ranges::any_of(edges, has_remainder))
    return wide_edges(edges, type);
  std::vector<double> doubles(edges.size());
  std::ranges::transform(edges, doubles.begin(), &Exact::major);
  auto data = std::make_shared<StoredEdges>(AxisKind::edges, "explicit", std::move(doubles));
  data->edge_type = type;
  return data;
}

Axis Axis::from_exact(const std::vector<detail::Exact>& edges, ElementType type,
                      AxisOptions options) {
  const detail::DefaultFloatMode mode;
  if (edges.size() < 2) {
    throw AxisError(message("an axis needs at least 2 edges, not ", edges.size()));
  }
  detail::check_bins(std::ssize(edges) - 1);
  const ElementType edge_type = kind_of(type) == ElementKind::complex ? ElementType::c128
                                : kind_of(type) == ElementKind::real  ? ElementType::f64
                                : type == ElementType::u64            ? type
                                                                      : ElementType::i64;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (std::isnan(edges[i].major) || std::isnan(edges[i].minor)) {
      throw AxisError(message("edge ", i, " is NaN; edges must be numbers"));
    }
    if (i > 0 && edges[i] < edges[i - 1]) {
      throw AxisError(message("edge ", i, ", ", number_text(edges[i], edge_type),
                              ", is below the one before it, ",
                              number_text(edges[i - 1], edge_type), "; edges must not decrease"));
    }
  }
  return {detail::explicit_edges(edges, edge_type), std::move(options)};
}

}  // namespace facet
