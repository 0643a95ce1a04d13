facet_add_test(array SOURCES buffer.cpp)
