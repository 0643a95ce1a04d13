facet_add_test(graph SOURCES callers.cpp executor.cpp expressions.cpp fusion.cpp writes.cpp
               LIBRARIES Facet::runtime)

facet_add_executable(facet_test_graph_runs SOURCES runs.cpp LIBRARIES Facet::runtime)
set_target_properties(facet_test_graph_runs PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                       ${PROJECT_BINARY_DIR}/tests)
facet_add_python_test(graph_numpy test_numpy.py FACET_RUNS=$<TARGET_FILE:facet_test_graph_runs>)
