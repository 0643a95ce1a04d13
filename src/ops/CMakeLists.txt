set(evaluator block_machine.cpp code.cpp elementwise.cpp program.cpp types.cpp)
set(calls any_histogram.cpp call.cpp context.cpp histograms.cpp placement.cpp pool.cpp site.cpp
          table.cpp)
facet_add_component(runtime block_routines.cpp tile_machine.cpp ${evaluator} ${calls})

# Most of these files take less time to compile than Kokkos's headers do.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(facet_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endif()
set_source_files_properties(${evaluator} PROPERTIES UNITY_GROUP evaluator)
set_source_files_properties(${calls} PROPERTIES UNITY_GROUP calls)

# Each result is rounded as NumPy rounds it, so no multiplication is fused with an addition. The
# other options let the loops vectorise, and change no result.
target_compile_options(facet_runtime PRIVATE -ffp-contract=off -fopenmp-simd -fno-trapping-math
                                             -fno-math-errno)
if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  target_compile_options(facet_runtime PRIVATE --fmad=false)
endif()

if(TARGET Facet::sparse)
  target_sources(facet_runtime PRIVATE sparse.cpp)
  set_source_files_properties(sparse.cpp PROPERTIES UNITY_GROUP calls)
  target_compile_definitions(facet_runtime PRIVATE FACET_RUNTIME_HAS_SPARSE)
  target_link_libraries(facet_runtime PUBLIC Facet::sparse)
endif()
