facet_add_component(sparse)
facet_add_unit(facet_sparse structure convert.cpp descriptor.cpp elements.cpp entries.cpp matrix.cpp
               packed.cpp sort.cpp storage.cpp validate.cpp work_space.cpp)
facet_add_unit(facet_sparse products coo_product.cpp csr_product.cpp multiply.cpp
               packed_product.cpp)
facet_add_unit(facet_sparse plans balance.cpp balanced_product.cpp plan.cpp policy.cpp
               sliced_product.cpp slices.cpp)
target_compile_definitions(facet_sparse PUBLIC FACET_HAS_SPARSE)
facet_vectorise_host_loops(facet_sparse)

# Only <facet/sparse/crs_matrix.hpp> includes Kokkos Kernels, and the library does not.
if(FACET_ENABLE_TESTS OR FACET_ENABLE_BENCHMARKS)
  find_package(KokkosKernels 4.5 REQUIRED)
else()
  find_package(KokkosKernels 4.5 QUIET)
endif()
if(KokkosKernels_FOUND)
  target_link_libraries(facet_sparse INTERFACE Kokkos::kokkoskernels)
endif()
set(FACET_LINKS_KOKKOS_KERNELS ${KokkosKernels_FOUND} CACHE INTERNAL "For the installed package")
