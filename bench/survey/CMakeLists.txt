facet_add_suite(survey SOURCES cases.cpp LIBRARIES Facet::runtime)
target_compile_definitions(facet_bench_survey
                           PRIVATE $<TARGET_PROPERTY:facet_bench_histogram,COMPILE_DEFINITIONS>)
