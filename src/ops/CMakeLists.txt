facet_add_component(runtime block_routines.cpp tile_fill.cpp tile_machine.cpp)
facet_add_unit(facet_runtime evaluator block_machine.cpp code.cpp elementwise.cpp endings.cpp
               program.cpp tiled_code.cpp types.cpp)
facet_add_unit(facet_runtime calls any_histogram.cpp call.cpp context.cpp histograms.cpp
               placement.cpp pool.cpp site.cpp table.cpp)

# Each result is rounded as NumPy rounds it, so no multiplication is fused with an addition. With no
# errno to set, loops over functions such as sqrt vectorise.
target_compile_options(facet_runtime PRIVATE -ffp-contract=off -fno-math-errno)
facet_vectorise_host_loops(facet_runtime)
if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  target_compile_options(facet_runtime PRIVATE --fmad=false)
endif()

if(TARGET Facet::sparse)
  facet_add_unit(facet_runtime calls sparse.cpp)
  target_compile_definitions(facet_runtime PRIVATE FACET_RUNTIME_HAS_SPARSE)
  target_link_libraries(facet_runtime PUBLIC Facet::sparse)
endif()
