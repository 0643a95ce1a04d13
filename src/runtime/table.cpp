#include <facet/core/message.hpp>
#include <facet/ops/error.hpp>
#include <facet/ops/table.hpp>

#include <algorithm>
#include <utility>

namespace facet {
namespace {

using detail::message;

TypeSet types_of_input(const Kernel& kernel, std::size_t input) {
  if (input < kernel.inputs.size()) return kernel.inputs[input];
  return kernel.variadic && !kernel.inputs.empty() ? kernel.inputs.back() : TypeSet();
}

}  // namespace

bool Kernel::takes(std::span<const ElementType> types) const {
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!types_of_input(*this, i).has(types[i])) return false;
  }
  return types.size() + (variadic ? 1 : 0) >= inputs.size();
}

std::string to_string(const Kernel& kernel) {
  const std::string inputs =
      detail::join_text(kernel.inputs, ", ", [](TypeSet types) { return to_string(types); });
  return message(name(kernel.kind), " (", inputs, kernel.variadic ? "..." : "", "), priority ",
                 kernel.priority);
}

void Table::add(std::string_view operation, Kernel kernel) {
  if (!kernel.run || (kernel.variadic && kernel.inputs.empty())) {
    throw ValueError(message("a kernel of ", operation, " needs a function to run, and if it is ",
                             "variadic, the types of at least one input"));
  }
  kernels_[std::string(operation)].push_back(std::move(kernel));
}

std::vector<std::string> Table::operations() const {
  std::vector<std::string> names;
  names.reserve(kernels_.size());
  for (const auto& entry : kernels_) names.push_back(entry.first);
  return names;
}

std::span<const Kernel> Table::kernels(std::string_view operation) const {
  if (const auto found = kernels_.find(operation); found != kernels_.end()) return found->second;
  const std::string names = detail::join_text(operations(), ", ");
  throw UnknownOperationError(message("there is no operation '", operation, "'; there are ",
                                      names.empty() ? "none" : names));
}

bool Table::supports(std::string_view operation, const std::vector<ElementType>& types) const {
  return std::ranges::any_of(kernels(operation),
                             [&](const Kernel& kernel) { return kernel.takes(types); });
}

TypeSet Table::types(std::string_view operation, std::size_t input) const {
  TypeSet all;
  for (const Kernel& kernel : kernels(operation)) all = all | types_of_input(kernel, input);
  return all;
}

}  // namespace facet
