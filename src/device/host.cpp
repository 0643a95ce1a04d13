#include "host.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "core/text.hpp"

namespace facet::detail {
namespace {

using Path = std::filesystem::path;

/// The value of the first line "key: value" in a file of /proc; empty if there is none.
std::string field(const Path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string text; std::getline(stream, text);) {
    const std::string_view line = text;
    const auto colon = line.find(':');
    if (colon != std::string_view::npos && trimmed(line.substr(0, colon)) == key) {
      return std::string(trimmed(line.substr(colon + 1)));
    }
  }
  return {};
}

/// The bytes of a field given in kB.
std::uint64_t size_field(const Path& file, std::string_view key) {
  return std::strtoull(field(file, key).c_str(), nullptr, 10) * 1024;
}

/// The least of `bytes` and the limits of a control group and of all above it.
std::uint64_t within_limits(std::uint64_t bytes, Path folder, const Path& group, const char* file) {
  for (const Path& step : "." / group.relative_path()) {
    folder /= step;
    std::ifstream stream(folder / file);
    if (std::uint64_t limit = 0; stream >> limit) bytes = std::min(bytes, limit);  // Or "max".
  }
  return bytes;
}

std::uint64_t usable_memory(const Path& root) {
  std::uint64_t bytes = size_field(root / "proc/meminfo", "MemTotal");
  std::ifstream groups(root / "proc/self/cgroup");
  // Lines are "id:controllers:group". Version 2 names no controllers.
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    if (controllers.empty()) {
      bytes = within_limits(bytes, root / "sys/fs/cgroup", group, "memory.max");
    } else if (controllers == "memory") {
      bytes = within_limits(bytes, root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
    }
  }
  return bytes;
}

}  // namespace

Host read_host(const Path& root) {
  const std::string model = field(root / "proc/cpuinfo", "model name");
  return {model.empty() ? "CPU" : model, usable_memory(root)};
}

const Host& host() {
  static const Host facts = read_host("/");
  return facts;
}

std::uint64_t free_host_memory(const Path& root) {
  const std::uint64_t limit = usable_memory(root);
  const std::uint64_t held = std::min(limit, size_field(root / "proc/self/status", "RssAnon"));
  return std::min(limit - held, size_field(root / "proc/meminfo", "MemAvailable"));
}

}  // namespace facet::detail
