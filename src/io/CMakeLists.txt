facet_add_component(io error.cpp input_file.cpp npy.cpp npy_header.cpp output_file.cpp)
