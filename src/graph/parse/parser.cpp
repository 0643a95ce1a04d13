#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/graph/limits.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numbers>

#include "functions.hpp"
#include "nodes.hpp"
#include "scanner.hpp"

// Parses Python's expressions by precedence climbing.
namespace facet::detail {
namespace {

/// The levels of precedence, from the loosest to the tightest.
enum Precedence : std::uint8_t {
  if_else,
  disjunction,
  conjunction,
  negation,
  comparison,
  bit_or,
  bit_and,
  shift,
  sum,
  product,
  sign,
  power
};

struct Operator {
  std::string_view symbol;
  Precedence level;
  std::string_view operation;
};

constexpr auto infixes = std::to_array<Operator>({{"or", disjunction, "logical_or"},
                                                  {"and", conjunction, "logical_and"},
                                                  {"<", comparison, "less"},
                                                  {"<=", comparison, "less_equal"},
                                                  {">", comparison, "greater"},
                                                  {">=", comparison, "greater_equal"},
                                                  {"==", comparison, "equal"},
                                                  {"!=", comparison, "not_equal"},
                                                  {"|", bit_or, "bitwise_or"},
                                                  {"&", bit_and, "bitwise_and"},
                                                  {"<<", shift, "left_shift"},
                                                  {">>", shift, "right_shift"},
                                                  {"+", sum, "add"},
                                                  {"-", sum, "subtract"},
                                                  {"*", product, "multiply"},
                                                  {"/", product, "divide"},
                                                  {"//", product, "floor_divide"},
                                                  {"%", product, "remainder"},
                                                  {"@", product, "spmv"},
                                                  {"**", power, "power"}});

constexpr auto prefixes = std::to_array<Operator>({{"not", negation, "logical_not"},
                                                   {"-", sign, "negative"},
                                                   {"+", sign, "positive"},
                                                   {"~", sign, "invert"}});

std::optional<Literal> builtin_constant(std::string_view name) {
  if (name == "pi") return std::numbers::pi;
  if (name == "inf") return std::numeric_limits<double>::infinity();
  if (name == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (name == "True" || name == "False") return name == "True";
  return std::nullopt;
}

/// In `k == 1 | k == 2`, NumPy takes `1 | k` first, whereas C and input decks take it last.
void check_compared(const Item& operand) {
  if (!operand.bare_bitwise) return;
  operand.bare_bitwise->refuse(
      "NumPy applies '&' and '|' before a comparison, and input decks after it; write 'and' or "
      "'or', or brackets as in (x > 0) & (y > 0) and (k & 4) != 0");
}

class Parser {
 public:
  Parser(GraphData& graph, std::string_view text, const std::string& device)
      : graph_(graph),
        maker_(graph, device),
        start_{std::make_shared<const std::string>(text)},
        tokens_(scan(start_)) {}

  Node parse() {
    while (starts_definition()) define_local();
    const Item whole = expression(if_else);
    accept(";");
    if (next().kind != Token::Kind::end) {
      here().refuse(next().is("=") ? "write '==' to compare" : "an operator is needed here");
    }
    return maker_.node_of(whole);
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[position_]; }
  [[nodiscard]] Origin here() const { return {start_.text, next().position}; }

  bool accept(std::string_view symbol) { return next().is(symbol) && ++position_ != 0; }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) here().refuse(message("'", symbol, "' is needed here"));
  }

  /// Whether `name = value;` comes next. With no semicolon, `==` is more likely what was meant.
  [[nodiscard]] bool starts_definition() const {
    if (next().kind != Token::Kind::name || !tokens_[position_ + 1].is("=")) return false;
    return std::ranges::any_of(std::span(tokens_).subspan(position_),
                               [](const Token& token) { return token.is(";"); });
  }

  void define_local() {
    const std::string_view name = next().text;
    position_ += 2;
    const Node value = maker_.node_of(expression(if_else));
    expect(";");
    locals_.insert_or_assign(name, value);
  }

  /// The next token as one of `operators`, if it binds at least as tightly as `level`.
  [[nodiscard]] const Operator* find(std::span<const Operator> operators, Precedence level) const {
    const auto found =
        std::ranges::find_if(operators, [&](const Operator& one) { return next().is(one.symbol); });
    return found != operators.end() && found->level >= level ? &*found : nullptr;
  }

  /// Parses a nested expression. The limit on their depth keeps the stack from overflowing.
  Item nested(Precedence level) {
    if (++depth_ > limits::expression_depth) {
      throw LimitError(here().marked(
          message("an expression is nested at most ", limits::expression_depth, " deep")));
    }
    Item item = expression(level);
    --depth_;
    return item;
  }

  Item expression(Precedence level) {
    Item left = operand(level);
    std::optional<Node> compared;  // This is b in a chain such as a < b < c.
    while (const Operator* infix = find(infixes, level)) {
      const Origin origin = here();
      ++position_;
      const Node first = maker_.node_of(left);
      const Item right = infix->level == power
                             ? nested(sign)
                             : expression(static_cast<Precedence>(infix->level + 1));
      if (infix->level == comparison) {
        check_compared(left);
        check_compared(right);
      }
      const bool is_bitwise = infix->level == bit_or || infix->level == bit_and;
      left.bare_bitwise = is_bitwise ? std::optional(origin) : std::nullopt;
      const Node second = maker_.node_of(right);
      if (infix->level == comparison && compared) {
        const Node test = maker_.apply(infix->operation, {*compared, second}, origin);
        left.node = maker_.apply("logical_and", {first, test}, origin);
      } else {
        left.node = infix->level == power ? exponentiation(first, second, origin)
                                          : maker_.apply(infix->operation, {first, second}, origin);
      }
      compared = infix->level == comparison ? std::optional(second) : std::nullopt;
    }
    if (level == if_else && next().is("if")) left.node = conditional(maker_.node_of(left));
    return left;
  }

