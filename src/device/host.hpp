#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// What Linux tells of the host. `root` stands for "/", so that tests can describe a machine.
namespace facet::detail {

struct Host {
  std::string model;

  /// The installed bytes, or the limit of the process's control group if that is less, as it is in
  /// a batch job or a container. 0 if unknown.
  std::uint64_t memory = 0;
};

Host read_host(const std::filesystem::path& root);

/// This machine, read once.
const Host& host();

/// What the system has available, but no more than the process has left of its limit.
std::uint64_t free_host_memory(const std::filesystem::path& root = "/");

}  // namespace facet::detail
