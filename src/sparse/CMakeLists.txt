facet_add_component(sparse)
facet_add_unit(facet_sparse structure convert.cpp descriptor.cpp elements.cpp entries.cpp loop.cpp
               matrix.cpp packed.cpp sort.cpp validate.cpp)
facet_add_unit(facet_sparse products coo_product.cpp csr_product.cpp multiply.cpp
               packed_product.cpp)
facet_add_unit(facet_sparse plans balance.cpp balanced_product.cpp plan.cpp policy.cpp
               sliced_product.cpp slices.cpp)
target_compile_definitions(facet_sparse PUBLIC FACET_HAS_SPARSE)
target_compile_options(facet_sparse PRIVATE -fopenmp-simd)

# Only <facet/sparse/crs_matrix.hpp> includes Kokkos Kernels, and the library does not.
find_package(KokkosKernels 4.5 REQUIRED)
target_link_libraries(facet_sparse INTERFACE Kokkos::kokkoskernels)
