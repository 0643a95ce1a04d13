find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

facet_add_executable(
  facet_cli
  SOURCES axis_options.cpp devices.cpp main.cpp
  LIBRARIES Facet::io Facet::runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
facet_add_unit(facet_cli jobs eval.cpp feed.cpp files.cpp hist.cpp job.cpp pairing.cpp
               quantities.cpp)
target_include_directories(facet_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(facet_cli PRIVATE FACET_VERSION="${PROJECT_VERSION}")
set_target_properties(facet_cli PROPERTIES OUTPUT_NAME facet RUNTIME_OUTPUT_DIRECTORY
                                                             ${PROJECT_BINARY_DIR}/bin)
if(FACET_INSTALL)
  install(TARGETS facet_cli)
endif()
