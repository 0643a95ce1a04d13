facet_add_test(faults SOURCES allocations.cpp heap.cpp lifetimes.cpp limits.cpp long_runs.cpp
               LIBRARIES Facet::facet)
