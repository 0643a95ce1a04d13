facet_add_component(mpi)
facet_add_unit(facet_mpi main agreement.cpp history.cpp packing.cpp place.cpp range.cpp reduce.cpp)
target_link_libraries(facet_mpi PUBLIC MPI::MPI_CXX)
target_compile_definitions(facet_mpi PUBLIC FACET_HAS_MPI)
