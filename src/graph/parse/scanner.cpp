#include "scanner.hpp"

#include <facet/core/message.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "core/parse_number.hpp"
#include "core/text.hpp"

namespace facet {
namespace detail {
namespace {

using Kind = Token::Kind;

constexpr auto keywords = std::to_array<std::string_view>({"and", "or", "not", "if", "else"});

/// A symbol comes before its own prefixes, so that the longest match wins.
constexpr auto symbols = std::to_array<std::string_view>(
    {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%",
     "@",  "&",  "|",  "~",  "<",  ">",  "=",  "(",  ")", "[", "]", ",", ";"});

/// Signs that come with a formula copied from a document, and how Python writes them.
constexpr auto typeset_signs =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"−", "-"},
                                                                  {"–", "-"},
                                                                  {"×", "*"},
                                                                  {"·", "*"},
                                                                  {"÷", "/"},
                                                                  {"≤", "<="},
                                                                  {"≥", ">="},
                                                                  {"≠", "!="},
                                                                  {"²", "**2"},
                                                                  {"³", "**3"},
                                                                  {"‘", "'"},
                                                                  {"’", "'"},
                                                                  {"“", "\""},
                                                                  {"”", "\""}});

/// Python's spelling of the typeset sign that starts `text`. It is empty if no such sign does.
std::string_view plain_sign(std::string_view text) {
  for (const auto& [typeset, plain] : typeset_signs) {
    if (text.starts_with(typeset)) return plain;
  }
  return {};
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Any letter beyond ASCII counts, so that a name may be Greek.
bool is_in_word(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// The length of the blank, comment, byte-order mark or no-break space that starts `text`.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with('#')) return std::min(text.find_first_of("\r\n"), text.size());
  for (const std::string_view blank : {" ", "\t", "\r", "\n", "\ufeff", "\u00a0"}) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && is_in_word(text[length]) &&
         blank_length(text.substr(length)) == 0 && plain_sign(text.substr(length)).empty()) {
    ++length;
  }
  return length;
}

/// A number includes any letters that follow it, so that `2x` is reported as one bad number.
std::size_t number_length(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  std::size_t length = word_length(text);
  while (length < text.size()) {
    const bool in_exponent =
        !is_hexadecimal && length > 0 && (text[length - 1] == 'e' || text[length - 1] == 'E');
    if (text[length] != '.' && !(in_exponent && (text[length] == '+' || text[length] == '-')))
      break;
    length += 1 + word_length(text.substr(length + 1));
  }
  return length;
}

std::optional<Literal> read_number(std::string_view spelling) {
  std::string text = lower_case(spelling);
  std::erase(text, '_');
  for (const auto& [prefix, base] : {std::pair("0x", 16), std::pair("0o", 8), std::pair("0b", 2)}) {
    if (text.starts_with(prefix)) return parse_number<std::uint64_t>(text.substr(2), base);
  }
  if (const auto whole = parse_number<std::uint64_t>(text)) {
    // Python refuses 010 too, which is 8 in C.
    return text.starts_with('0') && *whole != 0 ? std::nullopt : whole;
  }
  if (!text.ends_with('j')) return parse_number<double>(text);
  const auto imaginary = parse_number<double>(text.substr(0, text.size() - 1));
  if (!imaginary) return std::nullopt;
  return Kokkos::complex<double>(0, *imaginary);
}

/// Reads the token that starts at `place`, and moves `place` past it.
Token next_token(Origin& place) {
  const std::size_t start = place.position;
  const std::string_view rest = std::string_view(*place.text).substr(start);
  const auto take = [&](Kind kind, std::size_t length, Literal number = 0) {
    place.position += length;
    return Token{kind, rest.substr(0, length), start, number};
  };
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    const std::size_t length = number_length(rest);
    if (const auto number = read_number(rest.substr(0, length))) {
      return take(Kind::number, length, *number);
    }
    place.refuse("this is no number that a double holds; write one as 12, 1.5e-3, 0xff or 2j");
  }
  if (const std::size_t length = word_length(rest)) {
    return take(is_identifier(rest.substr(0, length)) ? Kind::name : Kind::symbol, length);
  }
  if (rest[0] == '\'' || rest[0] == '"') {
    const std::size_t end = rest.find(rest[0], 1);
    if (end == std::string_view::npos) place.refuse("this quote is not closed");
    place.position += end + 1;
    return {Kind::string, rest.substr(1, end - 1), start};
  }
  for (const std::string_view symbol : symbols) {
    if (rest.starts_with(symbol)) return take(Kind::symbol, symbol.size());
  }
  if (const std::string_view plain = plain_sign(rest); !plain.empty()) {
    place.refuse(message("this sign is typeset; write ", plain, " in its place"));
  }
  if (rest[0] == '^') {
    place.refuse(
        "'^' is a power in input decks, but exclusive or in NumPy; write a**b or bitwise_xor(a, "
        "b)");
  }
  place.refuse(rest[0] == '.'   ? "a name has no parts here; write sqrt(x) and real(z)"
               : rest[0] == '!' ? "Python has no '!'; write 'not' or '~'"
                                : "this character has no meaning in an expression");
}

}  // namespace

std::vector<Token> scan(const Origin& start) {
  std::vector<Token> tokens;
  const std::string_view text = *start.text;
  for (Origin place = start; place.position < text.size();) {
    const std::size_t blanks = blank_length(text.substr(place.position));
    place.position += blanks;
    if (blanks == 0) tokens.push_back(next_token(place));
  }
  tokens.push_back({Kind::end, {}, text.size()});
  return tokens;
}

}  // namespace detail

bool is_identifier(std::string_view text) {
  return !text.empty() && !detail::is_digit(text[0]) && detail::word_length(text) == text.size() &&
         std::ranges::count(detail::keywords, text) == 0;
}

}  // namespace facet
