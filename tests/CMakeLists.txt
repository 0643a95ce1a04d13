find_package(GTest REQUIRED CONFIG)
set(FACET_PYTHON "" CACHE FILEPATH "A Python with .dev/requirements.txt, to enable the Python tests")

add_library(facet_test_main OBJECT support/main.cpp)
target_include_directories(facet_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(facet_test_main PUBLIC Facet::core GTest::gtest GTest::gmock)
facet_set_warnings(facet_test_main)

# facet_add_test(NAME SOURCES file... [LIBRARIES target...]): the GoogleTest program
# tests/facet_test_NAME in the build folder, and the CTest test NAME. Its main() starts Kokkos.
function(facet_add_test name)
  set(target facet_test_${name})
  facet_add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE facet_test_main)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${target} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${facet_test_environment}")
endfunction()

# facet_add_python_test(NAME FILE [VARIABLE=VALUE...]): the CTest test NAME, which runs pytest on
# FILE with those environment variables, such as FACET=$<TARGET_FILE:facet_cli>.
function(facet_add_python_test name file)
  add_test(NAME ${name} COMMAND $<IF:$<BOOL:${FACET_PYTHON}>,${FACET_PYTHON},python3>
           -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${facet_test_environment};${ARGN}")
  if(NOT FACET_PYTHON)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

facet_add_subdirectories(${facet_subjects})
add_subdirectory(package)
if(FACET_ENABLE_IO AND FACET_ENABLE_RUNTIME)
  facet_add_subdirectories(faults fuzz manual)
endif()
