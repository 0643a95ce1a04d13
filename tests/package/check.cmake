# Installs Facet, moves the prefix, and uses it from there as another project would.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix "${WORK}/moved prefix")
file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/prefix)
file(RENAME ${WORK}/prefix ${prefix})

file(GLOB_RECURSE package_files ${prefix}/*.cmake)
foreach(file IN LISTS package_files)
  file(STRINGS ${file} leaks REGEX "-march|-Werror")
  if(leaks)
    message(FATAL_ERROR "${file} exports a flag of Facet's own build: ${leaks}")
  endif()
endforeach()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${WORK}/consumer -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_CXX_FLAGS=${FLAGS}")
run(${CMAKE_COMMAND} --build ${WORK}/consumer)
run(${WORK}/consumer/consumer WORKING_DIRECTORY ${WORK})

execute_process(COMMAND ${CMAKE_COMMAND} --build ${WORK}/consumer --target fast
                OUTPUT_VARIABLE log ERROR_VARIABLE log)
if(NOT log MATCHES "add -fno-fast-math")
  message(FATAL_ERROR "A build with -ffast-math did not stop:\n${log}")
endif()

if(PROGRAM)
  run(${prefix}/bin/facet devices)
  run(${prefix}/bin/facet hist ${WORK}/energy.npy OUTPUT_FILE ${WORK}/drawing.txt)
  file(READ ${WORK}/drawing.txt drawing)
  if(NOT drawing MATCHES "total 100, dropped 0, NaN 0")
    message(FATAL_ERROR "The installed program drew:\n${drawing}")
  endif()
endif()
