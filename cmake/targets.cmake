# How Facet's own targets are made.

# Adds those of the folders that have a CMakeLists.txt.
function(facet_add_subdirectories)
  foreach(folder IN LISTS ARGN)
    file(GLOB list_file CONFIGURE_DEPENDS ${folder}/CMakeLists.txt)
    if(list_file)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

function(facet_set_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra
                                           $<$<BOOL:${FACET_WARNINGS_AS_ERRORS}>:-Werror>)
  # Clang 19 reports what libstdc++ 12 itself uses, as in std::stable_sort.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-deprecated-declarations>)
  # `omp simd` is a hint, and some instantiations of a loop cannot follow it.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-pass-failed>)
endfunction()

# Lets the compiler follow `omp simd`, and assume that a comparison does not trap. No result changes.
function(facet_vectorise_host_loops target)
  set(simd -fopenmp-simd)
  if(Kokkos_ENABLE_HIP)
    # In device code, that option makes Clang call OpenMP's run-time library, which HIP lacks.
    set(simd "SHELL:-Xarch_host -fopenmp-simd")
  endif()
  target_compile_options(${target} PRIVATE ${simd} -fno-trapping-math)
endfunction()

# facet_add_unit(TARGET NAME SOURCE...): sources that are compiled as one. Kokkos's headers take
# longer to read than most of Facet's files take to compile. -DCMAKE_UNITY_BUILD=OFF parts them.
function(facet_add_unit target name)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name})
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endif()
endfunction()

# facet_add_component(NAME [SOURCE...]): the library facet_NAME, or Facet::NAME.
function(facet_add_component name)
  set(target facet_${name})
  add_library(${target} ${ARGN})
  add_library(Facet::${name} ALIAS ${target})
  set_target_properties(
    ${target}
    PROPERTIES EXPORT_NAME ${name}
               POSITION_INDEPENDENT_CODE ON
               VERSION ${PROJECT_VERSION}
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  if(name STREQUAL "core")
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  else()
    target_link_libraries(${target} PUBLIC Facet::core)
  endif()
  # Exact results need IEEE arithmetic, whatever a parent project's flags or the compiler's default.
  target_compile_options(
    ${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-fast-math>
                      $<$<CXX_COMPILER_ID:IntelLLVM>:-fp-model=precise -Wno-overriding-option>)
  facet_set_warnings(${target})
  set_property(GLOBAL APPEND PROPERTY FACET_COMPONENTS ${name})
endfunction()

# facet_add_executable(TARGET SOURCES file... [LIBRARIES target...]): a program on Facet::core. Its
# sources are one unit.
function(facet_add_executable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target})
  facet_add_unit(${target} main ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE Facet::core ${arg_LIBRARIES})
  facet_set_warnings(${target})
endfunction()
