#include <facet/core/error.hpp>
#include <facet/core/message.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/ops/opcode.hpp>
#include <facet/ops/types.hpp>

#include <algorithm>
#include <array>

#include "numbers.hpp"
#include "opcodes.hpp"

namespace facet {
namespace {

using detail::bytes_of;
using detail::message;

/// Ranks the kinds of type for promotion: bool is 0, and then come integer, real and complex.
int level_of(ElementType type) {
  return types::complex.has(type) ? 3 : types::floats.has(type) ? 2 : types::integers.has(type);
}

/// The size of the smallest float to which NumPy promotes the type, or a complex type's component.
int float_bytes(ElementType type) {
  return level_of(type) >= 2 ? bytes_of(detail::component_type(type))
                             : std::min(2 * bytes_of(type), 8);
}

}  // namespace

std::vector<ElementType> TypeSet::list() const {
  std::vector<ElementType> members;
  for (int position = 0; position < ElementTypes::size; ++position) {
    if (const auto type = static_cast<ElementType>(position); has(type)) members.push_back(type);
  }
  return members;
}

std::string to_string(TypeSet types) {
  if (types == types::any) return "any";
  if (types.empty()) return "none";
  return detail::join_text(types.list(), "|", [](ElementType type) { return name(type); });
}

ElementType promote(ElementType left, ElementType right) {
  using enum ElementType;
  if (left == right || right == boolean) return left;
  if (left == boolean) return right;
  const int level = std::max(level_of(left), level_of(right));
  if (level >= 2) {
    const int bytes = std::max(float_bytes(left), float_bytes(right));
    if (level == 3) return bytes == 8 ? c128 : c64;
    return bytes == 8 ? f64 : bytes == 4 ? f32 : f16;
  }
  if (kind_of(left) == kind_of(right)) return bytes_of(left) > bytes_of(right) ? left : right;
  if (!types::signed_integers.has(left)) std::swap(left, right);
  const int bytes = std::max(bytes_of(left), 2 * bytes_of(right));
  return bytes == 2 ? i16 : bytes == 4 ? i32 : bytes == 8 ? i64 : f64;
}

ElementType Literal::type_beside(ElementType array) const {
  if (level_of(type_) <= level_of(array)) return array;
  if (types::floats.has(array)) return promote(array, ElementType::c64);
  return type_ == ElementType::u64 ? ElementType::i64 : type_;
}

bool Literal::fits(ElementType type) const {
  if (level_of(type) >= 2 || level_of(type_) >= 2) return level_of(type) >= level_of(type_);
  const bool is_signed = types::signed_integers.has(type);
  const bool negative = type_ == ElementType::i64 && bits_.low >> 63U != 0;
  const int digits = type == ElementType::boolean ? 1 : 8 * bytes_of(type) - (is_signed ? 1 : 0);
  const std::uint64_t magnitude = negative ? ~bits_.low : bits_.low;
  return (is_signed || !negative) && magnitude >> (digits - 1) <= 1;
}

detail::Bits128 Literal::impl_bits(ElementType type) const {
  const detail::DefaultFloatMode mode;  // The conversion may overflow.
  const auto as_type = [&](auto value, auto shown) {
    if (!fits(type)) {
      throw ValueError(message("the literal ", shown, " does not fit ", name(type),
                               "; cast the array to a wider type first"));
    }
    return visit(type, [&]<class T>(std::type_identity<T>) {
      using namespace detail;
      return mode.computed(to_word<Bits128>(convert<typename StoredAs<T>::type>(value)));
    });
  };
  if (level_of(type_) >= 2) {
    const auto value = detail::from_word<detail::Complex<double>>(bits_);
    return as_type(value, value.re);
  }
  if (type_ == ElementType::u64) return as_type(bits_.low, bits_.low);
  return as_type(static_cast<std::int64_t>(bits_.low), static_cast<std::int64_t>(bits_.low));
}

std::string_view name(Opcode opcode) { return detail::opcodes::info(opcode).name; }

int arity(Opcode opcode) { return detail::opcodes::info(opcode).arity; }

std::string_view name(Reduction reduction) {
  constexpr std::array<std::string_view, 4> names{"sum", "min", "max", "mean"};
  return names.at(static_cast<std::size_t>(reduction));
}

}  // namespace facet
