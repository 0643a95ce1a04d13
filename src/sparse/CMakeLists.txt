find_package(KokkosKernels 4.5 REQUIRED)

facet_add_component(sparse kokkos_kernels_f32.cpp kokkos_kernels_f64.cpp)
facet_add_unit(facet_sparse structure convert.cpp descriptor.cpp elements.cpp entries.cpp loop.cpp
               matrix.cpp packed.cpp sort.cpp validate.cpp)
facet_add_unit(facet_sparse products balanced_product.cpp direct_product.cpp multiply.cpp
               packed_product.cpp sliced_product.cpp)
facet_add_unit(facet_sparse plans balance.cpp plan.cpp policy.cpp slices.cpp)
target_link_libraries(facet_sparse PUBLIC Kokkos::kokkoskernels)
target_compile_definitions(facet_sparse PUBLIC FACET_HAS_SPARSE)
