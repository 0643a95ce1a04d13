facet_add_test(io SOURCES file.cpp LIBRARIES Facet::io)
