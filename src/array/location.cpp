#include <facet/array/location.hpp>
#include <facet/core/message.hpp>

#include <variant>

#include "device/backend/probe.hpp"

namespace facet {

bool reaches(const Instance& instance, const Location& location) {
  return location.memory != MemoryKind::device ||
         (detail::is_host(instance) == detail::is_host(location.instance) &&
          detail::ordinal_of(instance) == detail::ordinal_of(location.instance));
}

std::string to_string(const Location& location) {
  const char* kind = location.memory == MemoryKind::shared   ? "shared "
                     : location.memory == MemoryKind::pinned ? "pinned "
                                                             : "";
  const char* space = std::visit([](const auto& exec) { return exec.name(); }, location.instance);
  const auto ordinal = detail::ordinal_of(location.instance);
  return detail::message("the ", kind, "memory of ", space,
                         ordinal ? detail::message(" device ", *ordinal) : "");
}

}  // namespace facet
