facet_add_unit(facet_core exec backend/events.cpp backend/limits.cpp dispatch.cpp float_mode.cpp
               memory.cpp)
