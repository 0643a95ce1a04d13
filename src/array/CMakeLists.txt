facet_add_unit(facet_core array array.cpp buffer.cpp dlpack_codes.cpp location.cpp shape.cpp
               storage.cpp transfer.cpp)
