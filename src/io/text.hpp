#pragma once

#include <string>
#include <string_view>

// Users' text on its way into a file or a terminal. Bytes that are no UTF-8 become U+FFFD.

namespace facet::io::detail {

/// A JSON string, with its quotes.
std::string json_string(std::string_view text);

/// With U+FFFD for each control character, so it is safe in a terminal.
std::string printable(std::string_view text);

/// Printable, and with XML's markup escaped.
std::string xml_text(std::string_view text);

}  // namespace facet::io::detail
