facet_add_component(runtime fill/fused_fill.cpp host/block_routines.cpp team/evaluate.cpp)
facet_add_unit(facet_runtime evaluator bytecode.cpp host/block_evaluator.cpp program.cpp
               team/tiling.cpp types.cpp)
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  target_sources(facet_runtime PRIVATE team/kernels_64.cpp team/kernels_128.cpp)
endif()

# Each result is rounded as NumPy rounds it, so no multiplication is fused with an addition. With no
# errno to set, loops over functions such as sqrt vectorise.
target_compile_options(facet_runtime PRIVATE -ffp-contract=off -fno-math-errno)
facet_vectorise_host_loops(facet_runtime)
if(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
  target_compile_options(facet_runtime PRIVATE --fmad=false)
endif()
