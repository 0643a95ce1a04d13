find_package(Boost REQUIRED CONFIG)

facet_add_benchmark(histogram SOURCES boost.cpp cases.cpp inputs.cpp scatter_view.cpp
                    LIBRARIES Boost::headers)
if(Kokkos_ENABLE_CUDA)
  target_sources(facet_bench_histogram PRIVATE cub.cu)
  set_source_files_properties(cub.cu PROPERTIES LANGUAGE CXX)
  target_compile_definitions(facet_bench_histogram PRIVATE FACET_BENCH_CUB)
endif()
