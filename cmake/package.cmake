# Facet::facet, the list of public headers, and the installed package.

get_property(facet_components GLOBAL PROPERTY FACET_COMPONENTS)
add_library(facet_all INTERFACE)
add_library(Facet::facet ALIAS facet_all)
foreach(component IN LISTS facet_components)
  target_link_libraries(facet_all INTERFACE Facet::${component})
endforeach()

set(facet_headers)
foreach(subject IN LISTS facet_subjects)
  file(GLOB umbrella CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
       include/facet/${subject}.hpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
       include/facet/${subject}/*.hpp)
  list(APPEND facet_headers ${umbrella} ${headers})
endforeach()

if(NOT FACET_INSTALL)
  return()
endif()

foreach(header IN LISTS facet_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES include/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
endforeach()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Facet)
foreach(component IN LISTS facet_components)
  install(TARGETS facet_${component} EXPORT facet_${component})
  install(EXPORT facet_${component} NAMESPACE Facet:: DESTINATION ${package_folder})
endforeach()

set(facet_all_backends SERIAL OPENMP THREADS HPX CUDA HIP SYCL OPENACC OPENMPTARGET)
set(facet_backends "")
foreach(backend IN LISTS facet_all_backends)
  if(Kokkos_ENABLE_${backend})
    string(APPEND facet_backends " ${backend}")
  endif()
endforeach()

include(CMakePackageConfigHelpers)
configure_file(cmake/FacetConfig.cmake.in package/FacetConfig.cmake @ONLY)
write_basic_package_version_file(package/FacetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME facet-${PROJECT_VERSION})
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build|[.]git|[.][a-z]*_cache)(/|$)" /__pycache__/)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
