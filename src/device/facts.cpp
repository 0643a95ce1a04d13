#include <facet/core/message.hpp>
#include <facet/device/facts.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <locale>
#include <numeric>
#include <sstream>
#include <utility>

#include "core/text.hpp"

namespace facet {
namespace {

struct Kind {
  std::string_view name;
  Aspect aspect;
  int base_score;
};

constexpr int score_step = 1'000'000;

constexpr std::array<Kind, 4> kinds{{{"GPU", Aspect::gpu, 3 * score_step},
                                     {"CPU", Aspect::cpu, 2 * score_step},
                                     {"ACCELERATOR", Aspect::accelerator, score_step},
                                     {"CUSTOM", Aspect::custom, 0}}};

const Kind& about(DeviceKind kind) { return kinds.at(static_cast<std::size_t>(kind)); }

/// A threaded space outranks Serial even on one thread, so `CPU:0` does not change with the count.
int score_of(const Device& device) {
  const int width = std::clamp(device.concurrency, 1, score_step - 1);
  return about(device.kind).base_score + (device.backend == "serial" ? 0 : width);
}

/// Reads numbers up to the first thing that is none, as Kokkos does.
std::vector<int> parse_ordinals(const std::string& list) {
  std::vector<int> ordinals;
  std::istringstream stream(list);
  stream.imbue(std::locale::classic());  // Another may take the commas for those of thousands.
  for (int ordinal = 0; stream >> ordinal;) {
    ordinals.push_back(ordinal);
    if (stream.peek() == ',') stream.ignore();
  }
  return ordinals;
}

}  // namespace

std::string_view name(DeviceKind kind) { return about(kind).name; }

Device described(Device facts) {
  const auto& [job, replica, task] = facts.process;
  facts.name = detail::message("/job:", job, "/replica:", replica, "/task:", task,
                               "/device:", name(facts.kind), ":", facts.index);
  if (!detail::is_job_name(job) || std::min({replica, task, facts.index}) < 0) {
    throw ValueError(detail::message("no device can be named '", facts.name, "': a job is ",
                                     detail::job_name_rule, ", and numbers start at 0"));
  }
  for (const Kind& kind : kinds) facts.aspects.set(kind.aspect, &kind == &about(facts.kind));
  facts.score = score_of(facts);
  return facts;
}

bool is_better(const Device& left, const Device& right) {
  return std::pair(left.started_on, left.score) > std::pair(right.started_on, right.score);
}

bool detail::is_job_name(std::string_view text) {
  const std::string lower = lower_case(text);
  return !lower.empty() && lower.front() >= 'a' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

std::vector<Device> detail::visible_gpus(const std::vector<Device>& gpus,
                                         const std::optional<std::string>& visible_list) {
  std::vector<int> ordinals(gpus.size());
  std::iota(ordinals.begin(), ordinals.end(), 0);
  if (visible_list) ordinals = parse_ordinals(*visible_list);

  std::vector<Device> visible;
  for (std::size_t index = 0; index < ordinals.size(); ++index) {
    // An entry that names no GPU still takes up a device id.
    if (ordinals[index] < 0 || std::cmp_greater_equal(ordinals[index], gpus.size())) continue;
    visible.push_back(gpus[static_cast<std::size_t>(ordinals[index])]);
    visible.back().index = static_cast<int>(index);
  }
  return visible;
}

}  // namespace facet
