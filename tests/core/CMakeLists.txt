facet_add_test(core SOURCES element_type.cpp float16.cpp)
