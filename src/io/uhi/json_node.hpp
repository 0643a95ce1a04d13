#pragma once

#include <facet/core/message.hpp>
#include <facet/io/error.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/parse_number.hpp"
#include "core/text.hpp"
#include "io/text.hpp"

namespace facet::io::detail {

/// Parses JSON, with the numbers that are not finite as Python and Facet write them. Those become
/// the strings "nan", "inf" and "-inf". Throws `FormatError`, also for a key that repeats.
nlohmann::json parse_json(const std::filesystem::path& path, std::string_view text);

/// A value in a JSON file. Whatever is missing or of the wrong type is a `FormatError` that says
/// where: "a.json: spectrum/axes/0/bins must be a whole number".
class JsonNode {
 public:
  JsonNode(const std::filesystem::path& file, const nlohmann::json& value, std::string place)
      : file_(&file), value_(&value), place_(std::move(place)) {}

  [[nodiscard]] const nlohmann::json& value() const { return *value_; }

  template <class... Pieces>
  [[noreturn]] void fail(const Pieces&... pieces) const {
    throw FormatError(*file_, message(place_, " ", pieces...));
  }

  [[nodiscard]] std::optional<JsonNode> find(const std::string& key) const {
    if (!value_->is_object()) fail("must be an object");
    const auto found = value_->find(key);
    if (found == value_->end()) return std::nullopt;
    return JsonNode(*file_, *found, place_ + "/" + key);
  }

  JsonNode operator[](const std::string& key) const {
    if (auto found = find(key)) return *found;
    fail("lacks \"", key, "\"");
  }

  [[nodiscard]] std::size_t size() const {
    if (!value_->is_array()) fail("must be a list");
    return value_->size();
  }

  [[nodiscard]] JsonNode item(std::size_t i) const {
    return {*file_, value_->at(i), message(place_, "/", i)};
  }

  [[nodiscard]] bool flag() const {
    if (!value_->is_boolean()) fail("must be true or false");
    return value_->get<bool>();
  }

  [[nodiscard]] const std::string& text() const {
    if (!value_->is_string()) fail("must be a string");
    return value_->get_ref<const std::string&>();
  }

  /// The position of this string among `names`.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> names) const {
    const auto found = std::find(names.begin(), names.end(), text());
    if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
    fail("is ", json_string(text()), ", but Facet reads only ",
         facet::detail::join_text(names, ", "));
  }

  /// A value as an integer, if it is one that fits.
  template <std::integral T>
  [[nodiscard]] static std::optional<T> whole(const nlohmann::json& value) {
    const bool fits = value.is_number_unsigned() ? std::in_range<T>(value.get<std::uint64_t>())
                                                 : value.is_number_integer() &&
                                                       std::in_range<T>(value.get<std::int64_t>());
    if (fits) return value.get<T>();
    if (value.is_number_float()) {  // To the schema, 5.0 is an integer too.
      const auto real = value.get<double>();
      const bool exact = std::abs(real) < 0x1p53 && real == std::floor(real);
      if (exact && (real >= 0 || std::is_signed_v<T>)) return static_cast<T>(real);
    }
    return std::nullopt;
  }

  /// `inner`, which is this value or lies within it, as a number.
  template <class T>
  [[nodiscard]] T number(const nlohmann::json& inner) const {
    const char* verb = &inner == value_ ? "must be " : "has an element that is not ";
    if constexpr (std::integral<T>) {
      if (const auto integer = whole<T>(inner)) return *integer;
      fail(verb, "a whole number from ", std::numeric_limits<T>::min(), " to ",
           std::numeric_limits<T>::max());
    } else {
      if (inner.is_number()) return inner.get<T>();
      if (inner.is_string()) {
        const auto special = facet::detail::parse_number<T>(inner.get_ref<const std::string&>());
        if (special && !std::isfinite(*special)) return *special;
      }
      fail(verb, "a number");
    }
  }

  template <class T>
  [[nodiscard]] T number() const {
    return number<T>(*value_);
  }

  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const {
    const auto given = number<std::int64_t>();
    if (given < least || given > most) fail("is ", given, ", but must be ", least, " to ", most);
    return given;
  }

  /// The words of a string that must have `count` of them, one blank apart.
  [[nodiscard]] std::vector<std::string_view> words(std::size_t count) const {
    const std::size_t found = std::ranges::count(text(), ' ') + 1;
    if (found != count) fail("has ", found, " numbers, but needs ", count);
    return facet::detail::split(text(), ' ');
  }

 private:
  const std::filesystem::path* file_;
  const nlohmann::json* value_;
  std::string place_;
};

}  // namespace facet::io::detail
