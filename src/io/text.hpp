#pragma once

#include <facet/core/message.hpp>
#include <facet/io/file.hpp>

#include <string>
#include <string_view>

// Users' text on its way into a file, a message or a terminal. Bytes that are no UTF-8 become
// U+FFFD.

namespace facet::io::detail {

using facet::detail::message;

/// A JSON string, with its quotes.
std::string json_string(std::string_view text);

/// With U+FFFD for each control character, so it is safe in a terminal.
std::string printable(std::string_view text);

/// Printable, but with its line ends.
std::string printable_lines(std::string_view text);

/// The start of some bytes of a file, in quotes, with escapes for what is not plain ASCII.
std::string excerpt(std::string_view bytes);

/// The contents, unless they show at once that no reader here takes them: the file is empty, packed
/// or in UTF-16. Then it throws a `FormatError` that says what to do.
std::string_view plain_contents(const InputFile& file);

}  // namespace facet::io::detail
