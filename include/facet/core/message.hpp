#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace facet::detail {

/// The shortest text that reads back as `value`, in any locale.
std::string to_text(double value);

inline std::string_view to_text(std::string_view text) { return text; }

std::string to_text(std::integral auto value) { return std::to_string(value); }

/// Joins text and numbers into the message of an error.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::string text;
  (text.append(to_text(parts)), ...);
  return text;
}

}  // namespace facet::detail
