find_package(nlohmann_json 3.9 REQUIRED)

facet_add_component(io)
facet_add_unit(facet_io files error.cpp input_file.cpp npy.cpp npy_header.cpp output_file.cpp
               text.cpp)
facet_add_unit(facet_io plots plot.cpp plot_svg.cpp plot_text.cpp)
facet_add_unit(facet_io uhi exact_text.cpp json_node.cpp uhi_axis.cpp uhi_format.cpp uhi_read.cpp
               uhi_write.cpp)

# It is only headers, so the installed package does not need it.
target_link_libraries(facet_io PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# What calls Facet::sparse is in the header, so a program that reads no matrix need not link it.
if(FACET_ENABLE_SPARSE)
  facet_add_unit(facet_io matrix_market matrix_market_read.cpp matrix_market_text.cpp
                 matrix_market_write.cpp)
endif()
