#pragma once

#include <facet/ops/call.hpp>
#include <facet/ops/context.hpp>

#include <span>
#include <string_view>
#include <vector>

#include "array/storage.hpp"
#include "device_resources.hpp"

namespace facet::detail {

/// The state of one `Call`, which lives on the stack of `Context::call`.
struct CallFrame {
  std::string_view operation;
  DeviceResources& resources;
  const Instance& instance;
  Work& work;
  std::span<const Value> inputs;
  const CallOptions& options;
  std::vector<Value>& outputs;
};

/// The type by which an input is placed. A literal takes that of the other inputs.
ElementType type_among(const Value& input, std::span<const Value> inputs);

}  // namespace facet::detail
