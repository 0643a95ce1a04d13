facet_add_benchmark(runtime SOURCES cases.cpp LIBRARIES Facet::runtime)
target_include_directories(facet_bench_runtime PRIVATE ${PROJECT_SOURCE_DIR}/src)

# The plain loops get the options with which the evaluator's vectorise.
target_compile_options(facet_bench_runtime PRIVATE -fno-trapping-math -fno-math-errno)
if(TARGET Facet::sparse)
  target_compile_definitions(facet_bench_runtime PRIVATE FACET_BENCH_SPARSE)
endif()
