facet_add_benchmark(sparse SOURCES cases.cpp kokkos_kernels.cpp matrices.cpp mkl.cpp set_up.cpp
                    LIBRARIES Facet::sparse)

if(FACET_ENABLE_IO)
  target_link_libraries(facet_bench_sparse PRIVATE Facet::io)
  target_compile_definitions(facet_bench_sparse PRIVATE FACET_BENCH_IO)
endif()

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_sources(facet_bench_sparse PRIVATE cusparse.cu)
  set_source_files_properties(cusparse.cu PROPERTIES LANGUAGE CXX)
  target_link_libraries(facet_bench_sparse PRIVATE CUDA::cusparse)
  target_compile_definitions(facet_bench_sparse PRIVATE FACET_BENCH_CUSPARSE)
endif()

# MKL takes part if CMake finds it. It shares the OpenMP threads of Kokkos.
set(MKL_INTERFACE lp64)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(MKL_THREADING gnu_thread)
endif()
if(Kokkos_ENABLE_OPENMP)
  find_package(MKL CONFIG QUIET)
endif()
if(TARGET MKL::MKL)
  target_link_libraries(facet_bench_sparse PRIVATE MKL::MKL)
  target_compile_definitions(facet_bench_sparse PRIVATE FACET_BENCH_MKL)
endif()
