# Writes to found.txt the folder of the CMake package PACKAGE, if that gives the target NEEDED.
cmake_minimum_required(VERSION 3.22)
project(Probe LANGUAGES CXX)

list(GET PACKAGE 0 name)
unset(${name}_DIR CACHE)
find_package(${PACKAGE} QUIET CONFIG)
file(WRITE ${PROJECT_BINARY_DIR}/found.txt "")
if(TARGET ${NEEDED})
  file(WRITE ${PROJECT_BINARY_DIR}/found.txt "${${name}_DIR}")
endif()
