#pragma once

#include <facet/ops/opcode.hpp>
#include <facet/ops/program.hpp>

#include <optional>
#include <span>

// A graph computes as NumPy does, except where NumPy's type cannot hold the result. Conditions
// count as 0 and 1 under + and -, and an integer to a power that may be negative is real.
namespace facet::detail {

/// The type that operands of these types are first converted to, if NumPy's is too narrow.
/// `ends_in_natural` means that the last operand is a whole constant that is not negative.
std::optional<ElementType> widened_type(Opcode opcode, std::span<const ElementType> types,
                                        bool ends_in_natural);

/// As `Program::apply`, after a conversion to the `widened_type` if there is one.
Term apply_widened(Program& program, Opcode opcode, std::span<const Program::Argument> arguments,
                   bool ends_in_natural);

}  // namespace facet::detail
