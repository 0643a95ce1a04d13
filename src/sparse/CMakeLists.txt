find_package(KokkosKernels 4.5 REQUIRED)

set(structure convert.cpp descriptor.cpp elements.cpp entries.cpp loop.cpp matrix.cpp packed.cpp
              sort.cpp validate.cpp)
set(products direct_product.cpp multiply.cpp packed_product.cpp sliced_product.cpp)
set(plans balance.cpp plan.cpp policy.cpp slices.cpp)

facet_add_component(sparse kokkos_kernels_f32.cpp kokkos_kernels_f64.cpp ${structure} ${products}
                    ${plans})
target_link_libraries(facet_sparse PUBLIC Kokkos::kokkoskernels)
target_compile_definitions(facet_sparse PUBLIC FACET_HAS_SPARSE)

# Reading Kokkos's headers takes longer than compiling most of these files, so they share it.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(facet_sparse PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(group IN ITEMS structure products plans)
    set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endif()
