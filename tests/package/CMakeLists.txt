# Not built by default: each public header, compiled alone.
find_package(dlpack REQUIRED CONFIG)
set(sources)
foreach(header IN LISTS facet_headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()
add_library(facet_headers OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(facet_headers PRIVATE Facet::facet dlpack::dlpack)
facet_set_warnings(facet_headers)

if(FACET_INSTALL)
  add_test(
    NAME package
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work
            -DGENERATOR=${CMAKE_GENERATOR} -DCOMPILER=${CMAKE_CXX_COMPILER}
            "-DFLAGS=${CMAKE_CXX_FLAGS}" -DPROGRAM=${FACET_ENABLE_CLI}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(package PROPERTIES ENVIRONMENT "${facet_test_environment}")
endif()
