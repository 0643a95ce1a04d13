facet_add_test(histogram SOURCES axis.cpp cases.cpp edges.cpp functions.cpp policy.cpp
                                 statistics.cpp)
facet_add_unit(facet_test_histogram fills guest.cpp kept.cpp lambda.cpp reproducible.cpp
               strategies.cpp)
facet_add_unit(facet_test_histogram teams pipeline.cpp teams_on_host.cpp)
# Those files hold the library's own kernels, so they need the library's loops and arithmetic.
facet_vectorise_host_loops(facet_test_histogram)
set_source_files_properties(teams_on_host.cpp PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:IntelLLVM>:-fp-model=precise>)
