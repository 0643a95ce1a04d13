find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(facet_bench_support OBJECT)
facet_add_unit(facet_bench_support main support/bytes.cpp support/main.cpp support/table.cpp)
target_include_directories(facet_bench_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(
  facet_bench_support
  PUBLIC Facet::core benchmark::benchmark
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
facet_set_warnings(facet_bench_support)

# facet_add_benchmark(NAME SOURCES file... [LIBRARIES target...]): the program
# bench/facet_bench_NAME in the build folder. Its sources define facet::bench::add_cases.
function(facet_add_benchmark name)
  set(target facet_bench_${name})
  facet_add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE facet_bench_support)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endfunction()

set(suites ${facet_subjects})
list(TRANSFORM suites REPLACE "^ops$" runtime)
facet_add_subdirectories(${suites})
