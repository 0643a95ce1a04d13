cmake_minimum_required(VERSION 3.22)
project(
  Facet
  VERSION 0.1.0
  DESCRIPTION "Device selection, exact histograms and sparse products for Kokkos programs"
  LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)

# A parent project may have its own Kokkos.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos 4.5 REQUIRED)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED FACET_ENABLE_SPARSE)
  find_package(KokkosKernels 4.5 QUIET)
  if(NOT KokkosKernels_FOUND)
    message(NOTICE "Facet::sparse is left out, since Kokkos Kernels was not found. "
                   "-DFACET_ENABLE_SPARSE=ON builds it without <facet/sparse/crs_matrix.hpp>.")
  endif()
endif()

option(FACET_ENABLE_SPARSE "Build Facet::sparse" ${KokkosKernels_FOUND})
option(FACET_ENABLE_RUNTIME "Build Facet::runtime" ${PROJECT_IS_TOP_LEVEL})
option(FACET_ENABLE_MPI "Build Facet::mpi, which needs MPI" OFF)
option(FACET_ENABLE_IO "Build Facet::io, which needs nlohmann-json" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(FACET_ENABLE_CLI "Build the program, which needs CLI11" ON
                       "FACET_ENABLE_IO;FACET_ENABLE_RUNTIME" OFF)
option(FACET_ENABLE_TESTS "Build the tests, which need GoogleTest" OFF)
option(FACET_ENABLE_EXAMPLES "Build the examples" OFF)
option(FACET_ENABLE_BENCHMARKS "Build the benchmarks, which need Google Benchmark and Boost" OFF)
option(FACET_INSTALL "Install the libraries and their CMake package" ${PROJECT_IS_TOP_LEVEL})
option(FACET_GENERIC_GPU "Run only the portable GPU kernels, to test them with any back end" OFF)
option(FACET_WARNINGS_AS_ERRORS "Make the compiler's warnings errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CACHE{CMAKE_CONFIGURATION_TYPES} AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()

if(FACET_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 REQUIRED COMPONENTS CXX)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)

# Installed files find each other from wherever the prefix is moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
list(APPEND CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/${bin_to_lib})
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
endif()

facet_add_component(core)
target_link_libraries(facet_core PUBLIC Kokkos::kokkos)
target_compile_definitions(facet_core PUBLIC $<$<BOOL:${FACET_GENERIC_GPU}>:FACET_GENERIC_GPU>)

set(facet_subjects core device exec histogram array)
foreach(subject IN ITEMS sparse runtime io mpi cli)
  string(TOUPPER ${subject} option)
  if(FACET_ENABLE_${option})
    list(APPEND facet_subjects ${subject})
  endif()
endforeach()
list(TRANSFORM facet_subjects REPLACE "^runtime$" "ops;graph")
list(TRANSFORM facet_subjects REPLACE "^ops$" "expression;runtime" OUTPUT_VARIABLE sources)
list(TRANSFORM sources PREPEND src/)
facet_add_subdirectories(${sources})
include(cmake/package.cmake)

if(FACET_ENABLE_TESTS)
  enable_testing()
  # Threads that spin while they wait would starve the tests that run beside them.
  set(facet_test_environment OMP_WAIT_POLICY=passive OMP_PROC_BIND=false)
  # Open MPI runs more ranks than cores, or runs as root, only when told to.
  set(facet_mpi_environment
      ${facet_test_environment} KOKKOS_DISABLE_WARNINGS=1 OMPI_MCA_rmaps_base_oversubscribe=1
      PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_ALLOW_RUN_AS_ROOT=1
      OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  add_subdirectory(tests)
endif()
if(FACET_ENABLE_EXAMPLES)
  facet_add_subdirectories(examples)
endif()
if(FACET_ENABLE_BENCHMARKS)
  facet_add_subdirectories(bench)
endif()
