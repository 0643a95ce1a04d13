#pragma once

#include <facet/graph/graph.hpp>
#include <facet/io/npy.hpp>

#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace facet::cli {

/// A file or an expression.
struct Quantity {
  std::string text;
  std::string label;
  Node node{};
  std::optional<std::size_t> file{};  ///< Its position in `files`, if it is just a file.
};

/// What `facet hist` bins, as a graph with an input for each file.
struct Quantities {
  /// Throws what opening a file and parsing throw, and `ShapeError` if files do not pair up.
  explicit Quantities(const HistArguments& arguments);

  Graph graph;
  std::vector<io::NpyFile> files;
  std::vector<Shape> shapes;  ///< The shapes of the files, when they are read whole.
  std::vector<Quantity> axes;
  std::optional<Quantity> weights, where;

  /// The files have one size, and can be read in pieces.
  bool elementwise = true;
};

}  // namespace facet::cli
