#include <facet/core/message.hpp>
#include <facet/mpi/place.hpp>

#include <cstdlib>
#include <vector>

#include "../core/parse_number.hpp"
#include "../device/text.hpp"
#include "agreement.hpp"

namespace facet::mpi {

using facet::detail::message;

int place_on_node(MPI_Comm communicator) {
  const detail::Communicator ranks(communicator);
  MPI_Comm node = MPI_COMM_NULL;
  detail::check(
      MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, ranks.rank, MPI_INFO_NULL, &node));
  const int place = detail::Communicator(node).rank;
  detail::check(MPI_Comm_free(&node));
  return place;
}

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
  std::vector<Device> all = select_devices(required, excluded, options);
  if (all[0].kind != DeviceKind::gpu || all[0].started_on) return all[0];
  // A request's fallbacks may put other devices between the GPUs.
  std::erase_if(all, [](const Device& device) { return device.kind != DeviceKind::gpu; });
  return all[static_cast<std::size_t>(place) % all.size()];
}

Device select_device(MPI_Comm communicator, Aspects required, Aspects excluded,
                     const SelectionOptions& options) {
  const int place = place_on_node(communicator);
  Device device;
  collectively(communicator,
               [&] { device = select_device_at(place, required, excluded, options); });
  return device;
}

Device select_device_by_launcher(Aspects required, Aspects excluded,
                                 const SelectionOptions& options) {
  return select_device_at(place_from_launcher().value_or(0), required, excluded, options);
}

Process process_of(MPI_Comm communicator, const std::string& job, int replica) {
  return {job, replica, detail::Communicator(communicator).rank};
}

}  // namespace facet::mpi
