#include <facet/core/error.hpp>
#include <facet/core/message.hpp>
#include <facet/ops/program.hpp>

#include <algorithm>
#include <limits>

#include "routines.hpp"

namespace facet {
namespace {

using detail::bytes_of;
using detail::message;
using detail::routines;
using detail::Source;

constexpr TypeSet whole_types = types::integers | ElementType::boolean;

/// Its result is a float even for integers.
bool is_inexact(Opcode opcode) { return opcode >= Opcode::rint; }

bool is_logical(Opcode opcode) {
  return opcode >= Opcode::logical_and && opcode <= Opcode::logical_not;
}

/// The types that an operation's operands may be converted to.
TypeSet domain_of(Opcode opcode) {
  using enum Opcode;
  if (opcode == subtract || opcode == negative || opcode == positive) {
    return types::any - ElementType::boolean;
  }
  if (opcode == sign) return types::integers | types::floats;
  if (opcode >= bitwise_and && opcode <= right_shift) return whole_types;
  const bool only_real = opcode == floor_divide || opcode == remainder ||
                         (opcode >= floor && !detail::compiled_types(opcode).has(ElementType::c64));
  return only_real ? types::any - types::complex : types::any;
}

/// The one type that all operands, but the condition of `where`, are converted to.
ElementType common_type(Opcode opcode, std::span<const ElementType> types) {
  using enum Opcode;
  using enum ElementType;
  if (is_logical(opcode)) return boolean;
  ElementType common = is_inexact(opcode) ? f16 : boolean;
  for (const ElementType type : types.subspan(opcode == where ? 1 : 0)) {
    common = promote(common, is_inexact(opcode) ? promote(f16, type) : type);
  }
  if (opcode == divide && whole_types.has(common)) return f64;
  const bool lacks_bool = (opcode >= floor_divide && opcode <= power) || opcode == square ||
                          opcode == left_shift || opcode == right_shift || opcode == conjugate;
  return lacks_bool && common == boolean ? i8 : common;
}

/// The arguments' types, where a literal takes that of the arrays beside it.
void resolve_types(Opcode opcode, std::span<const Program::Argument> arguments,
                   ElementType* types) {
  std::optional<ElementType> arrays;
  for (const auto& argument : arguments.subspan(opcode == Opcode::where ? 1 : 0)) {
    if (const auto* term = std::get_if<Term>(&argument)) {
      arrays = promote(arrays.value_or(term->type), term->type);
    }
  }
  for (const auto& argument : arguments) {
    if (const auto* literal = std::get_if<Literal>(&argument)) {
      *types = arrays ? literal->type_beside(*arrays) : literal->type();
      // A comparison with a number beyond the array's type has an answer all the same.
      if (detail::is_comparison(opcode) && !literal->fits(*types)) *types = literal->type();
    } else {
      *types = std::get<Term>(argument).type;
    }
    ++types;
  }
}

template <class T, int Capacity>
int append(detail::ShortList<T, Capacity>& list, const T& entry, const char* what) {
  if (list.size == Capacity) {
    throw LimitError(message("a program has at most ", Capacity, " ", what, "; split it in two"));
  }
  list.entries[list.size] = entry;
  return list.size++;
}

/// What a reduction takes in place of an element that is filtered out.
Literal neutral_for(Reduction reduction, ElementType type) {
  if (reduction == Reduction::sum || reduction == Reduction::mean) return 0;
  const bool least = reduction == Reduction::min;
  const double beyond = (least ? 1 : -1) * std::numeric_limits<double>::infinity();
  return visit(type, [&]<class T>(std::type_identity<T>) -> Literal {
    if constexpr (std::integral<T>) {
      return least ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
    } else if constexpr (detail::is_complex<T>) {
      return Kokkos::complex<double>(beyond, beyond);
    } else {
      return beyond;
    }
  });
}

/// The same bits as another type.
Term retyped(Term term, ElementType type) { return {term.place, type}; }

}  // namespace

bool accepts(Opcode opcode, std::span<const ElementType> types) {
  return std::ssize(types) == arity(opcode) && domain_of(opcode).has(common_type(opcode, types));
}

Term Program::noted(Source source, int index, ElementType type) {
  width_ = std::max(width_, bytes_of(type));
  return {{source, static_cast<std::uint8_t>(index)}, type};
}

void Program::check(const Term& term) const {
  const int count = term.place.source == Source::input      ? inputs_.size
                    : term.place.source == Source::constant ? constants_.size
                                                            : steps_.size;
  if (term.place.index >= count || bytes_of(term.type) > width_) {
    throw ValueError("the term belongs to another program");
  }
}

void Program::check_room() const {
  if (inputs_.size + outputs_.size + (condition_ ? 1 : 0) < limits::program_arrays) return;
  throw LimitError(message("a program has at most ", limits::program_arrays,
                           " inputs and outputs; split it in two"));
}

Term Program::input(ElementType type) {
  check_room();
  return noted(Source::input, append(inputs_, type, "inputs"), type);
}

Term Program::constant(const Literal& value, ElementType type) {
  const detail::Bits128 bits = value.impl_bits(type);
  int index = 0;
  while (index < constants_.size &&
         (constants_.entries[index].bits != bits || constants_.entries[index].type != type)) {
    ++index;
  }
  if (index == constants_.size) append(constants_, {bits, type}, "constants");
  return noted(Source::constant, index, type);
}

Term Program::emit(int routine, ElementType result, std::span<const Term> operands) {
  detail::Instruction instruction{
      static_cast<std::uint16_t>(routine), static_cast<std::uint8_t>(operands.size()), {}};
  for (std::size_t i = 0; i < operands.size(); ++i) instruction.operands[i] = operands[i].place;
  return noted(Source::step, append(steps_, instruction, "instructions"), result);
}

Term Program::cast(Term term, ElementType type) {
  using enum ElementType;
  check(term);
  const ElementType from = term.type;
  if (from == type) return term;
  if (const int routine = routines.find_cast(from, type); routine >= 0) {
    return emit(routine, type, {&term, 1});
  }
  if (from == f16) return cast(cast(term, f32), type);
  if (type == boolean) return compute(Opcode::not_equal, {term, constant(0, from)});
  if (from == boolean) return cast(retyped(term, u8), type);
  if (types::complex.has(from)) return cast(compute(Opcode::real, {term}), type);
  if (types::complex.has(type)) return cast(cast(term, detail::part_of(type)), type);
  // An integer that f32 would round is infinite in f16 either way.
  if (type == f16) return cast(cast(term, f32), type);
  if (bytes_of(from) >= bytes_of(type)) term = retyped(term, detail::unsigned_of(bytes_of(from)));
  return retyped(cast(term, detail::unsigned_of(bytes_of(type))), type);
}

/// One routine, on operands of one type. Arithmetic on f16 happens in f32 and is rounded back.
Term Program::compute(Opcode opcode, std::initializer_list<Term> operands) {
  const ElementType type = std::rbegin(operands)->type;
  const ElementType result = detail::result_of(opcode, type);
  if (type != ElementType::f16 || opcode == Opcode::where) {
    return emit(routines.find(opcode, type), result, {operands.begin(), operands.size()});
  }
  Term wide[2]{};
  std::ranges::transform(operands, wide, [&](Term term) { return cast(term, ElementType::f32); });
  return cast(emit(routines.find(opcode, ElementType::f32),
                   detail::result_of(opcode, ElementType::f32), {wide, operands.size()}),
              result);
}

/// A signed integer against a u64, exactly: no type holds both.
Term Program::compare(Opcode opcode, Term left, Term right) {
  using enum Opcode;
  const bool signed_first = left.type != ElementType::u64;
  const Term sign_holder = signed_first ? left : right;
  const bool if_negative =
      opcode == not_equal || (signed_first ? opcode == less || opcode == less_equal
                                           : opcode == greater || opcode == greater_equal);
  const Term as_unsigned =
      apply(opcode, {cast(left, ElementType::u64), cast(right, ElementType::u64)});
  return apply(where, {apply(less, {sign_holder, 0}), if_negative, as_unsigned});
}

/// An operation on converted operands, in terms of the routines that exist.
Term Program::expand(Opcode opcode, const Term* terms) {
  using enum Opcode;
  const Term a = terms[0];
  const Term b = terms[1];
  const bool is_bool = a.type == ElementType::boolean;
  const bool is_whole = whole_types.has(a.type);
  const bool is_complex = types::complex.has(a.type);
  const bool changes_nothing =
      opcode == positive || (is_whole && opcode >= floor && opcode <= trunc) ||
      (!is_complex && (opcode == real || opcode == conjugate)) ||
      (opcode == absolute && is_whole && !types::signed_integers.has(a.type));
  if (changes_nothing) return a;
  if (opcode == where) return compute(where, {a, b, terms[2]});
  if (opcode == square) return compute(multiply, {a, a});
  if (opcode == greater) return compute(less, {b, a});
  if (opcode == greater_equal) return compute(less_equal, {b, a});
  if (opcode == isnan) return compute(not_equal, {a, a});
  if (opcode == imag && !is_complex) return constant(false, a.type);
  if (is_whole && (opcode == isinf || opcode == isfinite)) {
    return constant(opcode == isfinite, ElementType::boolean);
  }
  if (is_bool) {
    if (opcode == add || opcode == logical_or) return compute(bitwise_or, {a, b});
    if (opcode == multiply || opcode == logical_and) return compute(bitwise_and, {a, b});
    if (opcode == logical_xor) return compute(bitwise_xor, {a, b});
    if (opcode == logical_not || opcode == invert) return compute(equal, {a, constant(0, a.type)});
  }
  return arity(opcode) == 1 ? compute(opcode, {a}) : compute(opcode, {a, b});
}

Term Program::converted(const Argument& argument, ElementType type) {
  const auto* literal = std::get_if<Literal>(&argument);
  if (literal == nullptr) return cast(std::get<Term>(argument), type);
  if (type == ElementType::boolean) return cast(constant(*literal, literal->type()), type);
  return constant(*literal, type);
}

Term Program::apply(Opcode opcode, std::span<const Argument> arguments) {
  if (std::ssize(arguments) != arity(opcode)) {
    throw ValueError(
        message(name(opcode), " takes ", arity(opcode), " arguments, not ", arguments.size()));
  }
  ElementType types[3]{};
  resolve_types(opcode, arguments, types);
  const ElementType common = common_type(opcode, {types, arguments.size()});
  if (!domain_of(opcode).has(common)) {
    throw TypeError(message(name(opcode), " does not take ", name(common), ", to which its ",
                            "arguments promote; it takes ", to_string(domain_of(opcode))));
  }
  if (detail::is_comparison(opcode) && !whole_types.has(common) && whole_types.has(types[0]) &&
      whole_types.has(types[1])) {
    return compare(opcode, converted(arguments[0], types[0]), converted(arguments[1], types[1]));
  }
  Term terms[3]{};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_condition = opcode == Opcode::where && i == 0;
    terms[i] = converted(arguments[i], is_condition ? ElementType::boolean : common);
  }
  return expand(opcode, terms);
}

