#include "functions.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace facet::detail {
namespace {

using Alias = std::pair<std::string_view, std::string_view>;

constexpr auto aliases = std::to_array<Alias>({{"abs", "absolute"},
                                               {"pow", "power"},
                                               {"mod", "remainder"},
                                               {"true_divide", "divide"},
                                               {"conj", "conjugate"},
                                               {"bitwise_not", "invert"},
                                               {"asin", "arcsin"},
                                               {"acos", "arccos"},
                                               {"atan", "arctan"},
                                               {"atan2", "arctan2"},
                                               {"asinh", "arcsinh"},
                                               {"acosh", "arccosh"},
                                               {"atanh", "arctanh"},
                                               {"amin", "min"},
                                               {"amax", "max"},
                                               {"int", "int64"},
                                               {"float", "float64"},
                                               {"complex", "complex128"}});

/// NumPy's names, in the order of `ElementType`.
constexpr std::array<std::string_view, ElementTypes::size> type_names{
    "bool",   "int8",   "int16",   "int32",   "int64",   "uint8",     "uint16",
    "uint32", "uint64", "float16", "float32", "float64", "complex64", "complex128"};

/// Matches arguments with parameters, of which the first `required` must be given. As in Python,
/// those after "*" are keyword-only. The "*" itself has no entry in the result.
std::vector<const Item*> match(std::string_view function, const std::vector<Item>& given,
                               std::vector<std::string_view> parameters, std::size_t required,
                               const Origin& origin) {
  const std::string usage = message("; it takes ", function, "(", join_text(parameters, ", "), ")");
  const auto positional = std::ranges::find(parameters, "*") - parameters.begin();
  std::erase(parameters, "*");

  std::vector<const Item*> matched(parameters.size());
  std::ptrdiff_t next = 0;
  for (const Item& item : given) {
    const bool named = !item.keyword.empty();
    const auto k =
        named ? std::ranges::find(parameters, item.keyword) - parameters.begin() : next++;
    if (k >= (named ? std::ssize(parameters) : positional) || matched[k] != nullptr) {
      item.origin.refuse(message(function, " has no place for this argument", usage));
    }
    matched[k] = &item;
  }
  std::ranges::replace_if(
      matched, [](const Item* item) { return item != nullptr && item->is_none; }, nullptr);
  for (std::size_t k = 0; k < required; ++k) {
    if (matched[k] == nullptr)
      origin.refuse(message(function, " lacks its ", parameters[k], usage));
  }
  return matched;
}

/// Calls `body`, and adds the place in the text to any error that it throws.
template <class Body>
auto at(const Origin& origin, const Body& body) {
  try {
    return body();
  } catch (const ExpressionError&) {
    throw;
  } catch (const ValueError& error) {
    origin.refuse(error.what());
  } catch (const TypeError& error) {
    origin.refuse(error.what());
  }
}

}  // namespace

Node NodeMaker::node_of(const Item& item) {
  if (item.node) return *item.node;
  if (!item.is_list()) item.origin.refuse("a value is needed here");
  const auto values = [&] { return values_of(numbers_of(item)); };
  return graph_.add({.kind = NodeKind::list, .list = at(item.origin, values)});
}

std::int64_t NodeMaker::integer_of(const Item& item) const {
  const Scalar* constant = item.node ? graph_.if_constant(*item.node) : nullptr;
  if (constant == nullptr || !constant->integer()) {
    item.origin.refuse("a whole number is needed here, and one that depends on no input");
  }
  return *constant->integer();
}

std::vector<Scalar> NodeMaker::numbers_of(const Item& list) const {
  std::vector<Scalar> numbers;
  for (const Item& item : list.elements) {
    const Scalar* constant = item.node ? graph_.if_constant(*item.node) : nullptr;
    if (constant == nullptr || !constant->real()) {
      item.origin.refuse("a real number is needed here, and one that depends on no input");
    }
    numbers.push_back(*constant);
  }
  return numbers;
}

Node NodeMaker::apply(std::string_view operation, std::vector<Node> operands, const Origin& origin,
                      std::any attribute) {
  return at(origin, [&] {
    return graph_.apply(operation, std::move(operands), {device_, std::move(attribute)}, origin);
  });
}

Node NodeMaker::filtered(const Item& values, const Item* where) {
  if (where == nullptr) return node_of(values);
  return apply("filter", {node_of(values), graph_.condition(node_of(*where), device_)},
               where->origin);
}

/// The two-pass algorithm stays accurate where the spread is far smaller than the mean.
Node NodeMaker::variance(Node values, const Origin& origin) {
  const Node deviation = apply("subtract", {values, apply("mean", {values}, origin)}, origin);
  return apply("mean", {apply("square", {apply("absolute", {deviation}, origin)}, origin)}, origin);
}

Bins NodeMaker::bins_of(const Item* bins, const Item* range) {
  const bool has_range = range != nullptr && !range->is_none;
  const std::vector<Scalar> ends = has_range ? numbers_of(*range) : std::vector<Scalar>();
  if (has_range && ends.size() != 2) range->origin.refuse("a range is two numbers, such as (0, 1)");
  const auto on_range = [&](const Bins& chosen) {
    if (!has_range) return chosen;
    return at(range->origin,
              [&] { return with_range(chosen, ends[0].range_end(), ends[1].range_end()); });
  };
  if (bins == nullptr) return on_range(10);
  return at(bins->origin, [&]() -> Bins {
    if (bins->string) return on_range(bin_rule(*bins->string));
    if (!bins->is_list()) return on_range(integer_of(*bins));
    return std::visit([](const auto& edges) { return Axis::from_edges(edges); },
                      values_of(numbers_of(*bins)));
  });
}

