#pragma once

// Histograms that an input deck describes. Each is filled in one pass, with no temporary array.

#include <facet/graph.hpp>
#include <facet/histogram.hpp>

#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

template <class Memory>
struct Diagnostic {
  facet::Histogram<double, facet::dynamic_rank, Memory> histogram;
  std::string quantity;
};

/// A misspelt key must not pass for one that was left out.
inline void check_keys(const nlohmann::json& object, const std::set<std::string>& known) {
  for (const auto& item : object.items()) {
    if (known.contains(item.key())) continue;
    throw facet::ValueError("the deck has the key '" + item.key() + "', where it may have " +
                            nlohmann::json(known).dump());
  }
}

inline facet::Axis read_axis(const nlohmann::json& axis) {
  check_keys(axis, {"of", "label", "bins", "range", "log"});
  if (!axis.at("bins").is_number_integer() || axis.at("range").size() != 2) {
    throw facet::ValueError("an axis needs a whole number of bins, and a range of two numbers: " +
                            axis.dump());
  }
  const auto make = axis.value("log", false) ? facet::Axis::log : facet::Axis::uniform;
  return make(axis["bins"], axis["range"].at(0), axis["range"].at(1),
              {.label = axis.value("label", "")});
}

/// Adds a fill to the graph for each histogram of the deck, whose expressions use the graph's
/// names.
template <class Exec>
auto read_deck(const Exec& exec, const std::string& path, facet::Graph& graph) {
  std::ifstream file(path);
  if (!file) throw facet::ValueError("cannot read the deck " + path);
  const auto deck = nlohmann::json::parse(file, nullptr, true, /*ignore_comments=*/true);
  check_keys(deck, {"constants", "histograms"});
  const auto constants = deck.value("constants", nlohmann::json::object());
  for (const auto& constant : constants.items()) {
    graph.define(constant.key(), constant.value().get<double>());
  }

  std::vector<Diagnostic<typename Exec::memory_space>> diagnostics;
  for (const nlohmann::json& entry : deck.at("histograms")) {
    check_keys(entry, {"title", "quantity", "axes", "weight", "where"});
    const auto parse = [&](const nlohmann::json& text) {
      return graph.parse(text.get<std::string>());
    };
    std::vector<facet::Axis> axes;
    std::vector<facet::Graph::Operand> columns;
    for (const nlohmann::json& axis : entry.at("axes")) {
      axes.push_back(read_axis(axis));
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
