#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <system_error>

namespace facet::detail {

/// As `std::from_chars`, but it is an error to leave any of `text` unread.
template <class T, class... Base>
std::errc read_all(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

/// The number that all of `text` spells, in any locale.
template <class T, class... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  T value{};
  return read_all(text, value, base...) == std::errc{} ? std::optional(value) : std::nullopt;
}

}  // namespace facet::detail
