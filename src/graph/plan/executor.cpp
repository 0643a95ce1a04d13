#include <facet/core/message.hpp>
#include <facet/graph/executor.hpp>

#include <algorithm>
#include <exception>
#include <list>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "device/backend/probe.hpp"
#include "plan.hpp"
#include "writes.hpp"

namespace facet {
namespace {

using detail::Declaration;
using detail::message;

void check_input(const Declaration& input, const Value& value) {
  const auto problem = [&](const auto&... wanted) {
    return message("the input '", input.name, "' must be ", wanted..., ", and not the ",
                   to_string(value));
  };
  if (value.parts().empty()) {
    throw TypeError(problem("an array, of rank 0 for one number"));
  }
  if (input.type && *input.type != value.parts()[0].type()) {
    throw TypeError(problem("of type ", name(*input.type)));
  }
  const auto fits = [](std::int64_t wanted, std::int64_t extent) {
    return wanted == any_extent || wanted == extent;
  };
  const Array* array = value.if_array();
  if (input.shape &&
      (array == nullptr || !std::ranges::equal(*input.shape, array->shape(), fits))) {
    throw ShapeError(problem("of shape ", to_string(*input.shape)));
  }
}

/// The key of a plan in the cache. Each input takes four bytes, for its type, rank and device, and
/// for whether the graph writes to it.
std::string plan_key(std::span<const Value> inputs, const detail::WrittenMemory& written) {
  std::string key;
  for (const Value& input : inputs) {
    const Array& first = input.parts()[0];
    const Location& location = first.location();
    key +=
        static_cast<char>(static_cast<int>(first.type()) * 2 + (written.overlaps(input) ? 1 : 0));
    key += static_cast<char>(input.if_array() != nullptr ? first.rank() : -1);
    key += static_cast<char>(location.instance.index() * 4 + static_cast<int>(location.memory));
    key += static_cast<char>(detail::ordinal_of(location.instance).value_or(0));
  }
  return key;
}

}  // namespace

struct Executor::State {
  struct CachedPlan {
    std::string key;
    std::string inputs;  ///< for the report
    std::shared_ptr<detail::Plan> plan;
    std::uint64_t hits = 0;
  };

  struct WaitingRun {
    explicit WaitingRun(std::size_t count) : inputs(count) {}

    void cancel(std::int64_t number) {
      inputs.clear();
      try {
        throw CancelledError(
            message("run ", number, " was cancelled with ", held, " inputs given"));
      } catch (...) {  // or std::bad_alloc, which must not leave the executor's destructor
        promise.set_exception(std::current_exception());
      }
    }

    std::vector<std::optional<Value>> inputs;
    std::size_t held = 0;
    std::promise<RunResult> promise;
    std::shared_future<RunResult> future = promise.get_future().share();
  };

  State(Context& owner, const Graph& source, ExecutorOptions chosen)
      : context(owner), graph(source.impl_data()), options(std::move(chosen)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    for (auto& [number, run] : waiting) run.cancel(number);
  }

  std::shared_ptr<detail::Plan> plan_for(std::span<const Value> inputs);

  Context& context;
  const detail::GraphData graph;
  const ExecutorOptions options;
  const detail::WrittenMemory written{graph};

  std::mutex plans_mutex;
  std::list<CachedPlan> plans;  ///< the most recently used first
  std::unordered_map<std::string, std::list<CachedPlan>::iterator> plan_of_key;
  ExecutorStatistics statistics;

  std::mutex waiting_mutex;
  std::unordered_map<std::int64_t, WaitingRun> waiting;
};

std::shared_ptr<detail::Plan> Executor::State::plan_for(std::span<const Value> inputs) {
  std::string key = plan_key(inputs, written);
  const std::lock_guard lock(plans_mutex);
  std::shared_ptr<const Table> table = context.table();
  // If the table has changed, a plan may have fused an operation that now has a user's kernel.
  if (!plans.empty() && plans.front().plan->table() != table.get()) {
    plan_of_key.clear();
    plans.clear();
  }
  if (const auto found = plan_of_key.find(key); found != plan_of_key.end()) {
    plans.splice(plans.begin(), plans, found->second);
    ++statistics.hits;
    ++plans.front().hits;
    return plans.front().plan;
  }
  std::string text;
  std::vector<bool> written_inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    written_inputs.push_back(written.overlaps(inputs[i]));
    const Array& first = inputs[i].parts()[0];
    text += message("input ", graph.inputs[i].name, ": ", name(first.type()),
                    inputs[i].if_array() != nullptr ? message(" of rank ", first.rank()) : "",
                    " in ", to_string(first.location()),
                    written_inputs[i] ? ", which the graph writes to\n" : "\n");
  }
  const std::vector<bool> epoch_bound = detail::epoch_bound_nodes(graph, *table, written_inputs);
  auto plan = std::make_shared<detail::Plan>(graph, options, std::move(table), epoch_bound);
  std::list<CachedPlan> fresh{{key, std::move(text), plan}};
  plan_of_key.emplace(std::move(key), fresh.begin());
  plans.splice(plans.begin(), fresh);
  ++statistics.misses;
  if (plans.size() > options.plans) {
    plan_of_key.erase(plans.back().key);
    plans.pop_back();
  }
  return plan;
}

