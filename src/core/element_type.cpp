#include <facet/core/element_type.hpp>

#include <array>

namespace facet {

std::string_view name(ElementType type) {
  constexpr std::array<std::string_view, ElementTypes::size> names{
      "bool", "i8",  "i16", "i32", "i64", "u8",  "u16",
      "u32",  "u64", "f16", "f32", "f64", "c64", "c128"};
  return names.at(static_cast<std::size_t>(type));
}

std::size_t size_of(ElementType type) {
  return visit(type, []<class T>(std::type_identity<T>) { return sizeof(T); });
}

ElementKind kind_of(ElementType type) {
  return visit(type, []<class T>(std::type_identity<T>) { return detail::kind_of<T>; });
}

}  // namespace facet
