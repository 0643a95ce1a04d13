# The plain loops get the options with which the evaluator's vectorise.
facet_add_suite(runtime SOURCES cases.cpp LIBRARIES Facet::runtime
                OPTIONS -fno-trapping-math -fno-math-errno)
