facet_add_test(exec SOURCES loops.cpp teams.cpp)
