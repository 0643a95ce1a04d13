file(GLOB version_file ${KOKKOS_PREFIX}/lib/*/cmake/Kokkos/KokkosConfigVersion.cmake)
include(${version_file})
