facet_add_test(io SOURCES file.cpp npy.cpp LIBRARIES Facet::io)

facet_add_executable(facet_npy_copy SOURCES npy_copy.cpp LIBRARIES Facet::io)
facet_add_python_test(npy_with_numpy test_npy.py NPY_COPY=$<TARGET_FILE:facet_npy_copy>)
