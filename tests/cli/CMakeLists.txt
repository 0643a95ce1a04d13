foreach(topic IN ITEMS against_numpy options drawing expressions)
  facet_add_python_test(program_${topic} test_${topic}.py FACET=$<TARGET_FILE:facet_cli>
                        FACET_SPARSE=$<BOOL:${FACET_ENABLE_SPARSE}>
                        FACET_CROSS_BUILT=$<BOOL:${CMAKE_CROSSCOMPILING_EMULATOR}>)
endforeach()
