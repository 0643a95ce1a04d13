# Builds the examples and the manual of release 0.1 against an installed Facet. ./dev copies this
# file to the top of that release's tree, where it takes the place of the release's own.
cmake_minimum_required(VERSION 3.22)
project(Released LANGUAGES CXX)

find_package(Facet 0.1 REQUIRED COMPONENTS core sparse runtime io mpi)
find_package(GTest REQUIRED CONFIG)
enable_testing()

# The release's folders expect these of the project above them.
set(FACET_ENABLE_TESTS ON)
set(FACET_ENABLE_SPARSE ON)
set(FACET_ENABLE_MPI ON)
set(facet_test_environment OMP_WAIT_POLICY=passive OMP_PROC_BIND=false)
set(facet_mpi_environment ${facet_test_environment})
include(cmake/targets.cmake)

function(facet_add_test name)
  facet_add_executable(facet_test_${name} ${ARGN} GTest::gtest)
  target_sources(facet_test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/main.cpp)
  target_include_directories(facet_test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  add_test(NAME ${name} COMMAND facet_test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${facet_test_environment}")
endfunction()

add_subdirectory(examples)
add_subdirectory(tests/manual)
