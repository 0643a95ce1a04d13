#include "format.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/parse_number.hpp"

namespace facet::io::detail {

using facet::detail::message;
using facet::detail::RankSet;

namespace {

/// The output function of SplitMix64.
std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9U;
  word = (word ^ word >> 27U) * 0x94d049bb133111ebU;
  return word ^ word >> 31U;
}

}  // namespace

std::string entry_name(const std::string& name, int weight, int component) {
  if (weight == 0) return component == 0 ? name : name + ": imaginary";
  return message(name, ": weight ", weight, component == 0 ? "" : ", imaginary");
}

std::vector<double> rising_edges(const Axis& axis) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> edges = axis.edges();
  if (axis.edge_type() == ElementType::c128) std::iota(edges.begin(), edges.end(), 0.0);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (edges[i] <= edges[i - 1]) edges[i] = std::nextafter(edges[i - 1], infinity);
  }
  // No double lies above infinity, so edges that repeat there are moved down instead.
  for (std::size_t i = edges.size() - 1; i > 0; --i) {
    if (edges[i - 1] >= edges[i]) edges[i - 1] = std::nextafter(edges[i], -infinity);
  }
  return edges;
}

void Checksum::add(bool is_variance, std::uint32_t cell, double number) {
  if (number == 0) return;
  const std::uint64_t bits =
      std::isnan(number) ? 0x7ff8000000000000U : std::bit_cast<std::uint64_t>(number);
  sum_ += mixed(bits ^ mixed(std::uint64_t{cell} * 2 + (is_variance ? 1 : 0)));
}

std::string Checksum::text() const { return message(sum_); }

std::string ranks_text(const RankSet& ranks) {
  if (ranks == RankSet::all()) return "all";
  return facet::detail::join_text(ranks.ranges(), " ", [](const auto& range) {
    const auto& [begin, end] = range;
    return message(begin, "-", end - 1);
  });
}

std::optional<RankSet> parse_ranks(std::string_view text) {
  if (text == "all") return RankSet::all();
  RankSet ranks;
  while (!text.empty()) {
    const std::string_view range = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(range.size() + 1, text.size()));
    const std::size_t dash = range.find('-');
    if (dash == std::string_view::npos) return std::nullopt;
    const auto first = facet::detail::parse_number<int>(range.substr(0, dash));
    const auto last = facet::detail::parse_number<int>(range.substr(dash + 1));
    if (!first || !last || *last < *first || *last == std::numeric_limits<int>::max()) {
      return std::nullopt;
    }
    ranks.add(*first, *last + 1);
  }
  return ranks;
}

}  // namespace facet::io::detail
