#include "axes.hpp"

#include <facet/core/limits.hpp>

#include <array>
#include <vector>

#include "core/parse_number.hpp"
#include "format.hpp"

namespace facet::io::detail {
namespace {

template <class T>
std::vector<T> numbers(const JsonNode& list) {
  std::vector<T> all;
  all.reserve(list.size());
  for (const auto& number : list.value()) all.push_back(list.number<T>(number));
  return all;
}

template <class T>
std::vector<T> words(const JsonNode& text, std::size_t count) {
  std::vector<T> all;
  for (const std::string_view word : text.words(count)) {
    const auto number = facet::detail::parse_number<T>(word);
    if (!number) text.fail("has no ", name(element_type_of<T>), " at position ", all.size());
    all.push_back(*number);
  }
  return all;
}

Axis own_edges(const JsonNode& edges, const JsonNode& own, const AxisOptions& options) {
  constexpr std::array<std::string_view, 4> names{"f64", "i64", "u64", "c128"};
  const std::string_view type = names.at(own["edge_type"].choice(names));
  const auto exact = type == "c128" ? own["exact_edges"] : own.find("exact_edges");
  const auto real = [&]<class T>(T) {
    return Axis::from_edges(exact ? words<T>(*exact, edges.size()) : numbers<T>(edges), options);
  };
  const auto complex = [&] {
    const auto parts = words<double>(*exact, 2 * edges.size());
    std::vector<Kokkos::complex<double>> joined;
    for (std::size_t i = 0; i < parts.size(); i += 2) joined.emplace_back(parts[i], parts[i + 1]);
    return Axis::from_edges(joined, options);
  };
  Axis axis = type == "f64"   ? real(0.0)
              : type == "i64" ? real(std::int64_t{})
              : type == "u64" ? real(std::uint64_t{})
                              : complex();
  if (exact && rising_edges(axis) != numbers<double>(edges)) {
    exact->fail("disagrees with the axis's edges; if those were changed, remove writer_info");
  }
  return axis;
}

Axis build_axis(const JsonNode& node) {
  const StoredAxis stored(node);
  const AxisType type = stored.type;
  // In boost-histogram, the last bin includes its upper edge if there is no overflow bin.
  AxisOptions options{stored.has_flow() ? Outside::flow : Outside::drop,
                      !stored.overflow && type != AxisType::boolean,
                      stored_label(node).value_or("")};
  const auto own = facet_info(node);
  if (own) {
    options.outside = static_cast<Outside>((*own)["outside"].choice(outside_names));
    options.include_upper = (*own)["include_upper"].flag();
    if (stored.has_flow() != (options.outside == Outside::flow)) {
      (*own)["outside"].fail("disagrees with the axis's underflow and overflow");
    }
  }
  if (type == AxisType::boolean) return Axis::uniform(2, 0, 2, options);
  if (type == AxisType::regular) {
    // The upper end of its integer axis is never in range.
    const nlohmann::json::json_pointer origin("/writer_info/boost-histogram/orig_type");
    if (node.value().contains(origin) && node.value()[origin] == "Integer") {
      options.include_upper = false;
    }
    return Axis::uniform(stored.bins, node["lower"].number<double>(),
                         node["upper"].number<double>(), options);
  }
  if (!own) return Axis::from_edges(numbers<double>(node["edges"]), options);
  const auto kind = static_cast<AxisKind>((*own)["kind"].choice(axis_kind_names));
  return own_edges(node["edges"], *own, options).impl_as_kind(kind);
}

}  // namespace

StoredAxis::StoredAxis(const JsonNode& node) {
  constexpr std::array<std::string_view, 3> names{"regular", "variable", "boolean"};
  type = static_cast<AxisType>(node["type"].choice(names));
  if (type == AxisType::boolean) return;
  if (node["circular"].flag()) node.fail("is circular, and Facet's axes do not wrap around");
  bins = type == AxisType::regular ? node["bins"].integer(1, limits::cells)
                                   : static_cast<std::int64_t>(node["edges"].size()) - 1;
  if (bins < 1) node["edges"].fail("needs at least 2 edges");
  underflow = node["underflow"].flag();
  overflow = node["overflow"].flag();
}

Axis read_axis(const JsonNode& node) {
  try {
    return build_axis(node);
  } catch (const AxisError& error) {
    node.fail("is no axis: ", error.what());
  }
}

std::optional<JsonNode> facet_info(const JsonNode& node) {
  const auto writers = node.find("writer_info");
  return writers ? writers->find("facet") : std::nullopt;
}

std::optional<std::string> stored_label(const JsonNode& node) {
  const auto metadata = node.find("metadata");
  if (!metadata) return std::nullopt;
  std::optional<std::string> found;
  // hist writes an empty label for an axis that has only a name.
  for (const char* key : {"label", "name"}) {
    const auto label = metadata->find(key);
    if (label && label->value().is_string() && found.value_or("").empty()) found = label->text();
  }
  return found;
}

}  // namespace facet::io::detail
