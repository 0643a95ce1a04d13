cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

find_package(Facet 0.1 REQUIRED COMPONENTS core)
if(TARGET Facet::sparse OR TARGET Kokkos::kokkoskernels)
  message(FATAL_ERROR "Asking for core brought in more.")
endif()

find_package(Facet QUIET COMPONENTS unknown)
if(Facet_FOUND)
  message(FATAL_ERROR "A component that does not exist was found.")
endif()

find_package(Facet REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Facet::facet)
if(TARGET Facet::io)
  target_compile_definitions(consumer PRIVATE WITH_IO)
endif()
