#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace facet::detail {

/// The shortest text that reads back as `value`, in any locale.
std::string to_text(double value);

inline std::string_view to_text(std::string_view text) { return text; }

std::string to_text(std::integral auto value) { return std::to_string(value); }

/// Concatenates text and numbers, most often into the message of an error.
template <class... Pieces>
std::string message(const Pieces&... pieces) {
  std::string text;
  (text.append(to_text(pieces)), ...);
  return text;
}

/// Lists the items, or the text or number that `project` gives for each, with `separator` between.
template <class Items, class Projection = std::identity>
std::string join_text(const Items& items, std::string_view separator, Projection project = {}) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text.append(std::exchange(before, separator)).append(to_text(std::invoke(project, item)));
  }
  return text;
}

}  // namespace facet::detail
