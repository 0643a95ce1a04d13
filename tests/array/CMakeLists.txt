find_package(dlpack REQUIRED CONFIG)
facet_add_test(array SOURCES array.cpp buffer.cpp dlpack.cpp LIBRARIES dlpack::dlpack)
