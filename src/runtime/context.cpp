#include <facet/core/message.hpp>
#include <facet/device/discover.hpp>
#include <facet/device/select.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/ops/context.hpp>

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "device_resources.hpp"
#include "frame.hpp"
#include "instance_lock.hpp"

namespace facet {
namespace {

using detail::DeviceResources;
using detail::message;

std::string readable_name(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

void check_options(std::string_view operation, const Kernel& kernel, const CallOptions& options,
                   const Instance& instance) {
  const std::type_info* wanted = kernel.attribute;
  if (options.attribute.has_value() && (wanted == nullptr || *wanted != options.attribute.type())) {
    throw TypeError(message(operation, " takes ", wanted != nullptr ? "a " : "no attribute",
                            wanted != nullptr ? readable_name(*wanted) : "", ", but was given a ",
                            readable_name(options.attribute.type())));
  }
  if (std::ssize(options.outputs) > kernel.outputs) {
    throw ValueError(message(operation, " takes at most ", kernel.outputs,
                             " outputs from its caller, not ", options.outputs.size()));
  }
  for (const Value& output : options.outputs) {
    if (output.parts().empty()) throw TypeError("a literal cannot be an output; give an array");
    for (const Array& part : output.parts()) {
      detail::check_reaches(instance, part);
      detail::check_writable(part);
    }
  }
}

}  // namespace

struct Context::State {
  /// A placement, with the table that its kernel is in.
  struct Decision {
    std::shared_ptr<const Table> table;
    const Kernel* kernel;
    DeviceResources* resources;
    std::string log;
  };

  /// The position of the device that an instance runs on, or the end if its GPU is not visible.
  [[nodiscard]] std::size_t position_of(const Instance& instance) const {
    std::size_t position = 0;
    while (position < per_device.size() && !per_device[position].runs(instance)) ++position;
    return position;
  }

  /// Calls `body(position)` with the device of each input; if none has one, with those of the
  /// outputs.
  template <class Body>
  void for_each_holder(std::span<const Value> inputs, const CallOptions& call,
                       const Body& body) const {
    const auto has_parts = [](const Value& value) { return !value.parts().empty(); };
    for (const Value& value : std::ranges::any_of(inputs, has_parts) ? inputs : call.outputs) {
      if (has_parts(value)) body(position_of(value.parts()[0].location().instance));
    }
  }

  [[nodiscard]] std::string_view request_of(const CallOptions& call) const {
    if (!call.instance) return call.device;
    if (!call.device.empty()) {
      throw ValueError(
          message("give a call an instance or the device '", call.device, "', not both"));
    }
    const std::size_t position = position_of(*call.instance);
    if (position == devices.size()) throw NoDeviceError("the instance's GPU is not a visible one");
    return devices[position].name;
  }

  std::shared_ptr<const Decision> decide(std::string_view operation, std::span<const Value> inputs,
                                         const CallOptions& call);
  Value fetch_parts(const Value& input, std::size_t index, std::string_view operation,
                    DeviceResources& resources, const Instance& instance, const CallOptions& call);

  void write_log(std::string_view line) {
    const std::lock_guard lock(log_mutex);
    options.log(line);
  }

  ContextOptions options;
  std::vector<Device> devices;
  std::shared_ptr<detail::DeferredFrees> frees = std::make_shared<detail::DeferredFrees>();
  std::deque<DeviceResources> per_device;
  std::mutex log_mutex;

