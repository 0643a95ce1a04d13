facet_add_unit(facet_core array array.cpp buffer.cpp columns.cpp dlpack_codes.cpp event.cpp location.cpp
               shape.cpp transfer.cpp work.cpp work_order.cpp)
