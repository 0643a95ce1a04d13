facet_add_component(runtime fill/fused_fill.cpp host/block_routines.cpp team/tile_machine.cpp)
facet_add_unit(facet_runtime evaluator code.cpp host/block_machine.cpp program.cpp
               team/tiled_code.cpp types.cpp)

# Each result is rounded as NumPy rounds it, so no multiplication is fused with an addition. With no
# errno to set, loops over functions such as sqrt vectorise.
target_compile_options(facet_runtime PRIVATE -ffp-contract=off -fno-math-errno)
facet_vectorise_host_loops(facet_runtime)
if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  target_compile_options(facet_runtime PRIVATE --fmad=false)
endif()
