facet_add_component(sparse)
facet_add_unit(facet_sparse formats storage.cpp formats/descriptor.cpp formats/matrix.cpp
               formats/validate.cpp)
facet_add_unit(facet_sparse convert convert/convert.cpp convert/entries.cpp convert/pack.cpp
               convert/sort.cpp)
facet_add_unit(facet_sparse products products/coo_product.cpp products/csr_product.cpp
               products/multiply.cpp products/packed_product.cpp products/workspace.cpp)
facet_add_unit(facet_sparse plan plan/balance.cpp plan/balanced_product.cpp plan/plan.cpp
               plan/policy.cpp plan/sliced_ell.cpp plan/sliced_product.cpp)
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