void Program::add_result(Term term, ElementType type) {
  check(term);
  check_room();
  append(outputs_, type, "outputs");
  append(results_, term, "outputs");
}

void Program::filter(Term condition) {
  check(condition);
  if (condition.type != ElementType::boolean) {
    throw TypeError(
        message("a filter is of type bool, such as x > 0, and not of type ", name(condition.type)));
  }
  if (condition_ || outputs_.size > 0) {
    throw ValueError("a program has one filter, which comes before its outputs");
  }
  check_room();
  condition_ = condition;
}

Program Program::impl_without_ending() const {
  Program open = *this;
  open.outputs_.size = open.results_.size = 0;
  open.condition_.reset();
  open.reduction_.reset();
  return open;
}

void Program::output(Term term) {
  if (reduction_) throw ValueError("a program that ends in a reduction has no other output");
  add_result(term, term.type);
}

void Program::reduce(Reduction reduction, Term term) {
  using enum ElementType;
  if (outputs_.size > 0) throw ValueError("a program that has outputs cannot end in a reduction");
  ElementType result = term.type;
  if (whole_types.has(result) && reduction == Reduction::mean) result = f64;
  if (whole_types.has(result) && reduction == Reduction::sum) {
    result = detail::unsigned_types.has(result) ? u64 : i64;
  }
  const ElementType folded = result == f64 ? f64 : term.type == f16 ? f32 : term.type;
  term = cast(term, folded == boolean ? u8 : folded);
  if (condition_) {
    term = compute(Opcode::where,
                   {*condition_, term, constant(neutral_for(reduction, term.type), term.type)});
  }
  add_result(term, result);
  reduction_ = reduction;
}

}  // namespace facet