Node NodeMaker::histogram(std::string_view function, const std::vector<Item>& given,
                          const Origin& origin) {
  const bool is_pair = function == "histogram2d";
  const bool has_several = is_pair || function == "histogramdd";
  const std::size_t columns = is_pair ? 2 : 1;
  std::vector<std::string_view> parameters{"x", "bins", "range", "*", "weights", "where"};
  if (is_pair) parameters.insert(parameters.begin() + 1, "y");
  const Arguments arguments = match(function, given, parameters, columns, origin);
  const Item* bins = arguments[columns];
  const Item* range = arguments[columns + 1];
  const Item* weights = function != "histogram_bin_edges" ? arguments[columns + 2] : nullptr;
  const Item* where = arguments[columns + 3];

  std::vector<Node> operands;
  operands.reserve(2 * columns + 1);
  for (std::size_t k = 0; k < columns; ++k) operands.push_back(filtered(*arguments[k], where));
  if (weights != nullptr) operands.push_back(filtered(*weights, where));

  // As in NumPy, a list has an entry for each axis, unless it is too long or short for histogram2d.
  const bool per_axis =
      has_several && bins != nullptr && bins->is_list() && (!is_pair || bins->elements.size() == 2);
  const bool ranges = has_several && range != nullptr;
  const std::size_t axes = ranges ? range->elements.size() : per_axis ? bins->elements.size() : 1;
  if (axes == 0 || (per_axis && bins->elements.size() != axes)) {
    origin.refuse("bins and range need an entry for each axis, such as range=[(0, 1), (0, 2)]");
  }
  const auto bins_for = [&](std::size_t k) { return per_axis ? &bins->elements[k] : bins; };
  const auto is_array = [&](const Item* item) {
    return item != nullptr && item->node && graph_.if_constant(*item->node) == nullptr;
  };
  Binning binning{{}};
  if (is_array(bins_for(0)) && (is_pair || function == "histogram")) {
    for (std::size_t k = 0; k < columns; ++k) operands.push_back(node_of(*bins_for(k)));
  } else {
    for (std::size_t k = 0; k < axes; ++k) {
      binning.bins.push_back(bins_of(bins_for(k), ranges ? &range->elements[k] : range));
    }
  }
  return apply(function, std::move(operands), origin, std::move(binning));
}

Node NodeMaker::call(std::string_view function, const std::vector<Item>& arguments,
                     const Origin& origin) {
  const auto* alias = std::ranges::find(aliases, function, &Alias::first);
  if (alias != aliases.end()) function = alias->second;
  const auto take = [&](std::vector<std::string_view> parameters, std::size_t required) {
    return match(function, arguments, std::move(parameters), required, origin);
  };
  if (const auto* type = std::ranges::find(type_names, function); type != type_names.end()) {
    return apply("cast", {node_of(*take({"x"}, 1)[0])}, origin,
                 static_cast<ElementType>(type - type_names.begin()));
  }
  const auto is_positional = [](const Item& item) { return item.keyword.empty(); };
  if ((function == "min" || function == "max") && arguments.size() > 1 &&
      std::ranges::all_of(arguments, is_positional)) {
    Node extreme = node_of(arguments[0]);
    for (const Item& item : std::span(arguments).subspan(1)) {
      extreme = apply(function == "min" ? "minimum" : "maximum", {extreme, node_of(item)}, origin);
    }
    return extreme;
  }
  if (function == "fabs") {
    // Unlike `absolute`, it gives a float for an integer. A literal bool widens no type.
    return apply("copysign", {node_of(*take({"x"}, 1)[0]), graph_.constant({true})}, origin);
  }
  if (reduction_named(function) || function == "var" || function == "std") {
    const Arguments given = take({"x", "*", "where"}, 1);
    const Node values = filtered(*given[0], given[1]);
    if (function == "var") return variance(values, origin);
    if (function == "std") return apply("sqrt", {variance(values, origin)}, origin);
    return apply(function, {values}, origin);
  }
  if (function == "clip") {
    const Arguments given = take({"x", "min", "max"}, 1);
    Node result = node_of(*given[0]);
    if (given[1] != nullptr) result = apply("maximum", {result, node_of(*given[1])}, origin);
    return given[2] != nullptr ? apply("minimum", {result, node_of(*given[2])}, origin) : result;
  }
  if (function == "bincount") {
    const Arguments given = take({"x", "weights", "minlength"}, 1);
    std::vector<Node> operands{node_of(*given[0])};
    if (given[1] != nullptr) operands.push_back(node_of(*given[1]));
    return apply(function, std::move(operands), origin,
                 BincountOptions{given[2] != nullptr ? integer_of(*given[2]) : 0});
  }
  if (function == "digitize") {
    const Arguments given = take({"x", "bins", "right"}, 2);
    const bool right = given[2] != nullptr && integer_of(*given[2]) != 0;
    return apply(function, {node_of(*given[0]), node_of(*given[1])}, origin,
                 right ? Side::right : Side::left);
  }
  for (const auto* one : {"histogram", "histogram2d", "histogramdd", "histogram_bin_edges"}) {
    if (function == one) return histogram(function, arguments, origin);
  }
  std::vector<Node> operands;
  for (const Item& item : arguments) {
    if (!item.keyword.empty()) item.origin.refuse(message(function, " takes no keywords"));
    operands.push_back(node_of(item));
  }
  if (const auto opcode = opcode_named(function);
      opcode && arity(*opcode) != std::ssize(operands)) {
    origin.refuse(message(function, " takes ", arity(*opcode),
                          arity(*opcode) == 1 ? " argument, not " : " arguments, not ",
                          operands.size()));
  }
  return apply(function, std::move(operands), origin);
}

}  // namespace facet::detail
