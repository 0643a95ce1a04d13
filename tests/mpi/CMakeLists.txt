facet_add_executable(facet_test_mpi SOURCES main.cpp place.cpp reduce.cpp twice.cpp ../faults/heap.cpp
                     LIBRARIES Facet::mpi GTest::gmock)
target_include_directories(facet_test_mpi PRIVATE ${PROJECT_SOURCE_DIR}/tests)
set_target_properties(facet_test_mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
if(TARGET Facet::runtime)
  target_link_libraries(facet_test_mpi PRIVATE Facet::runtime)
  target_compile_definitions(facet_test_mpi PRIVATE WITH_RUNTIME)
endif()
if(TARGET Facet::io)
  target_link_libraries(facet_test_mpi PRIVATE Facet::io)
  target_compile_definitions(facet_test_mpi PRIVATE WITH_IO)
endif()

foreach(ranks RANGE 1 4)
  add_test(NAME mpi_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                     ${MPIEXEC_PREFLAGS} $<TARGET_FILE:facet_test_mpi> --gtest_brief=1)
  set_tests_properties(mpi_${ranks} PROPERTIES ENVIRONMENT "${facet_mpi_environment}"
                                               PROCESSORS ${ranks} TIMEOUT 600)
endforeach()
