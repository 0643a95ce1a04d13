facet_add_unit(facet_core core element_type.cpp message.cpp)
