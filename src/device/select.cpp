#include <facet/core/message.hpp>
#include <facet/device/request.hpp>
#include <facet/device/select.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>

namespace facet {
namespace {

using detail::message;

std::string describe(Aspects required, Aspects excluded, const SelectionOptions& options) {
  std::vector<std::string> clauses;
  const auto add = [&clauses](bool asked, const auto&... words) {
    if (asked) clauses.push_back(message(words...));
  };
  add(!options.request.empty(), "matching '", options.request, "'");
  add(!required.empty(), "with ", to_string(required));
  add(!excluded.empty(), "without ", to_string(excluded));
  add(options.min_scratch > 0, "with ", options.min_scratch, " bytes of scratch");
  add(options.min_free_memory > 0, "with ", options.min_free_memory, " bytes free");
  return clauses.empty() ? "to run on" : detail::join_text(clauses, "; ");
}

/// The reasons why a device cannot be chosen, or empty text if it can.
std::string shortcomings(const Device& device, Aspects required, Aspects excluded,
                         const SelectionOptions& options) {
  std::vector<std::string> reasons;
  if (!device.obstacle.empty()) reasons.push_back(device.obstacle);
  if (const Aspects missing = required - device.aspects; !missing.empty()) {
    reasons.push_back(message("lacks ", to_string(missing)));
  }
  if (const Aspects unwanted = excluded & device.aspects; !unwanted.empty()) {
    reasons.push_back(message("has the excluded ", to_string(unwanted)));
  }
  if (device.scratch < options.min_scratch) {
    reasons.push_back(message("has only ", device.scratch, " bytes of scratch"));
  }
  // Free memory is read last, because reading it creates a context on a GPU that is not in use.
  if (reasons.empty() && options.min_free_memory > 0) {
    const std::uint64_t free = options.read_free_memory(device);
    if (free < options.min_free_memory) return message("has only ", free, " bytes free");
  }
  return detail::join_text(reasons, "; ");
}

/// The best `count` devices that qualify, in the order of the request's fallbacks and then of
/// scores.
std::vector<Device> select(Aspects required, Aspects excluded, const SelectionOptions& options,
                           std::size_t count) {
  const std::vector<DevicePattern> patterns = parse_device_request(options.request);
  std::vector<Device> machine = options.among ? *options.among : devices();
  std::ranges::stable_sort(machine, is_better);

  std::vector<Device> chosen;
  std::vector<std::optional<std::string>> verdicts(machine.size());
  for (const DevicePattern& pattern : patterns) {
    for (std::size_t i = 0; i < machine.size() && chosen.size() < count; ++i) {
      if (verdicts[i] || !matches(pattern, machine[i], machine)) continue;
      verdicts[i] = shortcomings(machine[i], required, excluded, options);
      if (verdicts[i]->empty()) chosen.push_back(machine[i]);
    }
  }
  if (!chosen.empty()) return chosen;

  std::string text = message("no device ", describe(required, excluded, options), ":");
  if (machine.empty()) text += " there are no devices";
  for (std::size_t i = 0; i < machine.size(); ++i) {
    text += message("\n  ", machine[i].name, " (", machine[i].backend, ") ",
                    verdicts[i].value_or("does not match the request"));
  }
  throw NoDeviceError(text);
}

}  // namespace

Device select_device(Aspects required, Aspects excluded, const SelectionOptions& options) {
  return select(required, excluded, options, 1).front();
}

std::vector<Device> select_devices(Aspects required, Aspects excluded,
                                   const SelectionOptions& options) {
  return select(required, excluded, options, std::numeric_limits<std::size_t>::max());
}

Device find_device(std::string_view request) {
  return select_device({}, {}, {.request = std::string(request)});
}

}  // namespace facet
