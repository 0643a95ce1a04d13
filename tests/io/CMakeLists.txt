facet_add_test(io SOURCES file.cpp npy.cpp plot.cpp uhi.cpp LIBRARIES Facet::io)

facet_add_executable(facet_npy_copy SOURCES npy_copy.cpp LIBRARIES Facet::io)
facet_add_python_test(npy_with_numpy test_npy.py NPY_COPY=$<TARGET_FILE:facet_npy_copy>)

facet_add_executable(facet_uhi_tool SOURCES uhi_tool.cpp LIBRARIES Facet::io)
facet_add_python_test(uhi_with_python test_uhi.py UHI_TOOL=$<TARGET_FILE:facet_uhi_tool>)
