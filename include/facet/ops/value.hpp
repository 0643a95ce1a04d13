#pragma once

#include <facet/array/array.hpp>
#include <facet/ops/types.hpp>

#include <any>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace facet {

/// A value that is more than one Array, such as a sparse matrix. It is placed, copied between
/// devices and ordered through its parts, and its element type is that of the first.
struct Composite {
  std::any description;
  std::vector<Array> parts;
};

/// What an operation takes and gives: an Array, a number, or a `Composite`.
class Value {
 public:
  Value(Array array) : content_(std::move(array)) {}
  Value(Literal literal) : content_(literal) {}

  template <Element T>
  Value(const T& number) : content_(Literal(number)) {}

  /// Throws `ValueError` if it has no parts.
  explicit Value(Composite composite);

  /// Each is null if the value is something else.
  [[nodiscard]] const Array* if_array() const { return std::get_if<Array>(&content_); }
  [[nodiscard]] const Literal* if_literal() const { return std::get_if<Literal>(&content_); }
  [[nodiscard]] const Composite* if_composite() const {
    const auto* composite = std::get_if<std::shared_ptr<const Composite>>(&content_);
    return composite != nullptr ? composite->get() : nullptr;
  }

  /// Throws `TypeError` if it is something else.
  [[nodiscard]] const Array& array() const;

  /// The Arrays of the value: one for an Array, all of a composite's, and none for a literal.
  [[nodiscard]] std::span<const Array> parts() const {
    if (const Array* one = if_array()) return {one, 1};
    const Composite* composite = if_composite();
    return composite != nullptr ? composite->parts : std::span<const Array>();
  }

 private:
  std::variant<Array, Literal, std::shared_ptr<const Composite>> content_;
};

/// For messages, such as "f32 array of shape (3,)" or "i64 literal".
std::string to_string(const Value& value);

}  // namespace facet
