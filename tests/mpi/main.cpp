#include <facet/device.hpp>
#include <facet/mpi.hpp>

#include <gtest/gtest.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  const facet::Device device = facet::mpi::select_device_by_launcher();
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(facet::initialization_settings(device));
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
