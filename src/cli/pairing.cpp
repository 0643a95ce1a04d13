#include "pairing.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

#include "graph/parse/nodes.hpp"

namespace facet::cli {
namespace {

using detail::message;

/// The shape without its extents of 1.
std::vector<std::int64_t> squeezed(const io::NpyFile& file) {
  auto shape = file.shape();
  std::erase(shape, 1);
  if (shape.empty() && !file.shape().empty()) shape.push_back(1);
  return shape;
}

/// Elements pair up in C order, so a flat array goes with any of its size. Two arrays with rows of
/// different lengths are more likely a mistake, such as a missing transpose.
void check_pair(const io::NpyFile& first, const io::NpyFile& second) {
  const auto describe = [](const io::NpyFile& file) {
    return message(file.path().string(), " has ", detail::join_text(file.shape(), " x "));
  };
  const auto one = squeezed(first);
  const auto other = squeezed(second);
  if (first.size() == second.size() && (one == other || one.size() < 2 || other.size() < 2)) return;
  throw ShapeError(message(describe(first), " elements, but ", describe(second),
                           "; inputs and weights need one shape, or one length if they are flat. ",
                           "To broadcast them, use facet eval"));
}

/// The files, in groups whose elements pair up.
class Groups {
 public:
  /// The position of a file, or nothing for a value whose elements are those of no file.
  using File = std::optional<std::size_t>;

  explicit Groups(const std::vector<io::NpyFile>& files) : files_(files), leaders_(files.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  [[nodiscard]] File file(std::size_t i) const { return files_[i].shape().empty() ? File() : i; }

  /// Joins the groups of two files, and returns one of them.
  File join(File first, File second) {
    if (!first || !second) return first ? first : second;
    std::size_t leader = leaders_[*first];
    std::size_t other = leaders_[*second];
    check_pair(files_[leader], files_[other]);
    if (squeezed(files_[leader]).size() < 2) std::swap(leader, other);
    std::ranges::replace(leaders_, other, leader);
    return leader;
  }

  [[nodiscard]] Shape shape(std::size_t i) const { return Shape(squeezed(files_[leaders_[i]])); }

 private:
  const std::vector<io::NpyFile>& files_;
  std::vector<std::size_t> leaders_;  ///< For each file, the one whose shape its group takes.
};

}  // namespace

std::vector<Shape> paired_shapes(const Quantities& quantities) {
  Groups groups(quantities.files);
  std::vector<Groups::File> file_of;  // For each node, a file with which its elements pair up.
  for (const detail::NodeData& node : quantities.graph.impl_data().nodes) {
    Groups::File file;
    if (node.kind == detail::NodeKind::input) {
      file = groups.file(static_cast<std::size_t>(node.input));
    } else if (node.is_elementwise() || node.is_filter()) {
      for (const Node operand : node.operands) file = groups.join(file, file_of[operand.index]);
    } else if (node.name == "digitize") {
      file = file_of[node.operands[0].index];
    }
    file_of.push_back(node.is_filter() ? std::nullopt : file);
  }

  Groups::File samples;
  for (const Quantity& axis : quantities.axes)
    samples = groups.join(samples, file_of[axis.node.index]);
  for (const auto& column : {quantities.weights, quantities.where}) {
    if (column) samples = groups.join(samples, file_of[column->node.index]);
  }
  // A pass in pieces reads all files in step, even one that no expression uses.
  for (std::size_t i = 0; quantities.elementwise && i < quantities.files.size(); ++i) {
    samples = groups.join(samples, groups.file(i));
  }

  std::vector<Shape> shapes;
  shapes.reserve(quantities.files.size());
  for (std::size_t i = 0; i < quantities.files.size(); ++i) shapes.push_back(groups.shape(i));
  return shapes;
}

}  // namespace facet::cli
