find_package(GTest REQUIRED CONFIG)

add_library(facet_test_main OBJECT support/main.cpp)
target_include_directories(facet_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(facet_test_main PUBLIC Facet::core GTest::gtest GTest::gmock)
facet_set_warnings(facet_test_main)

# facet_add_test(NAME SOURCES file... [LIBRARIES target...]): the GoogleTest program
# tests/facet_test_NAME in the build folder, and the CTest test NAME. Its main() starts Kokkos.
function(facet_add_test name)
  set(target facet_test_${name})
  facet_add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE facet_test_main)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${target} --gtest_brief=1)
  # Threads that spin while they wait would starve the tests that run beside this one.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive;OMP_PROC_BIND=false")
endfunction()

facet_add_subdirectories(${facet_subjects})
