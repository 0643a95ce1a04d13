if(NOT TARGET Facet::io OR NOT TARGET Facet::runtime)
  message(FATAL_ERROR "The examples need FACET_ENABLE_IO and FACET_ENABLE_RUNTIME.")
endif()
find_package(nlohmann_json 3.9 REQUIRED)

set(two_stream facet_example_two_stream)
facet_add_executable(
  ${two_stream}
  SOURCES two_stream.cpp
  LIBRARIES Facet::io Facet::runtime $<TARGET_NAME_IF_EXISTS:Facet::mpi> nlohmann_json::nlohmann_json)
set_target_properties(${two_stream} PROPERTIES OUTPUT_NAME two_stream)
target_compile_definitions(${two_stream}
                           PRIVATE DEFAULT_DECK="${CMAKE_CURRENT_SOURCE_DIR}/two_stream.jsonc")

if(FACET_ENABLE_TESTS)
  # No particle is lost, the wave grows within 10% of theory, and energy is kept to 0.5%.
  add_test(NAME two_stream COMMAND ${two_stream} 500000 -o one_rank.json)
  set_tests_properties(
    two_stream
    PROPERTIES ENVIRONMENT "${facet_test_environment}"
               FIXTURES_SETUP two_stream_counts
               PASS_REGULAR_EXPRESSION
               "total 500000, dropped 0, NaN 0.*grew at a rate of 0\\.3[2-8].*changed by -?0\\.[0-4]")

  # A file that is named without -o is the deck, whatever its extension, and is never written.
  configure_file(two_stream.jsonc deck.json COPYONLY)
  add_test(NAME two_stream_keeps_its_deck COMMAND ${two_stream} 10000 deck.json -o ./deck.json)
  set_tests_properties(two_stream_keeps_its_deck PROPERTIES ENVIRONMENT "${facet_test_environment}"
                       PASS_REGULAR_EXPRESSION "would overwrite the deck")
endif()

if(FACET_ENABLE_TESTS AND TARGET Facet::mpi)
  add_test(NAME two_stream_on_ranks
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
                   $<TARGET_FILE:${two_stream}> 500000 -o three_ranks.json)
  set_tests_properties(two_stream_on_ranks PROPERTIES ENVIRONMENT "${facet_mpi_environment}"
                                                      FIXTURES_SETUP two_stream_counts PROCESSORS 3)
  add_test(NAME two_stream_counts_agree COMMAND ${CMAKE_COMMAND} -E compare_files one_rank.json
                                                three_ranks.json)
  set_tests_properties(two_stream_counts_agree PROPERTIES FIXTURES_REQUIRED two_stream_counts)
endif()

if(TARGET Facet::mpi)
  facet_add_executable(facet_example_mesh_blocks SOURCES mesh_blocks.cpp LIBRARIES Facet::mpi)
  set_target_properties(facet_example_mesh_blocks PROPERTIES OUTPUT_NAME mesh_blocks)
  if(FACET_ENABLE_TESTS)
    add_test(NAME mesh_blocks COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
                                      ${MPIEXEC_PREFLAGS} $<TARGET_FILE:facet_example_mesh_blocks>)
    set_tests_properties(mesh_blocks PROPERTIES ENVIRONMENT "${facet_mpi_environment}" PROCESSORS 2)
  endif()
endif()

if(TARGET Facet::sparse)
  facet_add_executable(facet_example_conjugate_gradients SOURCES conjugate_gradients.cpp
                       LIBRARIES Facet::io Facet::sparse)
  set_target_properties(facet_example_conjugate_gradients PROPERTIES OUTPUT_NAME conjugate_gradients)
  if(FACET_ENABLE_TESTS)
    add_test(NAME conjugate_gradients COMMAND facet_example_conjugate_gradients
                                              ${CMAKE_CURRENT_SOURCE_DIR}/poisson.mtx)
    set_tests_properties(
      conjugate_gradients
      PROPERTIES ENVIRONMENT "${facet_test_environment}"
                 PASS_REGULAR_EXPRESSION "converged in [0-9]+ steps; relative error [0-9.]+e-1")
  endif()
endif()
