#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

// Users' text on its way into a file or a terminal. Bytes that are no UTF-8 become U+FFFD.

namespace facet::io::detail {

/// A JSON string, with its quotes.
std::string json_string(std::string_view text);

/// With U+FFFD for each control character, so it is safe in a terminal.
std::string printable(std::string_view text);

/// Printable, and with XML's markup escaped.
std::string xml_text(std::string_view text);

/// The number that all of `text` spells.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace facet::io::detail