const Value& RunResult::operator[](std::string_view name) const {
  std::string known;
  if (positions_) {
    const auto found = positions_->find(name);
    if (found != positions_->end()) return values_.at(found->second);
    known = detail::join_text(*positions_, ", ", &Positions::value_type::first);
  }
  throw ValueError(
      message("the graph has no output '", name, "'; it has ", known.empty() ? "none" : known));
}

void RunResult::wait() const {
  for (const Event& event : events_) event.wait();
}

Executor::Executor(Context& context, const Graph& graph, ExecutorOptions options)
    : state_(std::make_unique<State>(context, graph, std::move(options))) {
  (void)detail::schedule(state_->graph, *context.table(), state_->options.fuse,
                         std::vector<bool>(state_->graph.nodes.size()));
}

Executor::Executor(Executor&& other) noexcept = default;
Executor& Executor::operator=(Executor&& other) noexcept = default;
Executor::~Executor() = default;

RunResult Executor::run(std::span<const Value> inputs) {
  const std::vector<Declaration>& declared = state_->graph.inputs;
  if (inputs.size() != declared.size()) {
    throw InputError(
        message("the graph has ", declared.size(), " inputs, but was given ", inputs.size()));
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) check_input(declared[i], inputs[i]);
  return state_->plan_for(inputs)->run(state_->context, inputs);
}

std::shared_future<RunResult> Executor::feed(std::int64_t run, std::string_view name, Value value) {
  const std::vector<Declaration>& declared = state_->graph.inputs;
  const auto named = state_->graph.names.find(name);
  const int input = named != state_->graph.names.end() ? state_->graph[named->second].input : -1;
  if (input < 0 || declared[input].name != name) {  // `define` may give an input a second name.
    const std::string known = detail::join_text(declared, ", ", &Declaration::name);
    throw InputError(
        message("the graph has no input '", name, "'; it has ", known.empty() ? "none" : known));
  }
  check_input(declared[input], value);

  std::unique_lock lock(state_->waiting_mutex);
  auto& waiting = state_->waiting;
  if (declared.size() > 1 && waiting.size() >= state_->options.waiting_runs &&
      !waiting.contains(run)) {
    throw LimitError(message(waiting.size(), " runs wait for inputs, which is the limit; complete ",
                             "or cancel some, or raise `waiting_runs`"));
  }
  const auto entry = waiting.try_emplace(run, declared.size()).first;
  std::optional<Value>& place = entry->second.inputs[input];
  if (place) throw InputError(message("run ", run, " has its input '", name, "' already"));
  place = std::move(value);
  if (++entry->second.held < declared.size()) return entry->second.future;
  State::WaitingRun complete = std::move(waiting.extract(entry).mapped());
  lock.unlock();

  try {
    // The run's inputs are freed before the future is ready.
    RunResult result = [&] {
      std::vector<Value> inputs;
      for (auto& one : std::exchange(complete.inputs, {})) inputs.push_back(std::move(*one));
      return state_->plan_for(inputs)->run(state_->context, inputs);
    }();
    complete.promise.set_value(std::move(result));
  } catch (...) {
    complete.promise.set_exception(std::current_exception());
  }
  return complete.future;
}

std::size_t Executor::held(std::int64_t run) const {
  const std::lock_guard lock(state_->waiting_mutex);
  const auto found = state_->waiting.find(run);
  return found != state_->waiting.end() ? found->second.held : 0;
}

std::size_t Executor::waiting() const {
  const std::lock_guard lock(state_->waiting_mutex);
  return state_->waiting.size();
}

bool Executor::cancel(std::int64_t run) {
  std::unique_lock lock(state_->waiting_mutex);
  auto entry = state_->waiting.extract(run);
  lock.unlock();
  if (entry) entry.mapped().cancel(run);
  return !entry.empty();
}

ExecutorStatistics Executor::statistics() const {
  const std::lock_guard lock(state_->plans_mutex);
  return {state_->statistics.hits, state_->statistics.misses, state_->plans.size()};
}

std::vector<PlanReport> Executor::plans() const {
  const std::lock_guard lock(state_->plans_mutex);
  std::vector<PlanReport> reports;
  for (const State::CachedPlan& cached : state_->plans) {
    reports.push_back({cached.hits, cached.inputs + cached.plan->describe()});
  }
  return reports;
}

}  // namespace facet
