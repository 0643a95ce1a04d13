#pragma once

#include <algorithm>
#include <string>
#include <string_view>

// ASCII only, so that names mean the same in every locale.
namespace facet::detail {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

/// The part of `text` without the blanks around it.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

inline bool is_job_name(std::string_view text) {
  const std::string lower = lower_case(text);
  return !lower.empty() && lower.front() >= 'a' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

inline constexpr std::string_view job_name_rule = "a letter, then letters, digits and underscores";

}  // namespace facet::detail
