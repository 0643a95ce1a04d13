facet_add_unit(facet_runtime calls call.cpp context.cpp device_resources.cpp placement.cpp
               pool.cpp table.cpp)
facet_add_unit(facet_runtime operations operations/any_histogram.cpp operations/builtin.cpp
               operations/elementwise.cpp operations/chunked.cpp operations/histograms.cpp)

if(TARGET Facet::sparse)
  facet_add_unit(facet_runtime operations operations/sparse.cpp)
  target_compile_definitions(facet_runtime PRIVATE FACET_RUNTIME_HAS_SPARSE)
  target_link_libraries(facet_runtime PUBLIC Facet::sparse)
endif()
