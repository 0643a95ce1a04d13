#pragma once

#include <facet/device/aspect.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace facet {

/// In the order of their scores, highest first.
enum class DeviceKind : std::uint8_t { gpu, cpu, accelerator, custom };

/// As in a device's name: "GPU", "CPU", "ACCELERATOR" or "CUSTOM".
std::string_view name(DeviceKind kind);

/// The process that a device belongs to: the first three parts of its name.
struct Process {
  std::string job = "localhost";  ///< A letter, then letters, digits and underscores.
  int replica = 0;
  int task = 0;

  bool operator==(const Process&) const = default;
};

/// The facts of an execution space and, for a GPU back end, of one GPU. A size or count is 0 where
/// the back end does not tell, or not before Kokkos has started.
struct Device {
  std::string name{};  ///< Such as "/job:localhost/replica:0/task:0/device:GPU:0".
  Process process{};
  DeviceKind kind = DeviceKind::cpu;
  int index = 0;  ///< The last part of the name. For a GPU, Kokkos's device id.

  std::string backend{};         ///< The execution space's name in lower case, such as "cuda".
  std::optional<int> ordinal{};  ///< The number that the vendor's runtime has for a GPU.
  std::string model{};           ///< The vendor's name for the hardware.

  std::uint64_t memory = 0;   ///< Bytes in its own memory space, used or not.
  std::uint64_t scratch = 0;  ///< Bytes of level-0 scratch that a team may ask for.
  int concurrency = 0;        ///< Threads that run at once.
  int compute_units = 0;      ///< Multiprocessors of a GPU; threads of a host space.
  Aspects aspects{};
  int score = 0;  ///< Higher is better.

  bool started_on = false;  ///< Kokkos is running, and this is its own GPU.
  std::string obstacle{};   ///< Why this build's kernels cannot run there; empty if they can.

  /// Devices are equal when their names are, whenever their facts were read.
  bool operator==(const Device& other) const { return name == other.name; }
};

/// Fills in what follows from the other facts: the name, the score and the aspect of its kind.
/// Throws `ValueError` for a process or index that would give a name that does not parse.
Device described(Device facts);

/// Whether selection prefers `left`: by score, but Kokkos's own GPU before all others.
bool is_better(const Device& left, const Device& right);

namespace detail {

inline constexpr std::string_view job_name_rule = "a letter, then letters, digits and underscores";
bool is_job_name(std::string_view text);

/// Whether `KOKKOS_DEVICE_ID` names this GPU. A job's script may set it for each rank.
bool is_assigned(const Device& device);

/// Picks and numbers GPUs, given by ordinal, as Kokkos does for that `KOKKOS_VISIBLE_DEVICES`.
std::vector<Device> visible_gpus(const std::vector<Device>& gpus,
                                 const std::optional<std::string>& visible_list);

}  // namespace detail
}  // namespace facet
