find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# facet_add_benchmark(TARGET NAME ...): as facet_add_executable, for the program bin/NAME.
function(facet_add_benchmark target name)
  facet_add_executable(${target} ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY
                                                                 ${PROJECT_BINARY_DIR}/bin)
  if(FACET_INSTALL)
    install(TARGETS ${target})
  endif()
endfunction()

facet_add_benchmark(
  facet_bench facet-bench
  SOURCES support/bytes.cpp support/main.cpp support/table.cpp
  LIBRARIES benchmark::benchmark CLI11::CLI11 nlohmann_json::nlohmann_json)

# facet_add_suite(NAME SOURCES file... [LIBRARIES ...] [OPTIONS ...]): a part of
# facet-bench, whose sources are one unit and define facet::bench::add_NAME_cases.
function(facet_add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;OPTIONS")
  set(target facet_bench_${name})
  add_library(${target} OBJECT)
  facet_add_unit(${target} main ${arg_SOURCES})
  facet_set_warnings(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/bench ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC Facet::core ${arg_LIBRARIES})
  target_compile_options(${target} PRIVATE ${arg_OPTIONS})
  target_link_libraries(facet_bench PRIVATE ${target})
  string(TOUPPER ${name} macro)
  target_compile_definitions(facet_bench PRIVATE FACET_BENCH_HAS_${macro})
endfunction()

set(suites ${facet_subjects})
list(TRANSFORM suites REPLACE "^ops$" "runtime;survey")
facet_add_subdirectories(${suites})
