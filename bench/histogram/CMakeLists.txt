facet_add_suite(histogram SOURCES cases.cpp inputs.cpp scatter_view.cpp)

find_package(Boost 1.78 CONFIG QUIET)
if(Boost_FOUND)
  target_sources(facet_bench_histogram PRIVATE boost.cpp)
  target_link_libraries(facet_bench_histogram PRIVATE Boost::headers)
  target_compile_definitions(facet_bench_histogram PRIVATE FACET_BENCH_BOOST)
endif()

if(Kokkos_ENABLE_CUDA)
  target_sources(facet_bench_histogram PRIVATE cub.cu)
  set_source_files_properties(cub.cu PROPERTIES LANGUAGE CXX)
  target_compile_definitions(facet_bench_histogram PRIVATE FACET_BENCH_CUB)
endif()
