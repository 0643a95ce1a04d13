facet_add_component(io error.cpp input_file.cpp output_file.cpp)
