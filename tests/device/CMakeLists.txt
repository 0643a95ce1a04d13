facet_add_test(device SOURCES aspect.cpp facts.cpp host.cpp machine.cpp request.cpp select.cpp)

# What holds before Kokkos starts needs a main() that does not start it. It passes with no GPU too.
facet_add_executable(facet_test_device_start SOURCES start.cpp LIBRARIES GTest::gtest_main
                                                                         GTest::gmock)
set_target_properties(facet_test_device_start PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                         ${PROJECT_BINARY_DIR}/tests)
add_test(NAME device_start COMMAND facet_test_device_start --gtest_brief=1)
set_tests_properties(device_start PROPERTIES ENVIRONMENT "${facet_test_environment}")
