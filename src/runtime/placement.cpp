#include <facet/core/message.hpp>
#include <facet/device/request.hpp>
#include <facet/ops/placement.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>

namespace facet {
namespace {

using detail::message;

struct Candidate {
  std::size_t position;
  const Device* device;
  const Kernel* kernel;
  std::ptrdiff_t inputs_held;
};

/// For each criterion of `merits_of`, the reason that the log gives when that criterion decides.
constexpr std::array<std::string_view, 6> reasons{
    "it holds the most inputs", "its kernel has the highest priority",
    "Kokkos started on it",     "it has the highest score",
    "it has the lowest index",  "it is listed first"};

std::array<std::ptrdiff_t, reasons.size()> merits_of(const Candidate& candidate) {
  const Device& device = *candidate.device;
  return {candidate.inputs_held, candidate.kernel->priority,
          device.started_on,     device.score,
          -device.index,         -static_cast<std::ptrdiff_t>(candidate.position)};
}

std::string describe_call(const PlacementQuery& query) {
  const auto name_of = [](ElementType type) { return name(type); };
  return message(query.operation, "(", detail::join_text(query.types, ", ", name_of), ")");
}

const Kernel* best_kernel(std::span<const Kernel> kernels, DeviceKind kind,
                          const PlacementQuery& query) {
  const Kernel* best = nullptr;
  for (const Kernel& kernel : kernels) {
    if (kernel.kind != kind || !kernel.takes(query.types)) continue;
    if (best == nullptr || kernel.priority >= best->priority) best = &kernel;
  }
  return best;
}

/// The kinds that have a kernel, such as "GPU or CPU". Throws `NoKernelError` if none has.
std::string kinds_with_kernels(std::span<const Kernel> kernels, const PlacementQuery& query) {
  using enum DeviceKind;
  std::string kinds;
  for (const DeviceKind kind : {gpu, cpu, accelerator, custom}) {
    if (best_kernel(kernels, kind, query) == nullptr) continue;
    kinds += message(kinds.empty() ? "" : " or ", name(kind));
  }
  if (!kinds.empty()) return kinds;
  std::string text = message("no kernel runs ", describe_call(query), ". The kernels are:");
  for (const Kernel& kernel : kernels) text += message("\n  ", to_string(kernel));
  throw NoKernelError(text);
}

std::string list_devices(std::span<const Device> machine) {
  std::string text = machine.empty() ? "There are no devices." : "The devices are:";
  for (const Device& device : machine) {
    text += message("\n  ", device.name, " (", device.backend, ")",
                    device.obstacle.empty() ? "" : " ", device.obstacle);
  }
  return text;
}

/// The devices that have a kernel and match a pattern. Only the first pattern with a match counts.
std::vector<Candidate> find_candidates(std::span<const Device> machine,
                                       std::span<const Kernel> kernels, const PlacementQuery& query,
                                       const std::vector<DevicePattern>& patterns) {
  std::vector<Candidate> found;
  for (auto pattern = patterns.begin(); pattern != patterns.end() && found.empty(); ++pattern) {
    for (std::size_t i = 0; i < machine.size(); ++i) {
      const Device& device = machine[i];
      const Kernel* kernel = best_kernel(kernels, device.kind, query);
      if (kernel != nullptr && device.obstacle.empty() && matches(*pattern, device, machine)) {
        found.push_back({i, &device, kernel, std::ranges::count(query.holders, i)});
      }
    }
  }
  return found;
}

/// The reason why the first candidate beats the second.
std::string_view reason_for(const std::vector<Candidate>& ranked) {
  if (ranked.size() == 1) return "it is the only candidate";
  const auto merits = merits_of(ranked[0]);
  const auto decisive = std::ranges::mismatch(merits, merits_of(ranked[1])).in1 - merits.begin();
  return reasons.at(static_cast<std::size_t>(decisive));
}

}  // namespace

Placement place(std::span<const Device> machine, std::span<const Kernel> kernels,
                const PlacementQuery& query) {
  std::vector<DevicePattern> patterns = parse_device_request(query.request);
  const bool is_request = patterns.size() > 1 || patterns[0] != DevicePattern{};
  const std::string kinds = kinds_with_kernels(kernels, query);

  std::vector<Candidate> candidates = find_candidates(machine, kernels, query, patterns);
  const bool softened = candidates.empty() && is_request && query.soft;
  if (softened) {
    for (DevicePattern& pattern : patterns) pattern = {pattern.job, pattern.replica, pattern.task};
    candidates = find_candidates(machine, kernels, query, patterns);
  }
  if (candidates.empty()) {
    const std::string needs = message(describe_call(query), " runs on a ", kinds);
    if (!is_request) {
      throw MissingDeviceKindError(message(needs, ", and there is none. ", list_devices(machine)));
    }
    throw UnmetRequestError(message(
        needs, ", and none matches the request '", query.request, "'",
        softened ? ", even with soft placement. " : ". Soft placement would try other devices. ",
        list_devices(machine)));
  }

  std::ranges::sort(candidates, std::greater(), merits_of);
  const Candidate& best = candidates.front();
  std::string log = message(describe_call(query), " runs on ", best.device->name, ": ");
  if (is_request) {
    log += softened ? message("soft placement, since '", query.request, "' cannot be met, and ")
                    : message("it matches '", query.request, "', and ");
  }
  return {best.position, static_cast<std::size_t>(best.kernel - kernels.data()),
          log.append(reason_for(candidates))};
}

}  // namespace facet
