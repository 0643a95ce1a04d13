#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "nodes.hpp"

// Translates calls of NumPy's functions into the operations of the table.
namespace facet::detail {

/// The value of a subexpression: a node, a string, `None`, or else a list or tuple.
struct Item {
  Origin origin;
  std::optional<Node> node{};
  std::optional<std::string> string{};
  bool is_none = false;
  std::vector<Item> elements{};
  std::string_view keyword{};  ///< Set for a keyword argument.

  /// The place of its outermost operator, if that is `&` or `|` with no brackets around it.
  std::optional<Origin> bare_bitwise{};

  [[nodiscard]] bool is_list() const { return !node && !string && !is_none; }
};

/// Adds the nodes of one expression to a graph. Each function throws `ExpressionError`.
class NodeMaker {
 public:
  NodeMaker(GraphData& graph, std::string device) : graph_(graph), device_(std::move(device)) {}

  /// A list of real numbers becomes an array.
  Node node_of(const Item& item);

  Node apply(std::string_view operation, std::vector<Node> operands, const Origin& origin,
             std::any attribute = {});

  Node call(std::string_view function, const std::vector<Item>& arguments, const Origin& origin);

 private:
  /// The argument for each parameter. It is null if it was left out or is `None`.
  using Arguments = std::vector<const Item*>;

  Node histogram(std::string_view function, const std::vector<Item>& given, const Origin& origin);
  Node filtered(const Item& values, const Item* where);
  Node variance(Node values, const Origin& origin);
  Bins bins_of(const Item* bins, const Item* range);
  [[nodiscard]] std::int64_t integer_of(const Item& item) const;
  [[nodiscard]] std::vector<Scalar> numbers_of(const Item& list) const;

  GraphData& graph_;
  std::string device_;
};

}  // namespace facet::detail
