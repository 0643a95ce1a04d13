#pragma once

// Histograms that an input deck describes. Each is filled in one pass, with no temporary array.

#include <facet/graph.hpp>
#include <facet/histogram.hpp>

#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

template <class Memory>
struct Diagnostic {
  facet::Histogram<double, facet::dynamic_rank, Memory> histogram;
  std::string quantity;
};

/// Adds a fill to the graph for each histogram of the deck, whose expressions use the graph's
/// names.
template <class Exec>
auto read_deck(const Exec& exec, const std::string& path, facet::Graph& graph) {
  std::ifstream file(path);
  if (!file) throw facet::ValueError("cannot read the deck " + path);
  const auto deck = nlohmann::json::parse(file, nullptr, true, /*ignore_comments=*/true);
  const auto constants = deck.value("constants", nlohmann::json::object());
  for (const auto& constant : constants.items()) {
    graph.define(constant.key(), constant.value().get<double>());
  }

  std::vector<Diagnostic<typename Exec::memory_space>> diagnostics;
  for (const nlohmann::json& entry : deck.at("histograms")) {
    const auto parse = [&](const nlohmann::json& text) {
      return graph.parse(text.get<std::string>());
    };
    std::vector<facet::Axis> axes;
    std::vector<facet::Graph::Operand> columns;
    for (const nlohmann::json& axis : entry.at("axes")) {
      const auto make = axis.value("log", false) ? facet::Axis::log : facet::Axis::uniform;
      axes.push_back(make(axis.at("bins"), axis.at("range").at(0), axis.at("range").at(1),
                          {.label = axis.value("label", "")}));
      columns.emplace_back(parse(axis.at("of")));
    }
    if (entry.contains("weight")) columns.emplace_back(parse(entry["weight"]));
    std::optional<facet::Node> where;
    if (entry.contains("where")) where = parse(entry["where"]);

    diagnostics.push_back({{exec, entry.at("title"), axes}, entry.value("quantity", "sum")});
    graph.fill(facet::AnyHistogram(exec, diagnostics.back().histogram), columns, where);
  }
  if (diagnostics.empty()) throw facet::ValueError("the deck " + path + " has no histograms");
  return diagnostics;
}
