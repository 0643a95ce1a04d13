target_sources(facet_core PRIVATE element_type.cpp message.cpp)
