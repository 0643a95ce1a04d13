find_package(GTest REQUIRED CONFIG)
set(FACET_PYTHON "" CACHE FILEPATH "A Python with .dev/requirements.txt, to enable the Python tests")

add_library(facet_test_main OBJECT support/main.cpp)
target_include_directories(facet_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}
                                                  ${PROJECT_SOURCE_DIR}/src)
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
  set(environment ${facet_test_environment})
  foreach(setting IN LISTS ARGN)
    # CTest starts a cross-built program through the emulator, but Python needs a script that does.
    if(CMAKE_CROSSCOMPILING_EMULATOR AND setting MATCHES "^([A-Z_]+)=([$]<TARGET_FILE:.+)")
      set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}_${CMAKE_MATCH_1}.sh)
      set(setting ${CMAKE_MATCH_1}=${script})
      string(JOIN "' '" command ${CMAKE_CROSSCOMPILING_EMULATOR} ${CMAKE_MATCH_2})
      file(GENERATE OUTPUT ${script} CONTENT "#!/bin/sh\nexec '${command}' \"$@\"\n"
           FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    endif()
    list(APPEND environment ${setting})
  endforeach()
  add_test(NAME ${name} COMMAND $<IF:$<BOOL:${FACET_PYTHON}>,${FACET_PYTHON},python3>
           -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  if(NOT FACET_PYTHON)
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

facet_add_subdirectories(${facet_subjects})
add_subdirectory(package)
add_subdirectory(portability)
if(FACET_ENABLE_IO AND FACET_ENABLE_RUNTIME)
  facet_add_subdirectories(faults fuzz manual)
endif()