  std::mutex mutex;  ///< guards the members below
  std::shared_ptr<const Table> table;
  std::unordered_map<std::string, std::shared_ptr<const Decision>> decisions;
  std::uint64_t placements = 0;
};

auto Context::State::decide(std::string_view operation, std::span<const Value> inputs,
                            const CallOptions& call) -> std::shared_ptr<const Decision> {
  // The cache's key encodes the inputs' types and devices, the operation and the request.
  constexpr char end_of_list = '\xff';
  const std::string_view request = request_of(call);
  std::string key;
  for (const Value& input : inputs) key += static_cast<char>(detail::type_among(input, inputs));
  key += end_of_list;
  for_each_holder(inputs, call, [&](std::size_t position) { key += static_cast<char>(position); });
  key += end_of_list;
  // A letter tells whether the call has an instance, a request or neither.
  key += call.instance ? 'i' : request.empty() ? 'n' : 'r';
  if (call.instance) key += static_cast<char>(position_of(*call.instance));
  key += operation;
  if (!call.instance && !request.empty()) key += message(request, " ", request.size());

  const std::lock_guard lock(mutex);
  if (const auto found = decisions.find(key); found != decisions.end()) return found->second;

  PlacementQuery query{.operation = std::string(operation),
                       .request = std::string(request),
                       .soft = options.soft_placement && !call.instance};
  for (const Value& input : inputs) query.types.push_back(detail::type_among(input, inputs));
  for_each_holder(inputs, call, [&](std::size_t position) { query.holders.push_back(position); });
  const std::span<const Kernel> kernels = table->kernels(operation);
  Placement placement = place(devices, kernels, query);

  constexpr std::size_t most_decisions = 4096;
  if (decisions.size() == most_decisions) decisions.clear();
  auto decision = std::make_shared<const Decision>(Decision{
      table, &kernels[placement.kernel], &per_device[placement.device], std::move(placement.log)});
  decisions.emplace(std::move(key), decision);
  ++placements;
  return decision;
}

/// The input, with a copy of each part that is out of the instance's reach.
Value Context::State::fetch_parts(const Value& input, std::size_t index, std::string_view operation,
                                  DeviceResources& resources, const Instance& instance,
                                  const CallOptions& call) {
  std::vector<Array> parts(input.parts().begin(), input.parts().end());
  for (Array& part : parts) {
    if (reaches(instance, part.location())) continue;
    const Instance& source = part.location().instance;
    if (options.log) {
      const std::size_t from = position_of(source);
      write_log(message("copy of the ", to_string(part), " from ",
                        from < devices.size() ? devices[from].name : to_string(part.location()),
                        " to ", resources.device().name, ": it is input ", index, " of ",
                        operation));
    }
    if (!detail::is_host(source)) {
      for (const Event& event : call.after) event.precede(source);
    }
    part = resources.fetch(instance, part);
  }
  if (const Composite* composite = input.if_composite()) {
    return Value(Composite{composite->description, std::move(parts)});
  }
  return parts.empty() ? input : parts[0];
}

Context::Context(ContextOptions options, Table table) : state_(std::make_unique<State>()) {
  if (!Kokkos::is_initialized()) {
    throw InitializationError("a Context lives between Kokkos::initialize and Kokkos::finalize");
  }
  state_->devices = facet::devices(options.process);
  for (const Device& device : state_->devices) {
    state_->per_device.emplace_back(device, state_->frees);
  }
  state_->options = std::move(options);
  state_->table = std::make_shared<const Table>(std::move(table));
}

Context::~Context() = default;

std::span<const Device> Context::devices() const { return state_->devices; }

Instance Context::instance(std::string_view request) const {
  const std::vector<Device>& all = state_->devices;
  const Device device = select_device({}, {}, {.request = std::string(request), .among = all});
  return state_->per_device[static_cast<std::size_t>(std::ranges::find(all, device) - all.begin())]
      .instance();
}

Instance Context::new_instance(std::string_view request) const {
  return std::visit(
      [](const auto& exec) -> Instance {
        return Kokkos::Experimental::partition_space(exec, std::vector<int>{1}).front();
      },
      instance(request));
}

std::shared_ptr<const Table> Context::table() const {
  const std::lock_guard lock(state_->mutex);
  return state_->table;
}

void Context::add(std::string_view operation, Kernel kernel) {
  const std::lock_guard lock(state_->mutex);
  auto table = std::make_shared<Table>(*state_->table);
  table->add(operation, std::move(kernel));
  state_->table = std::move(table);
  state_->decisions.clear();
}

Result Context::call(std::string_view operation, std::span<const Value> inputs,
                     const CallOptions& options) {
  State& state = *state_;
  const auto decision = state.decide(operation, inputs, options);
  DeviceResources& resources = *decision->resources;
  const Instance& instance = options.instance ? *options.instance : resources.instance();
  check_options(operation, *decision->kernel, options, instance);
  if (state.options.log) state.write_log(decision->log);

  state.frees->sweep();

  for (const Event& event : options.after) event.precede(instance);
  const auto is_reachable = [&](const Value& input) {
    return std::ranges::all_of(
        input.parts(), [&](const Array& part) { return reaches(instance, part.location()); });
  };
  std::vector<Value> copies;
  if (!std::ranges::all_of(inputs, is_reachable)) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      copies.push_back(state.fetch_parts(inputs[i], i, operation, resources, instance, options));
    }
    inputs = copies;
  }

  Result result{{}, {}, &resources.device()};
  detail::Work work(instance, state.frees);
  for (const Value& input : inputs) {
    for (const Array& part : input.parts()) work.use(part, false);
  }
  for (const Value& output : options.outputs) {
    for (const Array& part : output.parts()) work.use(part, true);
  }
  work.start();
  detail::CallFrame frame{operation, resources, instance, work, inputs, options, result.outputs};
  Call call(frame);
  // A caller's kernel takes no lock, because it might wait for an Array of a thread that waits for
  // that lock. It also keeps the caller's traps and rounding.
  std::optional<detail::InstanceLock> lock;
  std::optional<detail::DefaultFloatMode> mode;
  if (decision->kernel->builtin) {
    lock.emplace(instance);
    mode.emplace();
  }
  decision->kernel->run(call);
  result.event = work.finish();
  return result;
}

void Context::release_memory() {
  for (DeviceResources& resources : state_->per_device) resources.release_memory();
}

ContextStatistics Context::statistics() const {
  ContextStatistics statistics;
  for (const DeviceResources& resources : state_->per_device) {
    statistics.pool_bytes += resources.pool_bytes();
  }
  const std::lock_guard lock(state_->mutex);
  statistics.placements = state_->placements;
  return statistics;
}

}  // namespace facet
