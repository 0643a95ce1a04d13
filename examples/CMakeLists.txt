if(NOT TARGET Facet::io)
  message(FATAL_ERROR "The examples draw with Facet::io; switch FACET_ENABLE_IO on.")
endif()

facet_add_executable(facet_example_two_stream SOURCES two_stream.cpp LIBRARIES Facet::io)
set_target_properties(facet_example_two_stream PROPERTIES OUTPUT_NAME two_stream)

if(FACET_ENABLE_TESTS)
  # No particle is lost, the wave grows within 10% of theory, and energy is kept to 0.5%.
  add_test(NAME two_stream COMMAND facet_example_two_stream 500000)
  set_tests_properties(
    two_stream
    PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive;OMP_PROC_BIND=false"
               PASS_REGULAR_EXPRESSION
               "total 500000, dropped 0, NaN 0.*grew at a rate of 0\\.3[2-8].*changed by -?0\\.[0-4]")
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
      PROPERTIES ENVIRONMENT "OMP_WAIT_POLICY=passive;OMP_PROC_BIND=false"
                 PASS_REGULAR_EXPRESSION "converged in [0-9]+ steps; relative error [0-9.]+e-1")
  endif()
endif()
