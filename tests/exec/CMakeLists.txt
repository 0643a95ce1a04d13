facet_add_test(exec SOURCES loops.cpp teams.cpp)
target_include_directories(facet_test_exec PRIVATE ${PROJECT_SOURCE_DIR}/src)
