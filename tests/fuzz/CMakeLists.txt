# Without libFuzzer, the same program runs each seed once.
facet_add_executable(facet_fuzz SOURCES parsers.cpp LIBRARIES Facet::facet)
if(FACET_ENABLE_FUZZER)
  target_link_options(facet_fuzz PRIVATE -fsanitize=fuzzer)
  return()
endif()
target_sources(facet_fuzz PRIVATE replay.cpp)
foreach(parser IN ITEMS npy matrix_market uhi device expression)
  add_test(NAME seeds_${parser} COMMAND facet_fuzz ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${parser})
  set_tests_properties(seeds_${parser} PROPERTIES ENVIRONMENT
                                                  "${facet_test_environment};FACET_FUZZ=${parser}")
endforeach()
