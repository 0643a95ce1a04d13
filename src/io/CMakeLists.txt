find_package(nlohmann_json 3.9 REQUIRED)

facet_add_component(io)
facet_add_unit(facet_io files input_file.cpp output_file.cpp text.cpp npy/header.cpp npy/npy.cpp)
facet_add_unit(facet_io plots plot/layout.cpp plot/svg.cpp plot/terminal.cpp)
facet_add_unit(facet_io uhi uhi/axes.cpp uhi/format.cpp uhi/json_node.cpp uhi/read.cpp
               uhi/write.cpp)

# It is only headers, so the installed package does not need it.
target_link_libraries(facet_io PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# What calls Facet::sparse is in the header, so a program that reads no matrix need not link it.
if(FACET_ENABLE_SPARSE)
  facet_add_unit(facet_io matrix_market matrix_market/read.cpp matrix_market/scanner.cpp
                 matrix_market/write.cpp)
endif()
