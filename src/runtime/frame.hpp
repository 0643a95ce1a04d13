#pragma once

#include <facet/ops/call.hpp>
#include <facet/ops/context.hpp>

#include <span>
#include <string_view>
#include <vector>

#include "array/storage.hpp"
#include "site.hpp"

namespace facet::detail {

/// What lies behind a `Call`.
struct CallFrame {
  std::string_view operation;
  Site& site;
  const Instance& instance;
  Work& work;
  std::span<const Value> inputs;
  const CallOptions& options;
  std::vector<Value>& outputs;
};

/// The type by which an input is placed. A literal takes that of the other inputs.
ElementType type_among(const Value& input, std::span<const Value> inputs);

}  // namespace facet::detail
