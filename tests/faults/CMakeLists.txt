facet_add_test(faults SOURCES allocations.cpp heap.cpp lifetimes.cpp limits.cpp long_runs.cpp
               LIBRARIES Facet::facet)

# What Facet's headers cannot refuse: the parts of -ffast-math that no macro reports on every
# compiler, and the start-up code that it links in, which makes the processor flush subnormals.
facet_add_test(fast_math SOURCES fast_math.cpp)
target_compile_options(facet_test_fast_math PRIVATE -funsafe-math-optimizations)
target_link_options(facet_test_fast_math PRIVATE -ffast-math)
