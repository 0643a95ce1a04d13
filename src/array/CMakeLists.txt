set(sources array.cpp buffer.cpp dlpack_codes.cpp location.cpp shape.cpp storage.cpp transfer.cpp)
target_sources(facet_core PRIVATE ${sources})

# Most of these files take less time to compile than Kokkos's headers do.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set_target_properties(facet_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endif()
set_source_files_properties(${sources} TARGET_DIRECTORY facet_core PROPERTIES UNITY_GROUP array)
