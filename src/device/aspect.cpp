#include <facet/core/message.hpp>
#include <facet/device/aspect.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <utility>

#include "core/text.hpp"

namespace facet {
namespace {

constexpr std::array<std::string_view, aspect_count> names{"cpu",
                                                           "gpu",
                                                           "accelerator",
                                                           "custom",
                                                           "fp16",
                                                           "fp64",
                                                           "atomic64",
                                                           "usm_device_allocations",
                                                           "usm_host_allocations",
                                                           "usm_shared_allocations",
                                                           "usm_system_allocations",
                                                           "usm_atomic_host_allocations",
                                                           "usm_atomic_shared_allocations",
                                                           "queue_profiling",
                                                           "image",
                                                           "online_compiler",
                                                           "online_linker",
                                                           "emulated",
                                                           "host_debuggable"};

/// Levenshtein's distance, one row of the table at a time.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// A name that holds the word is nearer than any that does not: "shared" is not a misspelt "image".
std::string_view nearest_name(std::string_view word) {
  return std::ranges::min(names, {}, [word](std::string_view name) {
    return std::pair(name.find(word) == std::string_view::npos, edit_distance(word, name));
  });
}

}  // namespace

std::string_view name(Aspect aspect) { return names.at(static_cast<std::size_t>(aspect)); }

Aspect parse_aspect(std::string_view text) {
  const std::string word = detail::lower_case(detail::trimmed(text));
  if (word == "usm_system_allocator") return Aspect::usm_system_allocator;
  if (const auto* found = std::ranges::find(names, word); found != names.end()) {
    return static_cast<Aspect>(found - names.begin());
  }
  constexpr Aspects all((1U << aspect_count) - 1);
  const bool names_a_device = word.find_first_of(":/") != std::string::npos;
  throw UnknownAspectError(detail::message(
      "unknown aspect '", text, "'; did you mean '", nearest_name(word), "'? The aspects are ",
      to_string(all), names_a_device ? ". A device name or filter goes in the request." : "."));
}

std::vector<Aspect> Aspects::list() const {
  std::vector<Aspect> members;
  for (int i = 0; i < aspect_count; ++i) {
    if (const auto aspect = static_cast<Aspect>(i); has(aspect)) members.push_back(aspect);
  }
  return members;
}

std::string to_string(Aspects aspects) {
  return detail::join_text(aspects.list(), ", ", [](Aspect aspect) { return name(aspect); });
}

}  // namespace facet
