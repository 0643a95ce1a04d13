#include <facet/device.hpp>
#include <facet/mpi.hpp>

#include <gmock/gmock.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace facet::test {
namespace {

int world_rank() { return mpi::process_of(MPI_COMM_WORLD).task; }

TEST(Place, ComesFromTheCommunicatorOrTheLauncher) {
  EXPECT_EQ(mpi::place_on_node(MPI_COMM_WORLD), world_rank());
  EXPECT_EQ(mpi::place_on_node(MPI_COMM_SELF), 0);
  EXPECT_EQ(mpi::place_from_launcher().value_or(0), world_rank());
  EXPECT_THROW(mpi::place_on_node(MPI_COMM_NULL), mpi::CommunicationError);
}

TEST(Place, AnInnerLauncherComesBeforeAnOuterOne) {
  const std::vector<const char*> outward_in{"SLURM_LOCALID",
                                            "PMI_LOCAL_RANK",
                                            "FLUX_TASK_LOCAL_ID",
                                            "PALS_LOCAL_RANKID",
                                            "MPI_LOCALRANKID",
                                            "MV2_COMM_WORLD_LOCAL_RANK",
                                            "MVP_COMM_WORLD_LOCAL_RANK",
                                            "OMPI_COMM_WORLD_LOCAL_RANK"};
  std::vector<std::string> before;
  for (const char* variable : outward_in) {
    before.emplace_back(std::getenv(variable) != nullptr ? std::getenv(variable) : "");
    unsetenv(variable);
  }
  EXPECT_EQ(mpi::place_from_launcher(), std::nullopt);
  for (int i = 0; i < std::ssize(outward_in); ++i) {
    setenv(outward_in[i], std::to_string(i).c_str(), 1);
    EXPECT_EQ(mpi::place_from_launcher(), i);
  }
  setenv(outward_in.back(), "-1", 1);
  EXPECT_THROW(mpi::place_from_launcher(), ValueError);
  for (std::size_t i = 0; i < before.size(); ++i) setenv(outward_in[i], before[i].c_str(), 1);
}

TEST(Place, RanksTakeTheGpusThatQualifyInTurn) {
  std::vector<Device> node(5);
  for (int i = 0; i < 5; ++i) {
    node[i].kind = i == 0 ? DeviceKind::cpu : DeviceKind::gpu;
    node[i].index = std::max(i - 1, 0);
    if (i != 2) node[i].aspects = {"fp64"};
    node[i] = described(node[i]);
  }
  const auto index_at = [&](int place) {
    return mpi::select_device_at(place, {"fp64"}, {}, {.among = node}).index;
  };
  EXPECT_THAT((std::vector{index_at(0), index_at(1), index_at(2), index_at(3)}),
              testing::ElementsAre(0, 2, 3, 0));
  EXPECT_EQ(mpi::select_device(MPI_COMM_WORLD, {"fp64"}, {}, {.among = node}).index,
            index_at(world_rank()));
  EXPECT_EQ(mpi::select_device_at(2, {"cpu"}, {}, {.among = node}), node[0]);
  EXPECT_EQ(mpi::select_device_at(1, {}, {}, {.request = "gpu:0,cpu,gpu:2", .among = node}),
            node[3]);
  node[3].started_on = true;
  EXPECT_EQ(index_at(2), 2);

  if (world_rank() == 0) node.resize(1);
  EXPECT_THROW(mpi::select_device(MPI_COMM_WORLD, {"gpu"}, {}, {.among = node}), NoDeviceError);
}

std::vector<Device> four_gpus(const char* backend) {
  std::vector<Device> node;
  node.reserve(4);
  for (int i = 0; i < 4; ++i) {
    Device gpu;
    gpu.kind = DeviceKind::gpu;
    gpu.index = i;
    gpu.backend = backend;
    node.push_back(described(gpu));
  }
  return node;
}

TEST(Place, EachRankGetsItsOwnGpuOfAnyBackEnd) {
  for (const char* backend : {"cuda", "hip", "sycl"}) {
    const SelectionOptions options{.among = four_gpus(backend)};
    EXPECT_EQ(mpi::select_device(MPI_COMM_WORLD, {}, {}, options).index, world_rank() % 4);
  }
}

TEST(Place, ARankKeepsTheGpuThatItsScriptNames) {
  const int assigned = 3 - world_rank() % 4;
  setenv("KOKKOS_DEVICE_ID", std::to_string(assigned).c_str(), 1);
  EXPECT_EQ(mpi::select_device(MPI_COMM_WORLD, {}, {}, {.among = four_gpus("hip")}).index,
            assigned);
  unsetenv("KOKKOS_DEVICE_ID");
}

TEST(Place, RanksThatSeeOtherFreeMemoryGetOtherGpus) {
  const auto where_full = [](int index) {
    return SelectionOptions{.min_free_memory = 1,
                            .among = four_gpus("cuda"),
                            .read_free_memory = [index](const Device& gpu) -> std::uint64_t {
                              return gpu.index == index ? 0 : 1;
                            }};
  };
  const SelectionOptions own_view = where_full(world_rank() == 0 ? 0 : -1);
  EXPECT_EQ(mpi::select_device(MPI_COMM_WORLD, {}, {}, own_view).index, 1 + world_rank() % 3);

  // With no communicator, rank 1 may look after rank 0 has filled its GPU, and rank 2 before.
  EXPECT_EQ(mpi::select_device_at(1, {}, {}, where_full(0)).index, 1);
  EXPECT_EQ(mpi::select_device_at(2, {}, {}, where_full(-1)).index, 2);
  EXPECT_THROW(mpi::select_device_at(0, {}, {}, where_full(0)), NoDeviceError);
}

}  // namespace
}  // namespace facet::test
