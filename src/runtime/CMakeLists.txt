facet_add_unit(facet_runtime calls any_histogram.cpp call.cpp context.cpp placement.cpp pool.cpp
               site.cpp table.cpp)
facet_add_unit(facet_runtime operations operations/elementwise.cpp operations/endings.cpp
               operations/histograms.cpp)

if(TARGET Facet::sparse)
  facet_add_unit(facet_runtime operations operations/sparse.cpp)
  target_compile_definitions(facet_runtime PRIVATE FACET_RUNTIME_HAS_SPARSE)
  target_link_libraries(facet_runtime PUBLIC Facet::sparse)
endif()
