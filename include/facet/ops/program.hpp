#pragma once

#include <facet/core/element_type.hpp>
#include <facet/core/limits.hpp>
#include <facet/ops/opcode.hpp>
#include <facet/ops/types.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <variant>

namespace facet {
namespace detail {

enum class OperandKind : std::uint8_t { input, constant, step };

/// Where an instruction finds a value.
struct Operand {
  OperandKind kind;
  std::uint8_t index;
};

struct Instruction {
  std::uint16_t routine;  ///< The number of an opcode that is compiled for one type.
  std::uint8_t arity;
  Operand operands[3];
};

struct Constant {
  Bits128 bits;
  ElementType type;
};

/// A vector of fixed capacity. It neither allocates nor initialises its entries.
template <class T, int Capacity>
struct ShortList {
  ShortList() {}  // NOLINT(modernize-use-equals-default): that would let `{}` fill the entries

  T entries[Capacity];
  int size = 0;

  [[nodiscard]] std::span<const T> span() const { return {entries, entries + size}; }
};

}  // namespace detail

/// A value for each element, within the one `Program` that made it.
struct Term {
  detail::Operand place;
  ElementType type;
};

/// A short list of operations on elements that runs as one pass over its arrays, through the
/// operation "evaluate". It is typed as it is built, by NumPy 2's rules, and each result is rounded
/// or wrapped to its type: so it gives the same bits as its operations called one by one.
///
/// The functions that add to it throw `LimitError` past the limits named `limits::program_...`.
class Program {
 public:
  using Argument = std::variant<Term, Literal>;

  /// The next input.
  Term input(ElementType type);

  /// A constant of exactly that type. Throws `ValueError` if the type cannot hold it.
  Term constant(const Literal& value, ElementType type);

  /// Throws `TypeError` for types that the operation does not take, and `ValueError` for another
  /// number of arguments or a literal that is out of an integer type's range.
  Term apply(Opcode opcode, std::span<const Argument> arguments);
  Term apply(Opcode opcode, std::initializer_list<Argument> arguments) {
    return apply(opcode, std::span(arguments.begin(), arguments.size()));
  }

  /// As NumPy's `astype`. A float beyond an integer type gives its nearest value, and NaN gives 0.
  Term cast(Term term, ElementType type);

  /// Only the elements for which `condition` holds reach the outputs, which are then vectors in
  /// row-major order, or the reduction. It counts as an output, and comes before them. Throws
  /// `TypeError` unless it is a bool, and `ValueError` if it comes late or twice.
  void filter(Term condition);

  /// Stores the term in the next output. Throws `ValueError` if the program ends in a reduction.
  void output(Term term);

  /// Ends the program in one number, its only output. Throws `ValueError` if it has another.
  void reduce(Reduction reduction, Term term);

  [[nodiscard]] std::span<const ElementType> input_types() const { return inputs_.span(); }
  [[nodiscard]] std::span<const ElementType> output_types() const { return outputs_.span(); }
  [[nodiscard]] std::optional<Reduction> reduction() const { return reduction_; }

  // For the evaluator.
  [[nodiscard]] std::span<const detail::Instruction> impl_steps() const { return steps_.span(); }
  [[nodiscard]] std::span<const detail::Constant> impl_constants() const {
    return constants_.span();
  }
  [[nodiscard]] std::span<const Term> impl_results() const { return results_.span(); }

  [[nodiscard]] const std::optional<Term>& impl_condition() const { return condition_; }

  /// A copy that has the same terms, but no filter, outputs or reduction.
  [[nodiscard]] Program impl_without_outputs() const;

  /// The bytes of the widest value.
  [[nodiscard]] int impl_width() const { return width_; }

 private:
  Term emit(int routine, ElementType result, std::span<const Term> operands);
  Term compute(Opcode opcode, std::span<const Term> operands);
  Term compare_mixed_signs(Opcode opcode, Term left, Term right);
  Term lower(Opcode opcode, std::span<const Term> operands);
  Term converted(const Argument& argument, ElementType type);
  Term make_term(detail::OperandKind kind, int index, ElementType type);
  void check(const Term& term) const;
  void check_room() const;
  void add_result(Term term, ElementType type);

  detail::ShortList<ElementType, limits::program_arrays> inputs_;
  detail::ShortList<ElementType, limits::program_arrays> outputs_;
  detail::ShortList<Term, limits::program_arrays> results_;
  detail::ShortList<detail::Constant, limits::program_constants> constants_;
  detail::ShortList<detail::Instruction, limits::program_steps> steps_;
  std::optional<Term> condition_;
  std::optional<Reduction> reduction_;
  int width_ = 1;
};

/// Whether `Program::apply` takes arrays of these types.
bool accepts(Opcode opcode, std::span<const ElementType> types);

}  // namespace facet
