#pragma once

#include <facet/array/shape.hpp>
#include <facet/graph/error.hpp>
#include <facet/ops/histogram.hpp>
#include <facet/ops/types.hpp>
#include <facet/ops/value.hpp>

#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace facet {

namespace detail {
struct GraphData;
}

/// A value within the one `Graph` that made it, or a copy of that graph.
struct Node {
  int index = -1;
  int output = 0;

  /// Another output of the same operation, such as the `AnyHistogram` of "histogram".
  [[nodiscard]] Node result(int k) const { return {index, k}; }

  auto operator<=>(const Node&) const = default;
};

/// As in `CallOptions`.
struct NodeOptions {
  std::string device{};
  std::any attribute{};

  /// A node that is given outputs runs whether or not any other needs it.
  std::vector<Value> outputs{};
};

/// In a declared shape, an extent that may differ from run to run.
inline constexpr std::int64_t any_extent = -1;

/// Operations on inputs that come later, for an `Executor` to run. Building one needs no device.
/// Constants are folded, and built-in operations that repeat are shared. A `Node` of another graph
/// is a `ValueError` where that can be told.
class Graph {
 public:
  using Operand = std::variant<Node, Literal>;

  Graph();
  Graph(const Graph& other);
  Graph& operator=(const Graph& other);
  ~Graph();

  /// An input, of any type and shape but those given. Throws as `define` does.
  Node input(const std::string& name, std::optional<ElementType> type = {},
             const std::optional<Shape>& shape = {});

  /// Names a number or a node for expressions, in place of any built-in constant of that name.
  /// Throws `ValueError` if the name is taken, or could not be written in an expression.
  Node define(const std::string& name, const Operand& value);

  /// Any operation of the executor's table. As in an expression, conditions count as 0 and 1 in a
  /// sum, and an integer to a power that may be negative is real. Throws what folding throws.
  Node apply(std::string_view operation, const std::vector<Operand>& operands,
             NodeOptions options = {});

  /// An expression in Python's syntax, with NumPy's functions and the names defined so far. Its
  /// operations ask for `device`. Throws `ExpressionError` and `LimitError`.
  Node parse(std::string_view text, const std::string& device = {});

  /// Makes each run add to a histogram: a column for each axis, and then one for each weight or
  /// none. With `where`, only those samples for which it is true, or not zero.
  void fill(const AnyHistogram& histogram, const std::vector<Operand>& columns,
            std::optional<Node> where = {});

  /// Makes a value a result of each run. Throws `ValueError` if the name is that of another.
  void output(const std::string& name, const Operand& value);

  /// Their names, in the order of their declarations.
  [[nodiscard]] std::vector<std::string> inputs() const;

  /// Whether each element of a node follows from the inputs' elements in that place alone, so that
  /// it can be worked out for one part of the inputs at a time.
  [[nodiscard]] bool is_elementwise(Node node) const;

  [[nodiscard]] const detail::GraphData& impl_data() const { return *data_; }

 private:
  std::unique_ptr<detail::GraphData> data_;
};

/// Whether an expression can have this name for a value.
bool is_identifier(std::string_view text);

}  // namespace facet
