#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "nodes.hpp"

namespace facet::detail {

struct Token {
  enum class Kind : std::uint8_t { number, name, string, symbol, end };

  Kind kind;
  std::string_view text;  ///< A string's text has no quotes. Keywords are symbols.
  std::size_t position;
  Literal number = 0;

  [[nodiscard]] bool is(std::string_view symbol) const {
    return kind == Kind::symbol && text == symbol;
  }
};

/// Returns the tokens of `start.text`, followed by an `end`. Throws `ExpressionError`.
std::vector<Token> scan(const Origin& start);

}  // namespace facet::detail
