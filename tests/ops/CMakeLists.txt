facet_add_test(ops SOURCES any_histogram.cpp context.cpp evaluator.cpp histograms.cpp opcodes.cpp
               placement.cpp threads.cpp LIBRARIES Facet::runtime)
if(TARGET Facet::sparse)
  facet_add_unit(facet_test_ops main sparse.cpp)
endif()

# With a GPU, evaluator.cpp runs the same kernels there. They are many, so they are not optimised.
if(NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  target_sources(facet_test_ops PRIVATE tiles.cpp)
  set_source_files_properties(tiles.cpp PROPERTIES COMPILE_OPTIONS "-O0;-ffp-contract=off")
endif()

facet_add_executable(facet_test_ops_calls SOURCES calls.cpp LIBRARIES Facet::runtime)
set_target_properties(facet_test_ops_calls PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                      ${PROJECT_BINARY_DIR}/tests)
facet_add_python_test(ops_numpy test_numpy.py FACET_CALLS=$<TARGET_FILE:facet_test_ops_calls>)
target_sources(facet_test_ops PRIVATE fused_fill.cpp)
