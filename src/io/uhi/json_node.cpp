#include "json_node.hpp"

#include <set>
#include <vector>

namespace facet::io::detail {
namespace {

/// Takes the first string, word, sign or blank from `text`.
std::string_view take_token(std::string_view& text) {
  std::size_t length = 1;
  if (text[0] == '"') {
    while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
    ++length;
  } else {
    length = std::max(length, text.find_first_of("\"[]{}:, \t\r\n"));
  }
  const std::string_view token = text.substr(0, length);
  text.remove_prefix(token.size());
  return token;
}

/// Quotes the numbers that the parser would refuse.
std::string_view quote_non_finite(std::string_view token) {
  if (token == "NaN") return R"("nan")";
  const bool negative = token.starts_with('-');
  const std::string_view size = token.substr(negative ? 1 : 0);
  // Tools that keep a number's digits may still change the form of its exponent.
  for (const std::string_view infinity : {"Infinity", "1e999", "1e+999", "1E999", "1E+999"}) {
    if (size == infinity) return negative ? R"("-inf")" : R"("inf")";
  }
  return token;
}

/// Rewrites the text for the parser. It also refuses a repeated key, which the parser would ignore.
std::string prepared(const std::filesystem::path& path, const std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  std::vector<std::set<std::string_view>> keys;  // The keys of each open object.
  std::string_view key;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view token = take_token(rest);
    if (token[0] == '"') key = token;
    if (token == "{") keys.emplace_back();
    if (token == "}" && !keys.empty()) keys.pop_back();
    if (token == ":" && !keys.empty() && !key.empty() && !keys.back().insert(key).second) {
      throw FormatError(path, 1 + std::count(text.begin(), text.end() - rest.size(), '\n'),
                        "an object has the key " + printable(key.substr(0, 200)) +
                            " twice; rename or remove one");
    }
    if (token == ":") key = {};
    plain += quote_non_finite(token);
  }
  return plain;
}

}  // namespace

nlohmann::json parse_json(const std::filesystem::path& path, std::string_view text) {
  try {
    return nlohmann::json::parse(prepared(path, text));
  } catch (const nlohmann::json::exception& error) {
    // It starts with the library's own code, and may quote a token of any length.
    const std::string_view cause = error.what();
    throw FormatError(
        path, "not whole JSON in UTF-8: " + printable(cause.substr(cause.find("] ") + 2, 200)));
  }
}

}  // namespace facet::io::detail