  /// Like NumPy's `**`, this turns the exponents 2 and 0.5 into a square and a square root.
  Node exponentiation(Node base, Node exponent, const Origin& origin) {
    const Scalar* constant = graph_.if_constant(exponent);
    if (constant != nullptr && !constant->type && graph_.if_constant(base) == nullptr) {
      if (constant->integer() == 2) return maker_.apply("square", {base}, origin);
      if (constant->real() == 0.5) {
        const Node inexact = maker_.apply("multiply", {base, graph_.constant({1.0})}, origin);
        return maker_.apply("sqrt", {inexact}, origin);
      }
    }
    return maker_.apply("power", {base, exponent}, origin);
  }

  /// Parses the rest of `first if condition else second`.
  Node conditional(Node first) {
    const Origin origin = here();
    expect("if");
    const Node condition = maker_.node_of(nested(disjunction));
    expect("else");
    const Node second = maker_.node_of(nested(if_else));
    const Scalar* known = graph_.if_constant(condition);
    if (known != nullptr && known->real()) return *known->real() != 0 ? first : second;
    return maker_.apply("where", {condition, first, second}, origin);
  }

  Item operand(Precedence level) {
    const Origin origin = here();
    if (const Operator* prefix = find(prefixes, level)) {
      ++position_;
      return {origin,
              maker_.apply(prefix->operation, {maker_.node_of(nested(prefix->level))}, origin)};
    }
    Item item = atom();
    for (Origin bracket = here(); accept("["); bracket = here()) {
      const Node values = maker_.node_of(item);
      item.node = maker_.apply("filter", {values, maker_.node_of(nested(if_else))}, bracket);
      expect("]");
    }
    return item;
  }

  Item atom() {
    Item item{here()};
    const Token& token = next();
    if (accept("(") || accept("[")) {
      item.elements = sequence(token.is("(") ? ")" : "]", false);
      const bool groups =
          token.is("(") && item.elements.size() == 1 && !tokens_[position_ - 2].is(",");
      if (!groups) return item;
      item.elements[0].bare_bitwise.reset();
      return std::move(item.elements[0]);
    }
    if (token.is("if") && tokens_[position_ + 1].is("(")) {
      position_ += 2;
      item.node = maker_.call("where", sequence(")", true), item.origin);
      return item;
    }
    if (token.kind == Token::Kind::symbol || token.kind == Token::Kind::end) {
      item.origin.refuse(token.is("&") || token.is("|") ? "write 'and' and 'or', or '&' and '|'"
                                                        : "a value is needed here");
    }
    ++position_;
    if (token.kind == Token::Kind::number) {
      item.node = graph_.constant({token.number});
    } else if (token.kind == Token::Kind::string) {
      item.string = token.text;
    } else if (accept("(")) {
      item.node = maker_.call(token.text, sequence(")", true), item.origin);
    } else if (token.text == "None") {
      item.is_none = true;
    } else {
      item.node = look_up(token.text, item.origin);
    }
    return item;
  }

  std::vector<Item> sequence(std::string_view end, bool takes_keywords) {
    std::vector<Item> items;
    while (!accept(end)) {
      const Token& first = next();
      const bool has_keyword =
          takes_keywords && first.kind == Token::Kind::name && tokens_[position_ + 1].is("=");
      if (has_keyword) position_ += 2;
      items.push_back(nested(if_else));
      if (has_keyword) items.back().keyword = first.text;
      if (!accept(",") && !next().is(end)) expect(end);
    }
    return items;
  }

  Node look_up(std::string_view name, const Origin& origin) {
    if (const auto local = locals_.find(name); local != locals_.end()) return local->second;
    if (const auto found = graph_.names.find(name); found != graph_.names.end()) {
      return found->second;
    }
    if (const auto constant = builtin_constant(name)) return graph_.constant({*constant});
    std::string known;
    for (const auto& entry : locals_) known += message(entry.first, ", ");
    for (const auto& entry : graph_.names) known += message(entry.first, ", ");
    origin.refuse(message("the name '", name, "' is unknown; there are ", known, "pi, inf and nan",
                          name == "e" ? ". For Euler's number, write exp(1)" : ""));
  }

  GraphData& graph_;
  NodeMaker maker_;
  Origin start_;
  std::vector<Token> tokens_;
  std::map<std::string_view, Node> locals_;  ///< The names that the text itself defines.
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace
}  // namespace facet::detail

facet::Node facet::Graph::parse(std::string_view text, const std::string& device) {
  if (text.size() > limits::expression_bytes) {
    throw LimitError(detail::message("an expression of ", text.size(),
                                     " bytes is longer than the limit of ",
                                     limits::expression_bytes));
  }
  const detail::DefaultFloatMode mode;  // Constants are folded here.
  return detail::Parser(*data_, text, device).parse();
}
