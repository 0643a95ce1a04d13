# Not built by default: all libraries, and code that instantiates each public template. It is never
# run, so that a compiler for a GPU can check it on a machine that has none.
add_custom_target(facet_portability)
get_property(components GLOBAL PROPERTY FACET_COMPONENTS)
foreach(component IN LISTS components)
  add_dependencies(facet_portability facet_${component})
endforeach()

if(NOT (FACET_ENABLE_SPARSE AND FACET_ENABLE_RUNTIME AND FACET_ENABLE_IO AND FACET_ENABLE_MPI))
  return()
endif()
find_package(dlpack REQUIRED CONFIG)
add_library(facet_templates OBJECT EXCLUDE_FROM_ALL lambda_fills.cpp)
facet_add_unit(facet_templates calls arrays.cpp histograms.cpp sparse.cpp)
target_link_libraries(facet_templates PRIVATE Facet::facet dlpack::dlpack)
facet_set_warnings(facet_templates)
add_dependencies(facet_portability facet_templates)
