#include <facet/core/error.hpp>
#include <facet/core/message.hpp>
#include <facet/ops/program.hpp>

#include <algorithm>
#include <array>

#include "reducer.hpp"
#include "routines.hpp"

namespace facet {
namespace {

using detail::bytes_of;
using detail::message;
using detail::routines;
namespace opcodes = detail::opcodes;
using detail::OperandKind;

constexpr TypeSet whole_types = types::integers | ElementType::boolean;

/// The types that an operation's operands may be converted to. Every operation takes integers.
TypeSet domain_of(Opcode opcode) {
  const opcodes::Info& info = opcodes::info(opcode);
  const TypeSet compiled = opcodes::info(info.rewrite ? info.rewrite->opcode : opcode).compiled;
  const TypeSet domain = compiled.has(ElementType::c64)   ? types::any
                         : compiled.has(ElementType::f32) ? types::any - types::complex
                                                          : whole_types;
  return info.is(opcodes::no_bool) ? domain - ElementType::boolean : domain;
}

/// The one type that all operands, but the condition of `where`, are converted to.
ElementType common_type(Opcode opcode, std::span<const ElementType> types) {
  using enum ElementType;
  const opcodes::Info& info = opcodes::info(opcode);
  if (info.is(opcodes::logical)) return boolean;
  ElementType common = boolean;
  for (const ElementType type : types.subspan(opcode == Opcode::where ? 1 : 0)) {
    common = promote(common, info.fallback == opcodes::to_float ? promote(f16, type) : type);
  }
  if (info.fallback == opcodes::to_f64 && whole_types.has(common)) return f64;
  return info.is(opcodes::bool_as_i8) && common == boolean ? i8 : common;
}

/// Finds the types of the arguments. A literal takes the type of the arrays beside it.
void resolve_types(Opcode opcode, std::span<const Program::Argument> arguments,
                   ElementType* types) {
  const bool compares = opcodes::info(opcode).is(opcodes::comparison);
  std::optional<ElementType> arrays;
  for (const auto& argument : arguments.subspan(opcode == Opcode::where ? 1 : 0)) {
    if (const auto* term = std::get_if<Term>(&argument)) {
      arrays = promote(arrays.value_or(term->type), term->type);
    }
  }
  for (const auto& argument : arguments) {
    if (const auto* literal = std::get_if<Literal>(&argument)) {
      *types = arrays ? literal->type_beside(*arrays) : literal->type();
      // A comparison also takes a number that is out of the range of the array's type.
      if (compares && !literal->fits(*types)) *types = literal->type();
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

/// The same bits as another type.
Term retyped(Term term, ElementType type) { return {term.place, type}; }

}  // namespace

Literal detail::identity_for(Reduction reduction, ElementType type) {
  if (reduction == Reduction::sum || reduction == Reduction::mean) return 0;
  return visit(type, [&]<class T>(std::type_identity<T>) -> Literal {
    using Number = std::conditional_t<std::integral<T>, typename StoredAs<T>::type, double>;
    const Number end = reduction == Reduction::min ? identity<Opcode::minimum, Number>()
                                                   : identity<Opcode::maximum, Number>();
    return is_complex<T> ? Literal(Kokkos::complex<double>(static_cast<double>(end),
                                                           static_cast<double>(end)))
                         : Literal(end);
  });
}

bool accepts(Opcode opcode, std::span<const ElementType> types) {
  return std::ssize(types) == arity(opcode) && domain_of(opcode).has(common_type(opcode, types));
}

Term Program::make_term(OperandKind kind, int index, ElementType type) {
  width_ = std::max(width_, bytes_of(type));
  return {{kind, static_cast<std::uint8_t>(index)}, type};
}

void Program::check(const Term& term) const {
  const int count = term.place.kind == OperandKind::input      ? inputs_.size
                    : term.place.kind == OperandKind::constant ? constants_.size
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
  return make_term(OperandKind::input, append(inputs_, type, "inputs"), type);
}

Term Program::constant(const Literal& value, ElementType type) {
  const detail::Bits128 bits = value.impl_bits(type);
  const auto is_same = [&](const auto& known) { return known.bits == bits && known.type == type; };
  const auto all = constants_.span();
  const auto index = static_cast<int>(std::ranges::find_if(all, is_same) - all.begin());
  if (index == constants_.size) append(constants_, {bits, type}, "constants");
  return make_term(OperandKind::constant, index, type);
}

Term Program::emit(int routine, ElementType result, std::span<const Term> operands) {
  detail::Instruction instruction{
      static_cast<std::uint16_t>(routine), static_cast<std::uint8_t>(operands.size()), {}};
  for (std::size_t i = 0; i < operands.size(); ++i) instruction.operands[i] = operands[i].place;
  return make_term(OperandKind::step, append(steps_, instruction, "instructions"), result);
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
  if (type == boolean) return compute(Opcode::not_equal, std::array{term, constant(0, from)});
  if (from == boolean) return cast(retyped(term, u8), type);
  if (types::complex.has(from)) return cast(compute(Opcode::real, {&term, 1}), type);
  if (types::complex.has(type)) return cast(cast(term, detail::component_type(type)), type);
  // An integer that f32 would round is infinite in f16 either way.
  if (type == f16) return cast(cast(term, f32), type);
  if (bytes_of(from) >= bytes_of(type)) term = retyped(term, detail::unsigned_of(bytes_of(from)));
  return retyped(cast(term, detail::unsigned_of(bytes_of(type))), type);
}

/// Emits one routine. Arithmetic on f16 is done in f32, and its result is rounded back.
Term Program::compute(Opcode opcode, std::span<const Term> operands) {
  using enum ElementType;
  const ElementType type = operands.back().type;
  const ElementType result = detail::result_of(opcode, type);
  if (type != f16 || opcode == Opcode::where)
    return emit(routines.find(opcode, type), result, operands);
  Term wide[2]{};
  std::ranges::transform(operands, wide, [&](Term term) { return cast(term, f32); });
  return cast(compute(opcode, {wide, operands.size()}), result);
}

/// Compares a signed integer with a u64 exactly, although no type holds both.
Term Program::compare_mixed_signs(Opcode opcode, Term left, Term right) {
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

/// Emits the routines for an operation whose operands have been converted to their common type.
Term Program::lower(Opcode opcode, std::span<const Term> operands) {
  using enum Opcode;
  const ElementType type = operands.back().type;
  if (opcode == positive) return operands[0];
  if (type == ElementType::boolean) {  // NumPy's arithmetic on bools is logic.
    opcode = opcode == add        ? logical_or
             : opcode == multiply ? logical_and
             : opcode == invert   ? logical_not
                                  : opcode;
  }
  const opcodes::Info& info = opcodes::info(opcode);
  if (const auto& rewrite = info.rewrite) {
    const auto term = [&](opcodes::Argument argument) {
      if (argument == opcodes::Argument::zero) return constant(false, type);
      return argument == opcodes::Argument::a ? operands.front() : operands.back();
    };
    return compute(rewrite->opcode, std::array{term(rewrite->first), term(rewrite->second)});
  }
  if (info.fallback == opcodes::same_bits ||
      info.compiled.has(type == ElementType::f16 ? ElementType::f32 : type)) {
    return compute(opcode, operands);
  }
  if (info.fallback == opcodes::unchanged) return operands[0];
  return constant(info.fallback == opcodes::gives_1, detail::result_of(opcode, type));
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
  if (opcodes::info(opcode).is(opcodes::comparison) && !whole_types.has(common) &&
      whole_types.has(types[0]) && whole_types.has(types[1])) {
    return compare_mixed_signs(opcode, converted(arguments[0], types[0]),
                               converted(arguments[1], types[1]));
  }
  Term terms[3]{};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const bool is_condition = opcode == Opcode::where && i == 0;
    terms[i] = converted(arguments[i], is_condition ? ElementType::boolean : common);
  }
  return lower(opcode, {terms, arguments.size()});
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

Program Program::impl_without_outputs() const {
  Program copy = *this;
  copy.outputs_.size = copy.results_.size = 0;
  copy.condition_.reset();
  copy.reduction_.reset();
  return copy;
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
  const ElementType reduced = result == f64 ? f64 : term.type == f16 ? f32 : term.type;
  term = cast(term, reduced == boolean ? u8 : reduced);
  if (condition_) {
    const Term identity = constant(detail::identity_for(reduction, term.type), term.type);
    term = compute(Opcode::where, std::array{*condition_, term, identity});
  }
  add_result(term, result);
  reduction_ = reduction;
}

}  // namespace facet
