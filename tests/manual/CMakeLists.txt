# Each page's C++ becomes the body of a test, with each block in the scope of the one before it. A
# block that follows the line "<!-- compile only -->" is not run.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(FILTER pages EXCLUDE REGEX "/migrating[.]md$") # check.cmake finds its code in an example.
add_test(NAME manual_text COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
                                  -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
if(NOT FACET_ENABLE_SPARSE OR NOT FACET_ENABLE_MPI)
  return()
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(code "")
foreach(page IN LISTS pages)
  file(READ ${page} text)
  set(body "")
  set(ends "")
  while(text MATCHES "(<!-- compile only -->\n)?```cpp\n([^`]*)```(.*)")
    set(text "${CMAKE_MATCH_3}")
    if(CMAKE_MATCH_1)
      string(APPEND body "if (never) {\n${CMAKE_MATCH_2}}\n")
    else()
      string(APPEND body "{\n${CMAKE_MATCH_2}")
      string(APPEND ends "}")
    endif()
  endwhile()
  if(body)
    cmake_path(GET page STEM name)
    string(APPEND code "FACET_PAGE(${name}) {\n${body}${ends}\n}\n")
  endif()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/new.inc "${code}")
file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/new.inc ${CMAKE_CURRENT_BINARY_DIR}/pages.inc
     ONLY_IF_DIFFERENT)

find_package(dlpack REQUIRED CONFIG)
facet_add_test(manual SOURCES manual.cpp LIBRARIES Facet::facet dlpack::dlpack)
target_include_directories(facet_test_manual SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
