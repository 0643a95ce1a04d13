facet_add_test(io SOURCES file.cpp npy.cpp plot.cpp uhi.cpp uhi_stored.cpp ../faults/heap.cpp
               LIBRARIES Facet::io)
target_compile_definitions(facet_test_io
                           PRIVATE FACET_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/stored")
if(FACET_ENABLE_SPARSE)
  target_sources(facet_test_io PRIVATE matrix_market_traps.cpp)
  target_link_libraries(facet_test_io PRIVATE Facet::sparse)
endif()

facet_add_executable(facet_npy_copy SOURCES npy_copy.cpp LIBRARIES Facet::io)
facet_add_python_test(npy_with_numpy test_npy.py NPY_COPY=$<TARGET_FILE:facet_npy_copy>)

facet_add_executable(facet_uhi_tool SOURCES uhi_tool.cpp LIBRARIES Facet::io)
facet_add_python_test(uhi_with_python test_uhi.py UHI_TOOL=$<TARGET_FILE:facet_uhi_tool>)
