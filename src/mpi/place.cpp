#include <facet/core/message.hpp>
#include <facet/device/error.hpp>
#include <facet/exec/float_mode.hpp>
#include <facet/mpi/place.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "agreement.hpp"
#include "core/parse_number.hpp"
#include "core/text.hpp"

namespace facet::mpi {

using facet::detail::message;

namespace {

/// The ranks of a communicator that share this rank's node.
class Node {
 public:
  explicit Node(MPI_Comm communicator) {
    const detail::Communicator ranks(communicator);
    detail::check(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, ranks.rank, MPI_INFO_NULL,
                                      &handle_));
  }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { MPI_Comm_free(&handle_); }

  [[nodiscard]] detail::Communicator ranks() const { return detail::Communicator(handle_); }

 private:
  facet::detail::DefaultFloatMode mode_;  ///< MPI may do the additions of a reduction under way.
  MPI_Comm handle_ = MPI_COMM_NULL;
};

/// The devices that ranks take in turn: the GPUs among those that qualify, unless the best device
/// is no GPU or is already the rank's own.
std::vector<Device> to_deal(std::vector<Device> qualified) {
  const Device& best = qualified[0];
  if (best.kind != DeviceKind::gpu || best.started_on) return {best};
  if (const auto own = std::ranges::find_if(qualified, facet::detail::is_assigned);
      own != qualified.end()) {
    return {*own};
  }
  // A request's fallbacks may put other devices between the GPUs.
  std::erase_if(qualified, [](const Device& device) { return device.kind != DeviceKind::gpu; });
  return qualified;
}

Device dealt_to(int place, const std::vector<Device>& devices) {
  return devices[static_cast<std::size_t>(place) % devices.size()];
}

std::uint64_t bit_of(const Device& device) {
  return device.kind == DeviceKind::gpu ? std::uint64_t{1} << device.index % 64 : 0;
}

}  // namespace

int place_on_node(MPI_Comm communicator) { return Node(communicator).ranks().rank; }

std::optional<int> place_from_launcher() {
  // From the innermost launcher outward: mpiexec may run under Flux, and that under Slurm.
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK",
                               "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",
                               "FLUX_TASK_LOCAL_ID", "PMI_LOCAL_RANK", "SLURM_LOCALID"}) {
    const char* value = std::getenv(variable);
    const std::string_view text = facet::detail::trimmed(value != nullptr ? value : "");
    if (text.empty()) continue;
    if (const auto place = facet::detail::parse_number<int>(text); place >= 0) return place;
    throw ValueError(message(variable, " is '", text, "', and should be a whole number from 0 up"));
  }
  return std::nullopt;
}

Device select_device_at(int place, Aspects required, Aspects excluded,
                        const SelectionOptions& options) {
  if (place < 0) throw ValueError(message("a place on the node counts from 0, unlike ", place));
  const std::vector<Device> roomy = to_deal(select_devices(required, excluded, options));
  if (options.min_free_memory == 0 || roomy[0].kind != DeviceKind::gpu || roomy[0].started_on) {
    return dealt_to(place, roomy);
  }
  // Each rank reads the free memory at another moment, so that must not decide whose turn it is.
  SelectionOptions however_full = options;
  however_full.min_free_memory = 0;
  Device own = dealt_to(place, to_deal(select_devices(required, excluded, however_full)));
  if (std::ranges::find(roomy, own) != roomy.end()) return own;
  throw NoDeviceError(message(own.name, ", the GPU for place ", place, ", has less than ",
                              options.min_free_memory, " bytes free; to pass over full GPUs, give ",
                              "mpi::select_device a communicator, so that the ranks can agree"));
}

Device select_device(MPI_Comm communicator, Aspects required, Aspects excluded,
                     const SelectionOptions& options) {
  const Node node(communicator);
  std::vector<Device> devices;
  std::uint64_t too_full = 0;
  collectively(communicator, [&] {
    SelectionOptions watched = options;
    watched.read_free_memory = [&](const Device& device) {
      const std::uint64_t bytes = options.read_free_memory(device);
      if (bytes < options.min_free_memory) too_full |= bit_of(device);
      return bytes;
    };
    devices = to_deal(select_devices(required, excluded, watched));
  });
  // Each rank has read the free memory at another moment, but all must deal from one list. A rank
  // that would be left with nothing sees other GPUs under the same numbers, and keeps them.
  too_full = node.ranks().union_of(too_full);
  const auto is_full = [&](const Device& device) { return (too_full & bit_of(device)) != 0; };
  if (!std::ranges::all_of(devices, is_full)) std::erase_if(devices, is_full);
  return dealt_to(node.ranks().rank, devices);
}

Device select_device_by_launcher(Aspects required, Aspects excluded,
                                 const SelectionOptions& options) {
  const std::optional<int> place = place_from_launcher();
  return place ? select_device_at(*place, required, excluded, options)
               : facet::select_device(required, excluded, options);
}

Process process_of(MPI_Comm communicator, const std::string& job, int replica) {
  return {job, replica, detail::Communicator(communicator).rank};
}

}  // namespace facet::mpi
