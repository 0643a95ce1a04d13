#include "arithmetic.hpp"

#include <algorithm>
#include <variant>
#include <vector>

namespace facet::detail {

std::optional<ElementType> widened_type(Opcode opcode, std::span<const ElementType> types,
                                        bool ends_in_natural) {
  using enum Opcode;
  const auto all_in = [&](TypeSet set) {
    return std::ranges::all_of(types, [&](ElementType type) { return set.has(type); });
  };
  if (opcode == add || opcode == subtract || opcode == negative || opcode == positive) {
    if (all_in(ElementType::boolean)) return ElementType::i64;
  } else if (opcode == power && !ends_in_natural && types::signed_integers.has(types.back())) {
    if (all_in(types::integers | ElementType::boolean)) return ElementType::f64;
  }
  return std::nullopt;
}

Term apply_widened(Program& program, Opcode opcode, std::span<const Program::Argument> arguments,
                   bool ends_in_natural) {
  std::vector<ElementType> types;
  types.reserve(arguments.size());
  for (const Program::Argument& argument : arguments) {
    const auto* term = std::get_if<Term>(&argument);
    types.push_back(term != nullptr ? term->type : std::get<Literal>(argument).type());
  }
  const std::optional<ElementType> wide = widened_type(opcode, types, ends_in_natural);
  if (!wide) return program.apply(opcode, arguments);
  std::vector<Program::Argument> converted;
  converted.reserve(arguments.size());
  for (const Program::Argument& argument : arguments) {
    const auto* term = std::get_if<Term>(&argument);
    converted.emplace_back(term != nullptr ? program.cast(*term, *wide)
                                           : program.constant(std::get<Literal>(argument), *wide));
  }
  return program.apply(opcode, converted);
}

}  // namespace facet::detail
