target_sources(facet_core PRIVATE buffer.cpp location.cpp)
