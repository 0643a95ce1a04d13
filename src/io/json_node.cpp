#include "json_node.hpp"

#include <array>

namespace facet::io::detail {
namespace {

/// Quotes the spellings that the parser would refuse, where they stand outside strings.
std::string quote_non_finite(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> spellings{
      {{"NaN", "\"nan\""},
       {"Infinity", "\"inf\""},
       {"-Infinity", "\"-inf\""},
       {"1e999", "\"inf\""},
       {"-1e999", "\"-inf\""}}};
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    std::size_t length = 1;
    if (text[0] == '"') {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
      ++length;
    } else {
      length = std::max(length, text.find_first_of("\"[]{}:, \t\r\n"));
    }
    std::string_view token = text.substr(0, length);
    text.remove_prefix(token.size());
    for (const auto& [spelling, quoted] : spellings) token = token == spelling ? quoted : token;
    plain += token;
  }
  return plain;
}

}  // namespace

nlohmann::json parse_json(const std::filesystem::path& path, std::string_view text) {
  try {
    return nlohmann::json::parse(quote_non_finite(text));
  } catch (const nlohmann::json::exception& error) {
    // It starts with the library's own code, and may quote a token of any length.
    const std::string_view cause = error.what();
    throw FormatError(
        path, "not whole JSON in UTF-8: " + printable(cause.substr(cause.find("] ") + 2, 200)));
  }
}

}  // namespace facet::io::detail
