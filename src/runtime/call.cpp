#include <facet/core/message.hpp>
#include <facet/ops/call.hpp>
#include <facet/ops/program.hpp>

#include <array>
#include <optional>
#include <utility>

#include "frame.hpp"
#include "runtime/operations/builtin.hpp"

namespace facet {

using detail::message;

Value::Value(Composite composite) : content_(std::make_shared<Composite>(std::move(composite))) {
  if (parts().empty()) throw ValueError("a composite value needs at least one Array");
}

const Array& Value::array() const {
  if (const Array* one = if_array()) return *one;
  throw TypeError(message("an array is needed here, and not the ", to_string(*this)));
}

std::string to_string(const Value& value) {
  if (const Array* array = value.if_array()) return to_string(*array);
  if (const Literal* literal = value.if_literal())
    return message(name(literal->type()), " literal");
  return message(name(value.parts()[0].type()), " composite of ", value.parts().size(), " arrays");
}

const Array& Result::array(std::size_t index) const& {
  if (index < outputs.size()) return outputs[index].array();
  throw ValueError(message("the call has ", outputs.size(), " outputs, so no output ", index));
}

ElementType detail::type_among(const Value& input, std::span<const Value> inputs) {
  const Literal* literal = input.if_literal();
  if (literal == nullptr) return input.parts()[0].type();
  std::optional<ElementType> others;
  for (const Value& other : inputs) {
    if (other.parts().empty()) continue;
    const ElementType type = other.parts()[0].type();
    others = promote(others.value_or(type), type);
  }
  return others ? literal->type_beside(*others) : literal->type();
}

std::string_view Call::operation() const { return frame_.operation; }

const Device& Call::device() const { return frame_.resources.device(); }

const Instance& Call::instance() const { return frame_.instance; }

std::span<const Value> Call::inputs() const { return frame_.inputs; }

const std::any& Call::any_attribute() const { return frame_.options.attribute; }

std::span<const Value> Call::given_outputs() const { return frame_.options.outputs; }

Array Call::input(std::size_t index) {
  if (index >= inputs().size()) {
    throw ValueError(
        message(operation(), " has ", inputs().size(), " inputs, so no input ", index));
  }
  const Value& value = inputs()[index];
  const Literal* literal = value.if_literal();
  if (literal == nullptr) return value.array();
  Program program;
  program.output(program.constant(*literal, detail::type_among(value, inputs())));
  Array scalar = scratch(program.output_types()[0], {});
  detail::run_program(*this, program, {}, std::array{&scalar});
  return scalar;
}

Array Call::output(ElementType type, const Shape& shape, const OutputOptions& options) {
  const std::size_t index = frame_.outputs.size();
  if (index >= given_outputs().size()) {
    return frame_.outputs.emplace_back(scratch(type, shape, options.order)).array();
  }
  const Array& given = given_outputs()[index].array();
  const auto problem = [&](const auto&... what) {
    return message("output ", index, " of ", operation(), ", the ", to_string(given), ", ",
                   what...);
  };
  if (given.type() != type) throw TypeError(problem("must be of type ", name(type)));
  if (given.shape() != shape) throw ShapeError(problem("must have the shape ", to_string(shape)));
  const auto check_apart = [&](std::span<const Value> values, const char* what) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (const Array& part : values[i].parts()) {
        if (!may_overlap(given, part)) continue;
        throw OverlapError(problem("shares memory with ", what, i, "; give it its own"));
      }
    }
  };
  check_apart(frame_.outputs, "output ");
  if (!options.may_overlap) check_apart(inputs(), "input ");
  frame_.outputs.emplace_back(given);
  return given;
}

void Call::add_output(Value value) { frame_.outputs.push_back(std::move(value)); }

Array Call::scratch(ElementType type, const Shape& shape, Order order) {
  Array array = frame_.resources.take(instance(), type, shape, order);
  frame_.work.adopt(array);
  return array;
}

void Call::keep(const Array& array) { frame_.work.keep(array.impl_storage()); }

void Call::keep(const std::shared_ptr<const void>& owner) {
  // A Buffer with null data would drop its owner, so this one has a dummy address and no bytes.
  const Buffer holder(instance(), static_cast<const void*>(&frame_), 0, owner);
  frame_.work.keep(std::make_shared<detail::ArrayStorage>(instance(), holder));
}

}  // namespace facet
